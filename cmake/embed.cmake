# cmake -DINPUT=file -DOUTPUT=file.cpp -DFUNCTION=name::space::function -P embed.cmake
# Writes a function that returns the file's bytes as a std::string_view. They are written as
# numbers, since MSVC limits the length of a string, and eight at a time, which compiles faster.

file(SIZE ${INPUT} size)
file(READ ${INPUT} hex HEX)
string(APPEND hex 00000000000000)
string(REGEX REPLACE "(..)(..)(..)(..)(..)(..)(..)(..)" "0x\\8\\7\\6\\5\\4\\3\\2\\1,\n" words "${hex}")
string(REGEX REPLACE "\n0*$" "" words "${words}")
string(REGEX MATCH "(.*)::(.*)" whole ${FUNCTION})
file(WRITE ${OUTPUT} "#include <bit>
#include <cstdint>
#include <string_view>
namespace ${CMAKE_MATCH_1} {
std::string_view ${CMAKE_MATCH_2}() {
  static_assert(std::endian::native == std::endian::little);
  static const std::uint64_t words[] = {${words}};
  return {reinterpret_cast<const char*>(words), ${size}};
}
}
")
