// The only file of the programs that differs between builds with and without CUDA.
#include "engines/common/backends/cuda.hpp"

#include <atomic>
#include <iostream>
#include <string>

#include "hornbeam/nn/cuda.hpp"

namespace hornbeam::tools {

namespace {
std::atomic<long> warnings = 0;
}

long cuda_warnings() { return warnings; }

#ifdef HORNBEAM_WITH_CUDA

void require_cuda() {}

nn::Backend cuda_backend(int device, nn::Precision precision) {
  return nn::cuda_backend(
      {.device = device, .precision = precision, .on_warning = [](const std::string& warning) {
         ++warnings;
         std::cerr << "Warning: " + warning + '\n';
       }});
}

#else

namespace {
constexpr const char* no_cuda =
    "this program was built without the cuda back end. Build it with `./run build --cuda`, or use "
    "--backend cpu.";
}

void require_cuda() { throw Error(no_cuda); }
nn::Backend cuda_backend(int /*device*/, nn::Precision /*precision*/) { throw Error(no_cuda); }

#endif

}  // namespace hornbeam::tools
