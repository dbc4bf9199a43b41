add_executable(own-data main.cpp)
target_link_libraries(own-data PRIVATE hornbeam::hornbeam)
target_compile_options(own-data PRIVATE -O0)
