#include "hornbeam/nn/cuda.cuh"

hornbeam::nn::Backend single_precision_backend() {
  return hornbeam::nn::cuda_backend({.precision = hornbeam::nn::Precision::fp32});
}

bool has_gpu() {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess && count > 0;
}
