add_executable(pig main.cpp)
target_link_libraries(pig PRIVATE hornbeam::nn)
target_compile_options(pig PRIVATE -O0)
