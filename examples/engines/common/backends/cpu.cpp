#include "hornbeam/nn/cpu.hpp"

#include "kernels.hpp"

hornbeam::nn::Backend hornbeam::backends::cpu(nn::CpuOptions options) {
  return nn::cpu_backend(options);
}
