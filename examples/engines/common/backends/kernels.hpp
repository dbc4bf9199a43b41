#pragma once

#include "hornbeam/nn/backend.hpp"
#include "hornbeam/nn/cpu/options.hpp"

// The back ends behind plain functions, so that their kernels and xtensor are compiled only once.
namespace hornbeam::backends {

nn::Backend reference();
nn::Backend cpu(nn::CpuOptions options = {});

}  // namespace hornbeam::backends
