# Finds what each component needs, for this source tree and for the installed package alike.
# Nothing is required here: a missing library is an error only for a target that links the component.

find_package(Threads REQUIRED)

set(hornbeam_components nn onnx cuda syzygy)

# Defines hornbeam::<component>_dependencies. If `missing` names anything, the target links to a name
# that does not exist, so that CMake prints that name to whoever uses it, and to nobody else.
function(hornbeam_declare_dependencies component)
  cmake_parse_arguments(ARG "" "" "MISSING;LIBRARIES;INCLUDES" ${ARGN})
  set(hornbeam_${component}_MISSING "${ARG_MISSING}" PARENT_SCOPE)
  set(target hornbeam::${component}_dependencies)
  if(TARGET ${target})
    return()
  endif()
  add_library(${target} INTERFACE IMPORTED)
  if(ARG_MISSING)
    list(JOIN ARG_MISSING "-and-" names)
    target_link_libraries(${target} INTERFACE hornbeam::${component}::please-install-${names})
  else()
    target_link_libraries(${target} INTERFACE ${ARG_LIBRARIES})
    target_include_directories(${target} INTERFACE ${ARG_INCLUDES})
  endif()
endfunction()

function(hornbeam_find_nn)
  find_package(ZLIB QUIET)
  # By header and not by its package, whose target may add -march, xsimd or TBB to the consumer.
  # Each name is sought everywhere before the next, so the first is one that every version installs.
  find_path(HORNBEAM_XTENSOR_INCLUDE_DIR
            NAMES xtensor.hpp xtensor/xarray.hpp xtensor/containers/xarray.hpp)
  find_path(HORNBEAM_PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp)
  find_path(HORNBEAM_JSON_INCLUDE_DIR nlohmann/json.hpp)
  set(missing "")
  if(NOT HORNBEAM_JSON_INCLUDE_DIR)
    list(APPEND missing nlohmann-json)
  endif()
  if(NOT ZLIB_FOUND)
    list(APPEND missing zlib)
  endif()
  if(NOT HORNBEAM_XTENSOR_INCLUDE_DIR)
    list(APPEND missing xtensor)
  endif()
  if(NOT HORNBEAM_PROTOZERO_INCLUDE_DIR)
    list(APPEND missing protozero)
  endif()
  hornbeam_declare_dependencies(nn MISSING ${missing} LIBRARIES ZLIB::ZLIB
    INCLUDES ${HORNBEAM_XTENSOR_INCLUDE_DIR} ${HORNBEAM_PROTOZERO_INCLUDE_DIR}
             ${HORNBEAM_JSON_INCLUDE_DIR})
  set(hornbeam_nn_MISSING "${missing}" PARENT_SCOPE)
endfunction()

function(hornbeam_find_onnx)
  # By header and library: the include folder that conda-forge's package names lacks the header.
  find_path(HORNBEAM_ONNXRUNTIME_INCLUDE_DIR onnxruntime_c_api.h
            PATH_SUFFIXES onnxruntime onnxruntime/core/session)
  find_library(HORNBEAM_ONNXRUNTIME_LIBRARY NAMES onnxruntime onnxruntime_conda)
  set(missing ${hornbeam_nn_MISSING})
  set(libraries hornbeam::nn_dependencies ${HORNBEAM_ONNXRUNTIME_LIBRARY} ${CMAKE_DL_LIBS})
  set(version "")
  if(HORNBEAM_ONNXRUNTIME_INCLUDE_DIR AND HORNBEAM_ONNXRUNTIME_LIBRARY)
    file(STRINGS ${HORNBEAM_ONNXRUNTIME_INCLUDE_DIR}/onnxruntime_c_api.h version
         REGEX "^#define ORT_API_VERSION ")
    string(REGEX MATCH "[0-9]+" version "${version}")
    # A conda prefix brings the libstdc++ that its libraries need, often newer than the compiler's.
    get_filename_component(folder ${HORNBEAM_ONNXRUNTIME_LIBRARY} DIRECTORY)
    set(hornbeam_onnx_LIBRARY_DIR ${folder} PARENT_SCOPE)  # For an installed program's RPATH.
    if(EXISTS ${folder}/../conda-meta AND EXISTS ${folder}/libstdc++.so.6)
      # Ahead of libc++ it would take over `throw`, and a rethrown exception would end the program.
      include(CheckCXXSymbolExists)
      check_cxx_symbol_exists(__GLIBCXX__ cstddef HORNBEAM_USES_LIBSTDCXX)
      if(HORNBEAM_USES_LIBSTDCXX)
        list(APPEND libraries ${folder}/libstdc++.so.6)
      endif()
    endif()
  endif()
  if(NOT version GREATER_EQUAL 18)
    list(APPEND missing onnxruntime-1.18-or-later)
  endif()
  hornbeam_declare_dependencies(onnx MISSING ${missing} LIBRARIES ${libraries}
                                INCLUDES ${HORNBEAM_ONNXRUNTIME_INCLUDE_DIR})
  set(hornbeam_onnx_MISSING "${missing}" PARENT_SCOPE)
endfunction()

function(hornbeam_find_syzygy)
  # By header and library, since Fathom installs no package.
  find_path(HORNBEAM_FATHOM_INCLUDE_DIR tbprobe.h PATH_SUFFIXES fathom)
  find_library(HORNBEAM_FATHOM_LIBRARY fathom)
  set(missing "")
  if(NOT HORNBEAM_FATHOM_INCLUDE_DIR OR NOT HORNBEAM_FATHOM_LIBRARY)
    set(missing fathom)
  endif()
  hornbeam_declare_dependencies(syzygy MISSING ${missing} LIBRARIES ${HORNBEAM_FATHOM_LIBRARY}
                                INCLUDES ${HORNBEAM_FATHOM_INCLUDE_DIR})
  set(hornbeam_syzygy_MISSING "${missing}" PARENT_SCOPE)
endfunction()

hornbeam_find_nn()
hornbeam_find_onnx()
hornbeam_find_syzygy()
include(${CMAKE_CURRENT_LIST_DIR}/hornbeam-cuda.cmake)
