# Finds the libraries that the programs and the Python module need. If any is missing, one message
# names them all, with the commands that install them.

find_package(nlohmann_json 3 QUIET)
find_package(CLI11 2 QUIET)
# By header, so that the programs and the wheel need no further shared library.
find_path(HORNBEAM_FMT_INCLUDE_DIR fmt/format.h)

function(hornbeam_require_libraries)
  # Each is NAME:DEBIAN_PACKAGE:CONDA_PACKAGE.
  set(missing "")
  foreach(library IN ITEMS zlib:zlib1g-dev:zlib xtensor:libxtensor-dev:xtensor
                           protozero:libprotozero-dev:protozero)
    string(REGEX MATCH "^[^:]+" name ${library})
    if(name IN_LIST hornbeam_nn_MISSING)
      list(APPEND missing ${library})
    endif()
  endforeach()
  if(NOT nlohmann_json_FOUND OR "nlohmann-json" IN_LIST hornbeam_nn_MISSING)
    list(APPEND missing nlohmann-json:nlohmann-json3-dev:nlohmann_json)
  endif()
  if(NOT CLI11_FOUND)
    list(APPEND missing CLI11:libcli11-dev:cli11)
  endif()
  if(NOT HORNBEAM_FMT_INCLUDE_DIR)
    list(APPEND missing fmt:libfmt-dev:fmt)
  endif()
  if(HORNBEAM_BUILD_PYTHON)
    find_package(Python QUIET COMPONENTS Interpreter Development.Module)
    if(NOT Python_Development.Module_FOUND)
      list(APPEND missing Python.h:python3-dev:python)
    endif()
  endif()
  if(NOT missing)
    return()
  endif()

  list(TRANSFORM missing REPLACE "^(.+):(.+):(.+)$" "\\1" OUTPUT_VARIABLE names)
  list(TRANSFORM missing REPLACE "^(.+):(.+):(.+)$" "\\2" OUTPUT_VARIABLE debian)
  list(TRANSFORM missing REPLACE "^(.+):(.+):(.+)$" "\\3" OUTPUT_VARIABLE conda)
  list(JOIN names ", " names)
  list(JOIN debian " " debian)
  list(JOIN conda " " conda)
  set(alternative "")
  if(NOT HORNBEAM_BUILD_PYTHON)
    set(alternative " The search alone needs none: -DHORNBEAM_BUILD_EXAMPLES=OFF -DHORNBEAM_BUILD_TESTS=OFF\n")
  endif()
  # CMake wraps a line unless it begins with a space.
  message(FATAL_ERROR
    " Hornbeam needs libraries that were not found: ${names}\n"
    " On Debian or Ubuntu:\n"
    "   sudo apt-get update && sudo apt-get install ${debian}\n"
    " In a conda environment:\n"
    "   conda install --channel conda-forge ${conda}\n"
    "   export CMAKE_PREFIX_PATH=\"$CONDA_PREFIX\"\n"
    " Then run the same command again.\n"
    "${alternative}")
endfunction()

hornbeam_require_libraries()
