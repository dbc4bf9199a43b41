#include <iostream>

#include "hornbeam/nn/cuda.hpp"

hornbeam::nn::Backend single_precision_backend();
bool has_gpu();

/// Exits with 77 if there is no GPU to run on, and with 1 if there is one and it cannot be used.
int main() {
  try {
    std::cout << hornbeam::nn::cuda_backend().name() << '\n';
    std::cout << single_precision_backend().name() << '\n';
  } catch (const hornbeam::Error& error) {
    std::cerr << error.what() << '\n';
    return has_gpu() ? 1 : 77;
  }
}
