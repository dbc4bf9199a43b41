# A library, so that the tests can reach its parts. It is one translation unit, so the search and the
# rules exist at one level of optimisation, and the linker has no slower copy to choose.
add_library(hornbeam_go_engine STATIC unity.cpp)
target_link_libraries(hornbeam_go_engine PUBLIC hornbeam_tools)
hornbeam_bundle_network(hornbeam_go_engine go.safetensors hornbeam::go_engine::built_in_network)

add_executable(hornbeam-go main.cpp)
target_link_libraries(hornbeam-go PRIVATE hornbeam_go_engine)
hornbeam_install_program(hornbeam-go)
