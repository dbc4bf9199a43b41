# Link this and include "support/backends.hpp".
add_library(hornbeam_test_backends INTERFACE)
target_include_directories(hornbeam_test_backends INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(hornbeam_test_backends INTERFACE hornbeam_kernels)

add_subdirectory(emulation)
