#include <algorithm>

#include "hornbeam/core/error.hpp"

#include "engines/common/backends/cuda.hpp"
#include "engines/common/backends/kernels.hpp"
#include "engines/common/backends/onnx.hpp"
#include "engines/common/settings.hpp"

namespace hornbeam::tools {
namespace {

void require_precision(const Settings& settings) {
  const nn::Precision precision = settings.arithmetic();
  if (precision == nn::Precision::int16 && settings.backend != "cpu") {
    throw Error("--precision int16 needs --backend cpu");
  }
  if (precision != nn::Precision::fp16 || settings.backend == "cuda" ||
      settings.backend == "onnx") {
    return;
  }
  throw Error("the " + settings.backend + " back end has no half precision. Use --precision fp32" +
              (settings.backend == "cpu" ? " or int16" : "") + ", or --backend cuda.");
}

nn::Backend on_device(const Settings& settings, int device) {
  return settings.backend == "onnx" ? onnx_backend(settings, device)
                                    : cuda_backend(device, settings.arithmetic());
}

}  // namespace

std::vector<int> parse_devices(std::string_view text) {
  std::vector<int> devices;
  for (std::size_t start = 0, end = 0; end != std::string_view::npos; start = end + 1) {
    end = text.find(',', start);
    const auto device =
        static_cast<int>(parse_integer(trim(text.substr(start, end - start)), 0, 1023));
    if (std::find(devices.begin(), devices.end(), device) != devices.end()) {
      throw Error("device " + std::to_string(device) + " is named twice");
    }
    devices.push_back(device);
  }
  return devices;
}

std::vector<std::string> backend_names() { return {"cpu", "reference", "cuda", "onnx"}; }
std::vector<std::string> precision_names() { return {"fp32", "fp16", "int16", "auto"}; }

nn::Precision Settings::arithmetic() const {
  const auto named = static_cast<nn::Precision>(
      parse_choice(precision.empty() ? "auto" : precision, precision_names()));
  if (named != nn::Precision::automatic || backend == "cpu" || backend == "cuda") return named;
  return nn::Precision::fp32;
}

void require_backend(const Settings& settings) {
  if (settings.encode && settings.net != "uniform") throw Error("--encode needs --net uniform");
  if (!settings.devices.empty() && settings.backend != "cuda" && settings.provider == "cpu") {
    throw Error("--devices needs --backend cuda, or a --provider for GPUs");
  }
  require_precision(settings);
  if (settings.backend == "onnx") return require_onnx(settings);
  if (settings.provider != "cpu") {
    throw Error("--provider " + settings.provider + " needs --backend onnx");
  }
  if (settings.backend == "cuda") require_cuda();
}

nn::Backend make_backend(const Settings& settings) {
  require_backend(settings);
  if (settings.backend == "cuda" || settings.backend == "onnx") {
    return on_device(settings, settings.devices.empty() ? 0 : settings.devices[0]);
  }
  if (settings.backend == "reference") return backends::reference();
  return backends::cpu({.precision = settings.arithmetic()});
}

std::vector<nn::Backend> make_backends(const Settings& settings) {
  std::vector<nn::Backend> all{make_backend(settings)};
  for (std::size_t i = 1; i < settings.devices.size(); ++i) {
    all.push_back(on_device(settings, settings.devices[i]));
  }
  return all;
}

}  // namespace hornbeam::tools
