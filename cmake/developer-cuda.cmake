# Which CUDA back end the programs get. Only examples/engines/common/backends/cuda.cpp sees the difference.

option(HORNBEAM_CUDA "Build the programs with the CUDA back end" OFF)
option(HORNBEAM_CUDA_EMULATED "Build the programs with the CUDA back end on an emulated GPU" OFF)

# Machine code for each generation from Turing to Hopper, and PTX for later ones.
set(hornbeam_cuda_architectures 75-real 80-real 86-real 89-real 90)

if(HORNBEAM_CUDA AND HORNBEAM_CUDA_EMULATED)
  message(FATAL_ERROR "Choose HORNBEAM_CUDA or HORNBEAM_CUDA_EMULATED, not both.")
elseif(HORNBEAM_CUDA_EMULATED AND NOT UNIX)
  message(FATAL_ERROR "The emulated GPU needs a POSIX system.")
elseif(HORNBEAM_CUDA)
  if(hornbeam_cuda_MISSING)
    message(FATAL_ERROR "HORNBEAM_CUDA needs the CUDA toolkit, 12.1 or later, with cuBLAS. Install it "
                        "and put nvcc on the PATH, or set CUDAToolkit_ROOT.")
  endif()
  if(NOT DEFINED CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
    set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
  endif()
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    set(CMAKE_CUDA_ARCHITECTURES ${hornbeam_cuda_architectures} CACHE STRING "GPUs to build for")
  endif()
  enable_language(CUDA)
endif()
