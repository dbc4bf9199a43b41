# A library, so that the tests can reach its parts. It is one translation unit, so the search and the
# rules exist at one level of optimisation, and the linker has no slower copy to choose.
add_library(hornbeam_chess_engine STATIC unity.cpp)
target_link_libraries(hornbeam_chess_engine PUBLIC hornbeam_tools)
hornbeam_bundle_network(hornbeam_chess_engine chess.safetensors
                        hornbeam::chess_engine::built_in_network)

add_executable(hornbeam-chess main.cpp)
target_link_libraries(hornbeam-chess PRIVATE hornbeam_chess_engine)
hornbeam_install_program(hornbeam-chess)
