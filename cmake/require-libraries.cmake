# Finds the libraries that the programs and the Python module need. If any is missing, one message
# names them all, with the command that installs them.

include(${CMAKE_CURRENT_LIST_DIR}/report-missing.cmake)

find_package(nlohmann_json 3 QUIET)
find_package(CLI11 2 QUIET)
# By header, so that the programs and the wheel need no further shared library.
find_path(HORNBEAM_FMT_INCLUDE_DIR fmt/format.h)

function(hornbeam_require_libraries)
  set(missing ${hornbeam_compiler_MISSING} ${hornbeam_nn_MISSING})
  if(NOT nlohmann_json_FOUND)
    list(APPEND missing nlohmann-json)
  endif()
  if(NOT CLI11_FOUND)
    list(APPEND missing CLI11)
  endif()
  if(NOT HORNBEAM_FMT_INCLUDE_DIR)
    list(APPEND missing fmt)
  endif()
  if(HORNBEAM_BUILD_PYTHON)
    find_package(Python QUIET COMPONENTS Interpreter Development.Module)
    if(NOT Python_Development.Module_FOUND)
      list(APPEND missing Python.h)
    endif()
  endif()
  if(missing)
    list(REMOVE_DUPLICATES missing)
    hornbeam_report_missing(${missing})
  endif()
endfunction()

hornbeam_require_libraries()
