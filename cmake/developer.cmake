# Settings for the project's own programs. None of them reaches a consumer of the library.

set(HORNBEAM_SANITIZE "" CACHE STRING "Sanitizers, such as `address,undefined` or `thread`")
option(HORNBEAM_WERROR "Treat warnings as errors" OFF)

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic>")
  if(HORNBEAM_WERROR)
    add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Werror>)
  endif()
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  # Clang 19 objects to what std::stable_sort itself calls in libstdc++ 12.
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wno-deprecated-declarations>)
endif()
if(MINGW)
  # One file that runs wherever it is copied, with the stack that it has on Linux.
  add_link_options(-static LINKER:--stack,8388608)
  add_compile_options(-Wa,-mbig-obj)
endif()
# For code that is not hot. Optimising a sanitized program takes longer than its tests do without.
set(hornbeam_light_optimisation -O1)
if(HORNBEAM_SANITIZE)
  set(hornbeam_light_optimisation -O0)
  add_compile_options(-fsanitize=${HORNBEAM_SANITIZE} -fno-sanitize-recover=all -g1)
  add_link_options(-fsanitize=${HORNBEAM_SANITIZE})
endif()

include(${CMAKE_CURRENT_LIST_DIR}/bundle-network.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/require-libraries.cmake)
if(HORNBEAM_BUILD_PYTHON)
  include(${CMAKE_CURRENT_LIST_DIR}/limit-jobs.cmake)
endif()

# Adds every folder below the current one that has a CMakeLists.txt, but for those named.
macro(hornbeam_add_subdirectories)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(name IN ITEMS ${ARGN})
    list(REMOVE_ITEM lists ${CMAKE_CURRENT_SOURCE_DIR}/${name}/CMakeLists.txt)
  endforeach()
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endmacro()

# Installs a program with the library, or as a command of the wheel.
function(hornbeam_install_program target)
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH ${hornbeam_onnx_LIBRARY_DIR})
  if(HORNBEAM_INSTALL)
    install(TARGETS ${target})
  endif()
  if(HORNBEAM_BUILD_PYTHON AND SKBUILD_SCRIPTS_DIR)
    install(TARGETS ${target} DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
  endif()
endfunction()
