# A toolchain file that builds for Windows on Debian; see docs/reference/platforms.md.

set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)
set(CMAKE_CROSSCOMPILING_EMULATOR wine)

# Debian's header-only libraries suit any target, but lie among the headers of Linux's C library.
# So they get a prefix of their own.
set(prefix ${CMAKE_BINARY_DIR}/header-only)
foreach(folder IN ITEMS include/CLI include/fmt include/nlohmann include/protozero
                        include/xtensor include/xtl share/cmake/CLI11 share/cmake/nlohmann_json)
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY ${prefix}/${parent})
  file(CREATE_LINK /usr/${folder} ${prefix}/${folder} SYMBOLIC)
endforeach()

set(CMAKE_FIND_ROOT_PATH ${prefix} /usr/x86_64-w64-mingw32)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
foreach(kind IN ITEMS INCLUDE LIBRARY PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
set(ZLIB_USE_STATIC_LIBS ON)
