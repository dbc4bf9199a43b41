// The kernels, written once. Each file in isa/ includes this inside its own namespace, after its
// vector type. They hold no lambdas, which some compilers build for the default instruction set.
//
// A value is computed by the same operations in the same order wherever its row lies in a chunk
// or a part. That is what makes results independent of the batch and the threads, to the last bit.

// clang-format off
#include "hornbeam/nn/cpu/kernels/math.inc"
#include "hornbeam/nn/cpu/kernels/reduce.inc"
#include "hornbeam/nn/cpu/kernels/rounding.inc"
#include "hornbeam/nn/cpu/kernels/gemm.inc"
#include "hornbeam/nn/cpu/kernels/winograd_square.inc"
#include "hornbeam/nn/cpu/kernels/winograd_wide.inc"
#include "hornbeam/nn/cpu/kernels/winograd.inc"
#include "hornbeam/nn/cpu/kernels/sparse.inc"
#include "hornbeam/nn/cpu/kernels/pointwise.inc"
#include "hornbeam/nn/cpu/kernels/attention.inc"
// clang-format on

inline void run(const step::Move& move, const Step& step, const Chunk& chunk) {
  run_move(move, step, chunk);
}

struct Dispatch {
  const Step& step;
  const Chunk& chunk;

  template <class Kernel>
  void operator()(const Kernel& kernel) const {
    run(kernel, step, chunk);
  }
};

inline void run_step(const Step& step, const Chunk& chunk) {
  std::visit(Dispatch{step, chunk}, step.kernel);
}

inline constexpr Kernels kernels{name, geometry, run_step, transform_filters};
