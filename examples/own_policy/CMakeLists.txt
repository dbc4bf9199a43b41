add_executable(own-policy main.cpp)
target_link_libraries(own-policy PRIVATE hornbeam::hornbeam)
target_compile_options(own-policy PRIVATE -O0)
