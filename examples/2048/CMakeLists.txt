add_executable(twenty48 main.cpp)
target_link_libraries(twenty48 PRIVATE hornbeam::hornbeam)
