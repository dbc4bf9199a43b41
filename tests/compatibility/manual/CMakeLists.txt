# Every C++ block of a released manual, and the examples that it tells a reader to copy, must compile
# against today's headers. They are kept byte for byte, as .txt so that no formatter touches them.
file(GLOB_RECURSE released CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} 0.1.0/*.txt)
foreach(file IN LISTS released)
  string(REGEX REPLACE "\\.txt$" "" copy ${file})
  configure_file(${file} ${copy} COPYONLY)
endforeach()

# Parsing the headers is most of the cost, so several files form one translation unit. Name those
# that include least first: a later one also sees the headers of those before it.
function(compile_together name)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/0.1.0)
  set(unit "")
  foreach(file IN LISTS ARGN)
    string(MAKE_C_IDENTIFIER main_of_${file} main)
    string(APPEND unit "#define main ${main}\n#include \"${file}\"\n#undef main\n")
  endforeach()
  file(CONFIGURE OUTPUT ${folder}/${name}.cpp CONTENT "@unit@" @ONLY)
  set(folders ${folder} ${folder}/own_game ${PROJECT_SOURCE_DIR}/tests/support/emulation/include
              $<TARGET_PROPERTY:hornbeam_tools,INCLUDE_DIRECTORIES>)
  add_test(NAME compatibility.manual.${name} COMMAND_EXPAND_LISTS
           COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -w "-I$<JOIN:${folders},;-I>"
                   ${folder}/${name}.cpp)
endfunction()

if(NOT hornbeam_onnx_MISSING)
  set(onnx onnx-1.cpp)
endif()
if(UNIX)
  set(cuda cuda-1.cpp) # On the emulated GPU's headers.
endif()

compile_together(search
  README-1.cpp own-game-1.cpp search-2.cpp own_game/main.cpp own_rule/main.cpp evaluators-1.cpp
  evaluators-2.cpp search-1.cpp matches-1.cpp trees-1.cpp pictures-2.cpp pictures-1.cpp ${onnx})
compile_together(networks go-2.cpp cuda-2.cpp backends-1.cpp chess-1.cpp ${cuda} go-1.cpp gtp-1.cpp)
compile_together(training python/core/connect_four_encoder.hpp selfplay-1.cpp python-1.cpp)
