#pragma once

// `backends::reference()` and `backends::cpu()`, compiled once for the programs and the tests.
#include "../../examples/engines/common/backends/kernels.hpp"

namespace hornbeam::backends {

inline nn::Backend exact_cpu() { return cpu({.precision = nn::Precision::fp32}); }

inline bool has_fixed_point() try {
  cpu({.precision = nn::Precision::int16});
  return true;
} catch (const Error&) {
  return false;
}

}  // namespace hornbeam::backends
