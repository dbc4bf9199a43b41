# A user's program with two .cu files that both include the back end. See ../build_consumer.cmake.
cmake_minimum_required(VERSION 3.21)
project(cuda_consumer LANGUAGES CXX CUDA)

find_package(hornbeam REQUIRED COMPONENTS cuda)
# As the project's own headers, not a system's, so that their warnings show.
set(CMAKE_NO_SYSTEM_FROM_IMPORTED ON)

add_library(second OBJECT second.cu)
add_executable(consumer main.cpp first.cu)
target_link_libraries(second PUBLIC hornbeam::cuda)
target_link_libraries(consumer PRIVATE hornbeam::cuda second)

# The second file shows that the two link; compiling it for every GPU again would show nothing more.
set_target_properties(second PROPERTIES CUDA_ARCHITECTURES 75-virtual)
foreach(target second consumer)
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings;-Xcompiler=-Wall,-Wextra,-Werror>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xptxas=--warn-on-spills,--warn-on-local-memory-usage,--verbose>")
endforeach()
