# The page hornbeam.html: the C interface, compiled by Emscripten. `./run web` builds it.
cmake_minimum_required(VERSION 3.21)
project(hornbeam-web LANGUAGES CXX)

if(NOT EMSCRIPTEN)
  message(FATAL_ERROR "The page needs Emscripten. Build it with ./run web")
endif()

# The page has one thread, since browsers give more only with headers from a server.
add_compile_options(-O3 -msimd128 -fwasm-exceptions)
set(HORNBEAM_BUILD_C ON)
add_subdirectory(../.. hornbeam)

set(functions malloc free position_json report_json hornbeam_error)
foreach(name IN ITEMS load describe free)
  list(APPEND functions hornbeam_network_${name})
endforeach()
foreach(name IN ITEMS create free set set_position read_position play undo position analyze choose)
  list(APPEND functions hornbeam_search_${name})
endforeach()
list(TRANSFORM functions PREPEND _)
list(JOIN functions , functions)

add_executable(module json.cpp)
target_compile_features(module PRIVATE cxx_std_20)
target_include_directories(module SYSTEM PRIVATE ${HORNBEAM_JSON_INCLUDE_DIR})
target_link_libraries(module PRIVATE hornbeam::c)
# Above -O1 the link runs Binaryen, and conda-forge pairs Emscripten with one that is too old.
target_link_options(module PRIVATE -O1 -fwasm-exceptions --no-entry -sSINGLE_FILE -sMODULARIZE
  -sEXPORT_NAME=createModule -sENVIRONMENT=worker -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=2GB
  -sSTACK_SIZE=8MB -sFORCE_FILESYSTEM -sDYNAMIC_EXECUTION=0 -sEXPORTED_FUNCTIONS=${functions}
  -sEXPORTED_RUNTIME_METHODS=FS,HEAPU8,UTF8ToString,stringToNewUTF8,getValue)

file(GLOB parts CONFIGURE_DEPENDS *.js *.css *.html)
add_custom_command(OUTPUT hornbeam.html DEPENDS module ${parts} join.cmake VERBATIM
  COMMAND ${CMAKE_COMMAND} -DMODULE=$<TARGET_FILE:module> -DOUTPUT=hornbeam.html
          -P ${CMAKE_CURRENT_SOURCE_DIR}/join.cmake)
add_custom_target(page ALL DEPENDS hornbeam.html)
