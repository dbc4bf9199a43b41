# The examples and the engines keep to the library's public headers and names. If one of them cannot,
# the public interface has a gap: mend that rather than add an exception here.
cmake_minimum_required(VERSION 3.20)

set(exceptions
    # Text and files, which the programs share with the library; see io/text.hpp there.
    "^engines/common/io/"
    # `selftest` checks the back ends layer by layer, and the network graph is not public.
    "^engines/common/backends/random_networks.hpp$"
    "^engines/common/commands/selftest_random.cpp$")
list(JOIN exceptions "|" exceptions)

file(READ ${SOURCE}/tests/compatibility/headers.cpp public)
file(GLOB_RECURSE files RELATIVE ${SOURCE}/examples ${SOURCE}/examples/*.?pp ${SOURCE}/examples/*.cu)
list(FILTER files EXCLUDE REGEX "${exceptions}")
if(NOT files)
  message(FATAL_ERROR "No examples were found in ${SOURCE}")
endif()

foreach(file IN LISTS files)
  file(READ ${SOURCE}/examples/${file} text)
  if(text MATCHES "[^\n]*(detail::|::detail[^_a-z]|namespace detail)[^\n]*")
    message(SEND_ERROR "examples/${file} names a `detail` namespace:\n${CMAKE_MATCH_0}")
  endif()
  string(REGEX MATCHALL "#include [\"<]hornbeam/[^\">]*" includes "${text}")
  foreach(include IN LISTS includes)
    string(REGEX REPLACE "^#include .hornbeam/" "" header "${include}")
    # The folder search/ holds public headers only; the rest of the search lies below it.
    if(NOT public MATCHES "( |hornbeam/)${header}" AND NOT header MATCHES "^search/[^/]*$")
      message(SEND_ERROR "examples/${file} includes ${header}, which is not public")
    endif()
  endforeach()
endforeach()
