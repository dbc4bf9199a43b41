#include "hornbeam/nn/cuda.cuh"
