# cmake -DOUTPUT=hornbeam.hpp -P single-header.cmake
# Joins hornbeam/hornbeam.hpp and all that it includes into one file.
cmake_minimum_required(VERSION 3.21)

if(NOT OUTPUT)
  message(FATAL_ERROR "Name the file to write: cmake -DOUTPUT=FILE -P ${CMAKE_CURRENT_LIST_FILE}")
endif()
cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH root)

# Each header takes the place of its first #include.
function(expand header result)
  set_property(GLOBAL PROPERTY has_${header} ON)
  file(READ ${root}/include/${header} rest)
  string(REPLACE "#pragma once\n" "" rest "${rest}")
  set(done "\n// ---- ${header}\n")
  while(rest MATCHES "#include \"(hornbeam/[^\"]*)\"[^\n]*\n")
    set(included ${CMAKE_MATCH_1})
    string(FIND "${rest}" "${CMAKE_MATCH_0}" start)
    string(LENGTH "${CMAKE_MATCH_0}" length)
    math(EXPR end "${start} + ${length}")
    string(SUBSTRING "${rest}" 0 ${start} before)
    string(SUBSTRING "${rest}" ${end} -1 rest)
    set(text "")
    get_property(is_known GLOBAL PROPERTY has_${included})
    if(NOT is_known)
      expand(${included} text)
    endif()
    string(APPEND done "${before}${text}")
  endwhile()
  set(${result} "${done}${rest}" PARENT_SCOPE)
endfunction()

expand(hornbeam/hornbeam.hpp text)
file(READ ${root}/LICENSE licence)
# A guard and not `#pragma once`, so that it can be pasted into a program.
file(WRITE ${OUTPUT} "/* Hornbeam's search in one file, made by cmake/single-header.cmake.

${licence}*/
#ifndef HORNBEAM_SINGLE_HEADER
#define HORNBEAM_SINGLE_HEADER
${text}
#endif
")
