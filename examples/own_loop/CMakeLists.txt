add_executable(own-loop main.cpp)
target_link_libraries(own-loop PRIVATE hornbeam::hornbeam)
target_compile_options(own-loop PRIVATE -O0)
