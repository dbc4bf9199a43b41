#pragma once

#include "hornbeam/nn/precision.hpp"

namespace hornbeam::nn {

enum class InstructionSet { best, portable, avx2, avx512, amx, neon, wasm };

struct CpuOptions {
  /// `best` is the fastest that this processor has. Naming one that it lacks is an error.
  InstructionSet instruction_set = InstructionSet::best;
  /// `automatic` is `int16` if the processor has it and the network passes a trial as it is loaded,
  /// and otherwise `fp32`. `int16` needs AVX2, with AVX-512 also VNNI, Arm's dot products, or
  /// WebAssembly's SIMD.
  Precision precision = Precision::automatic;
};

}  // namespace hornbeam::nn
