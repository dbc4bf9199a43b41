#pragma once

#include <string_view>
#include <vector>

#include "hornbeam/nn/backend.hpp"
#include "hornbeam/nn/precision.hpp"

namespace hornbeam::tools {

/// Reads a list such as "0,1".
std::vector<int> parse_devices(std::string_view text);

/// Throws, with the remedy, if this build has no CUDA back end.
void require_cuda();

/// Its warnings go to standard error.
nn::Backend cuda_backend(int device, nn::Precision precision);

/// How many warnings those back ends have printed.
long cuda_warnings();

}  // namespace hornbeam::tools
