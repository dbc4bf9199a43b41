# The consumer is built by the real compiler, where there is one.
find_program(HORNBEAM_NVCC nvcc HINTS ${CUDAToolkit_BIN_DIR})
if(HORNBEAM_NVCC AND NOT hornbeam_cuda_MISSING AND NOT HORNBEAM_SANITIZE)
  add_test(NAME cuda.nvcc
           COMMAND ${CMAKE_COMMAND} -DWORK=${CMAKE_CURRENT_BINARY_DIR}/nvcc -DNVCC=${HORNBEAM_NVCC}
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/build_consumer.cmake)
  set_tests_properties(cuda.nvcc PROPERTIES LABELS nvcc TIMEOUT 1200)
endif()

if(NOT UNIX)
  return()
endif()
hornbeam_add_test(cuda REFERENCE LIBRARIES hornbeam_emulation hornbeam_test_backends)
file(GLOB device_tests CONFIGURE_DEPENDS device/*.cpp)
target_sources(test-cuda PRIVATE ${device_tests})
target_compile_definitions(test-cuda PRIVATE HORNBEAM_EMULATED_GPU)

# The cases that hold on any device, with the programs' back end. The GPU kit runs them.
if(HORNBEAM_CUDA OR HORNBEAM_CUDA_EMULATED)
  add_executable(test-gpu EXCLUDE_FROM_ALL ${device_tests})
  set_target_properties(test-gpu PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_link_libraries(test-gpu PRIVATE hornbeam_test_main hornbeam_test_backends hornbeam_tools_cuda)
  target_compile_options(test-gpu PRIVATE -O0)
  if(HORNBEAM_CUDA_EMULATED)
    target_link_libraries(test-gpu PRIVATE hornbeam_emulation)
    target_compile_definitions(test-gpu PRIVATE HORNBEAM_EMULATED_GPU)
  endif()
endif()

# Under ThreadSanitizer every CUDA thread is a real one, which only these small cases can afford.
add_test(NAME cuda.threads COMMAND test-cuda "[threads]")
add_dependencies(threaded-tests test-cuda)
set_tests_properties(cuda.threads PROPERTIES LABELS threads TIMEOUT 600)
if(HORNBEAM_SANITIZE MATCHES thread)
  add_test(NAME cuda.race COMMAND test-cuda "[race]")
  set_tests_properties(cuda.race PROPERTIES LABELS threads TIMEOUT 600
                       PASS_REGULAR_EXPRESSION "ThreadSanitizer: data race")
  set_property(TEST cuda.race PROPERTY ENVIRONMENT TSAN_OPTIONS=halt_on_error=1)
endif()
if(HORNBEAM_SANITIZE MATCHES thread OR NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|amd64")
  set_tests_properties(cuda cuda.reference PROPERTIES DISABLED ON)
endif()
