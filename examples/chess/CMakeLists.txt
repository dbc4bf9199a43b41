# A library, so that the tests can reach its parts. As one translation unit, the search and the
# network reader are compiled once.
add_library(hornbeam_chess_engine STATIC
  adapter.cpp engine.cpp lc0_arguments.cpp lc0_backend.cpp lc0_files.cpp match.cpp network.cpp
  option.cpp option_inert.cpp option_page.cpp option_table.cpp options.cpp positions.cpp program.cpp
  suite.cpp thinker.cpp training.cpp uci.cpp uci_client.cpp uci_output.cpp uci_parser.cpp)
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
