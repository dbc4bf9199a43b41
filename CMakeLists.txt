cmake_minimum_required(VERSION 3.21)
project(hornbeam VERSION 0.1.0 LANGUAGES NONE
        DESCRIPTION "Header-only neural-net Monte Carlo tree search")

option(HORNBEAM_BUILD_EXAMPLES "Build the engines and examples" ${PROJECT_IS_TOP_LEVEL})
option(HORNBEAM_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(HORNBEAM_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(HORNBEAM_BUILD_C "Build the shared library with the C interface, as the tests do" OFF)
option(HORNBEAM_BUILD_PYTHON "Build the Python module, as `pip install .` does" OFF)
option(HORNBEAM_INSTALL "Add install rules" ${PROJECT_IS_TOP_LEVEL})

if(HORNBEAM_BUILD_PYTHON)
  include(cmake/require-compiler.cmake)
endif()
enable_language(CXX)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/hornbeam-dependencies.cmake)

add_library(hornbeam INTERFACE)
add_library(hornbeam::hornbeam ALIAS hornbeam)
target_compile_features(hornbeam INTERFACE cxx_std_20)
target_include_directories(hornbeam INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                              $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(hornbeam INTERFACE Threads::Threads)
# MSVC warns of each hint to other compilers, such as [[gnu::noinline]].
target_compile_options(hornbeam INTERFACE $<$<COMPILE_LANG_AND_ID:CXX,MSVC>:/wd5030>)

foreach(component IN LISTS hornbeam_components)
  add_library(hornbeam_${component} INTERFACE)
  add_library(hornbeam::${component} ALIAS hornbeam_${component})
  set_target_properties(hornbeam_${component} PROPERTIES EXPORT_NAME ${component})
  target_link_libraries(hornbeam_${component} INTERFACE hornbeam hornbeam::${component}_dependencies)
endforeach()
# On Windows g++ stores wide vectors on a stack that it has not aligned for them (GCC bug 54412).
target_compile_options(hornbeam_nn INTERFACE
  "$<$<AND:$<PLATFORM_ID:Windows>,$<COMPILE_LANG_AND_ID:CXX,GNU>>:-Wa$<COMMA>-muse-unaligned-vector-move>")

if(HORNBEAM_BUILD_EXAMPLES OR HORNBEAM_BUILD_TESTS OR HORNBEAM_BUILD_BENCHMARKS)
  include(cmake/developer.cmake)
  include(cmake/developer-cuda.cmake)
  add_subdirectory(examples)
endif()
if(HORNBEAM_BUILD_C OR HORNBEAM_BUILD_TESTS)
  add_subdirectory(examples/c)
endif()
if(HORNBEAM_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(HORNBEAM_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()
if(HORNBEAM_INSTALL)
  include(cmake/install.cmake)
endif()
