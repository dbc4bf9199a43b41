#include "engines/common/backends/onnx.hpp"

#include <algorithm>
#include <iostream>

#include "hornbeam/core/error.hpp"

#ifdef HORNBEAM_WITH_ONNX
#include "hornbeam/nn/onnx.hpp"

#include "engines/common/backends/onnx_leaks.hpp"
#endif

namespace hornbeam::tools {
namespace {

[[noreturn, maybe_unused]] void throw_no_onnx() {
  throw Error(
      "this program was built without the onnx back end. Install ONNX Runtime and build it again "
      "(see docs/reference/onnx.md), or use --backend cpu.");
}

}  // namespace

std::vector<std::string> provider_names() { return {"cpu", "cuda", "tensorrt"}; }

void require_onnx(const Settings& settings) {
#ifndef HORNBEAM_WITH_ONNX
  throw_no_onnx();
#endif
  if (settings.precision == "fp16" && settings.provider == "cpu") {
    throw Error("the onnx back end has half precision only with --provider cuda or tensorrt");
  }
}

nn::Backend onnx_backend([[maybe_unused]] const Settings& settings, [[maybe_unused]] int device) {
#ifdef HORNBEAM_WITH_ONNX
  const bool cache = settings.tensorrt_cache != "none";
  return nn::onnx_backend(
      {.provider = static_cast<nn::OnnxProvider>(parse_choice(settings.provider, provider_names())),
       .device = device,
       .batch = settings.batch,
       .max_batch = std::max(settings.batch, nn::OnnxOptions{}.max_batch),
       .precision = settings.arithmetic(),
       .cache = cache,
       .cache_folder = to_path(cache ? settings.tensorrt_cache : ""),
       .on_warning = [](const std::string& text) { std::cerr << "warning: " + text + '\n'; }});
#else
  throw_no_onnx();
#endif
}

}  // namespace hornbeam::tools
