# The README's first example, with nothing but the generated header.

file(REMOVE_RECURSE ${WORK})
execute_process(COMMAND ${CMAKE_COMMAND} -DOUTPUT=${WORK}/hornbeam.hpp
                        -P ${SOURCE}/cmake/single-header.cmake COMMAND_ERROR_IS_FATAL ANY)
file(READ ${SOURCE}/README.md readme)
string(REGEX MATCH "```cpp\n([^`]*)```" listing "${readme}")
string(REPLACE "<hornbeam/hornbeam.hpp>" "\"hornbeam.hpp\"" program "${CMAKE_MATCH_1}")
file(WRITE ${WORK}/main.cpp "${program}")
# A second file that includes it shows any definition that is not inline.
file(WRITE ${WORK}/other.cpp "#include \"hornbeam.hpp\"\n#include \"hornbeam.hpp\"\n")
execute_process(COMMAND ${COMPILER} -std=c++20 -pthread -Wall -Wextra -Werror main.cpp other.cpp -o nim
                WORKING_DIRECTORY ${WORK} COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${WORK}/nim OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
if(NOT output STREQUAL "take 2\n")
  message(FATAL_ERROR "The program printed: ${output}")
endif()
