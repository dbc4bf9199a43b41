# Enables C++ for `pip install`. If the compiler is too old, require-libraries.cmake reports that
# together with the missing libraries.

include(${CMAKE_CURRENT_LIST_DIR}/report-missing.cmake)

function(hornbeam_require_some_compiler)
  if(CMAKE_CXX_COMPILER OR CMAKE_TOOLCHAIN_FILE OR NOT CMAKE_GENERATOR MATCHES "Ninja|Makefiles")
    return()
  endif()
  if(NOT "$ENV{CXX}" STREQUAL "")
    # pip's build sets CXX to the compiler that Python was built with, which this machine may lack.
    # If the user has set it, CMake's own error says enough.
    get_filename_component(given "$ENV{CXX}" PROGRAM PROGRAM_ARGS flags)
    execute_process(COMMAND "${Python_EXECUTABLE}" -c "import sysconfig; print(sysconfig.get_config_var('CXX'))"
                    OUTPUT_VARIABLE pythons ERROR_QUIET)
    string(REGEX MATCH "[^ \n]+" pythons "${pythons}")
    string(REGEX MATCH "[^ ]+" wanted "$ENV{CXX}")
    if(given OR NOT wanted STREQUAL pythons)
      return()
    endif()
    unset(ENV{CXX})
  endif()
  find_program(other NAMES c++ g++ clang++ cl NO_CACHE)
  if(other)
    return()
  endif()
  # Without a compiler, CMake cannot tell which libraries are there.
  set(missing compiler ${hornbeam_libraries})
  find_package(Python QUIET COMPONENTS Interpreter Development.Module)
  if(NOT Python_Development.Module_FOUND)
    list(APPEND missing Python.h)
  endif()
  hornbeam_report_missing(${missing})
endfunction()

# By what it can do, since clang may use the standard library of any g++.
function(hornbeam_check_compiler)
  set(CMAKE_CXX_STANDARD 20)
  set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/has_cxx20.cpp)
  file(WRITE ${source} [[
#include <atomic>
#include <bit>
#include <charconv>
#include <ranges>
#include <thread>
int main(int, char** words) {
  float number = std::bit_cast<float>(0);
  std::from_chars(words[0], words[0], number);
  for (const int step : std::views::iota(0, 2) | std::views::reverse) number += step;
  std::atomic_ref<float>(number).store(1);
  return std::stop_token().stop_possible() + sizeof(std::jthread);
}
]])
  try_compile(hornbeam_has_cxx20 ${CMAKE_CURRENT_BINARY_DIR} ${source})
  if(NOT hornbeam_has_cxx20)
    set(hornbeam_compiler_MISSING new-compiler PARENT_SCOPE)
  endif()
endfunction()

hornbeam_require_some_compiler()
enable_language(CXX)
hornbeam_check_compiler()
