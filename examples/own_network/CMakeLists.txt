add_executable(own-network main.cpp)
target_link_libraries(own-network PRIVATE hornbeam::nn)
target_compile_options(own-network PRIVATE -O0)
