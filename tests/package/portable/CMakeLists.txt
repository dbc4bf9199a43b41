# What every compiler must build, MSVC too: the public headers, a game of one's own, and the C
# interface with its tests. The GitHub workflow configures this folder by itself.
cmake_minimum_required(VERSION 3.21)
project(portable LANGUAGES CXX)
enable_testing()

set(HORNBEAM_BUILD_C ON)
add_subdirectory(../../.. hornbeam)
add_subdirectory(../../../examples/own_game own_game)
add_subdirectory(../../c c)

add_library(headers OBJECT ../../compatibility/headers.cpp)
target_link_libraries(headers PRIVATE hornbeam::nn)
