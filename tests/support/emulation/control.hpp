#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <cuda_runtime.h>

// A CUDA machine on the host, for the back end's own source. It is strict where hardware is, and
// where hardware would only be wrong now and then:
// - Device memory starts as NaN, lies between guard pages, and faults when the host touches it.
// - Work on a stream is done only when somebody waits for it.
// - Every other launch runs its blocks and threads in reverse.
// - Shared memory starts as NaN, and is limited as on the chosen GPU.
// - A barrier must be reached by the whole block, and a shuffle or a call to the tensor cores by
// the
//   whole warp, with the same matrices.
// - cuBLAS checks the documented rules, and that each matrix lies within one allocation.
//
// Change the settings, and read the counters, only while no other thread is using it.

namespace emulation {

/// The file and line of a __syncthreads() or __syncwarp().
using Barrier = std::pair<std::string_view, int>;

struct Gpu {
  std::string name = "emulated GPU";
  int major = 8;
  int minor = 6;
  std::size_t memory = std::size_t{8} << 30;
  int multiprocessors = 4;
  std::size_t shared_bytes = 100 << 10;  ///< In each of them.
};

struct Settings {
  std::vector<Gpu> gpus{Gpu{}, Gpu{}};
  cudaError_t driver = cudaSuccess;  ///< What the first look for devices says.
  /// A host thread for each thread of a block, in place of fibres. ThreadSanitizer implies it.
  bool real_threads = false;

  // Faults. Calls and products count from 1.
  long failing_call = 0;
  cudaError_t failure = cudaErrorLaunchFailure;
  Barrier removed_barrier{};   ///< It does nothing. Line -1 stands for all.
  long misshapen_product = 0;  ///< Its leading dimension number `misshapen_matrix` is 8 too large.
  int misshapen_matrix = 0;    ///< 0, 1 or 2, for A, B or C.
  bool lacks_epilogues = false;  ///< cuBLASLt finds no algorithm.
  bool spoil_captures = false;   ///< As if another thread waited for the device during each.
};

struct Counters {
  long calls = 0;  ///< But for those that free something.
  long allocations = 0;
  long launches = 0;
  long products = 0;
  long slow_products = 0;      ///< Misaligned for tensor cores, or kept from them.
  long epilogues = 0;          ///< Those of cuBLASLt.
  long half_sums = 0;          ///< Those that summed in half precision.
  long unwritten_factors = 0;  ///< Values that a product read, and nobody had written.
  long blas_handles = 0;
  long graphs = 0;
  long replays = 0;
  long multiplications = 0;
  std::size_t downloaded = 0;  ///< Bytes.
  std::set<Barrier> barriers{};
  std::set<const void*> kernels{};
  std::set<cudaStream_t> streams{};  ///< Those that ran kernels.
  std::vector<std::string> violations{};
};

Settings& settings();
Counters& counters();

/// Allocations, streams, events, graphs and cuBLAS handles that have not been freed.
std::size_t live_objects();
std::size_t bytes_in_use(int device);

}  // namespace emulation
