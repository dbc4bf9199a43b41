#pragma once

#include "hornbeam/nn/backend.hpp"

#include "engines/common/settings.hpp"

// `--backend onnx`. Only its source file knows whether this build has ONNX Runtime.
namespace hornbeam::tools {

/// Throws if this build lacks ONNX Runtime, or the provider lacks the precision.
void require_onnx(const Settings& settings);

nn::Backend onnx_backend(const Settings& settings, int device);

}  // namespace hornbeam::tools
