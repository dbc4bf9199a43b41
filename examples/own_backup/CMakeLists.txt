add_executable(own-backup main.cpp)
target_link_libraries(own-backup PRIVATE hornbeam::hornbeam)
target_compile_options(own-backup PRIVATE -O0)
