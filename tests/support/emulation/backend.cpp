// The CUDA back end itself, compiled for the host.
#include "hornbeam/nn/cuda.cuh"
