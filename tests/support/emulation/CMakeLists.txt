# The CUDA back end on an emulated GPU. The programs may have added this folder before the tests do.
if(TARGET hornbeam_emulation OR NOT UNIX)
  return()
endif()

add_library(hornbeam_emulation STATIC
  backend.cpp blas.cpp blas_lt.cpp blocks.cpp gemm.cpp machine.cpp memory.cpp streams.cpp warps.cpp)
set_target_properties(hornbeam_emulation PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(backend.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(hornbeam_emulation PUBLIC include)
target_link_libraries(hornbeam_emulation PUBLIC hornbeam::hornbeam)
# Kernels read memory as wider types, and reuse shared memory for other types.
target_compile_options(hornbeam_emulation PRIVATE -fno-strict-aliasing)
if(HORNBEAM_SANITIZE)
  target_compile_options(hornbeam_emulation PRIVATE -O1)
else()
  target_compile_options(hornbeam_emulation PRIVATE -O3)
endif()
