# A library, so that the tests can reach its parts. It is one translation unit, so the search and the
# rules exist at one level of optimisation, and the linker has no slower copy to choose.
add_library(hornbeam_chess_engine STATIC
  adapter.cpp compiled_search.cpp network.cpp positions.cpp program.cpp
  commands/match.cpp commands/suite.cpp commands/training.cpp commands/uci_client.cpp
  lc0/arguments.cpp lc0/backend.cpp lc0/files.cpp
  options/inert.cpp options/option.cpp options/options.cpp options/page.cpp options/table.cpp
  uci/engine.cpp uci/output.cpp uci/parser.cpp uci/thinker.cpp uci/uci.cpp)
set_target_properties(hornbeam_chess_engine PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(hornbeam_chess_engine PUBLIC hornbeam_tools)
hornbeam_bundle_network(hornbeam_chess_engine chess.safetensors
                        hornbeam::chess_engine::built_in_network)

add_executable(hornbeam-chess main.cpp)
target_link_libraries(hornbeam-chess PRIVATE hornbeam_chess_engine)
if(HORNBEAM_INSTALL)
  install(TARGETS hornbeam-chess)
  set_property(TARGET hornbeam-chess APPEND PROPERTY INSTALL_RPATH ${hornbeam_onnx_LIBRARY_DIR})
endif()
