#include "engines/chess/lc0/backend.hpp"

#include <algorithm>
#include <optional>
#include <utility>

namespace hornbeam::chess_engine {
namespace {

/// What Lc0's back ends become.
enum class Counterpart {
  cpu,
  cuda,
  cuda_fp32,
  onnx_cpu,
  onnx_cuda,
  tensorrt,
  uniform,
  wrapper,
  none
};

const std::vector<std::pair<std::string, Counterpart>>& lc0_backends() {
  static const auto table = [] {
    std::vector<std::pair<std::string, Counterpart>> all;
    const auto add = [&](Counterpart counterpart, std::string_view names) {
      for (const std::string_view name : tools::split_words(names))
        all.emplace_back(name, counterpart);
    };
    add(Counterpart::cpu, "blas eigen onednn tensorflow-cc-cpu");
    add(Counterpart::cuda, "cuda-auto cuda-fp16 cudnn-auto cudnn-fp16");
    add(Counterpart::cuda_fp32, "cudnn");
    add(Counterpart::onnx_cpu, "onnx-cpu");
    add(Counterpart::onnx_cuda, "onnx-cuda");
    add(Counterpart::tensorrt, "onnx-trt");
    add(Counterpart::uniform, "random trivial");
    add(Counterpart::wrapper, "multiplexing demux roundrobin check recordreplay");
    add(Counterpart::none,
        "opencl dx12 metal onnx-dml onnx-rocm onnx-migraphx onnx-coreml sycl sycl-auto sycl-fp16 "
        "tensorflow-cc xla");
    return all;
  }();
  return table;
}

std::optional<Counterpart> counterpart_of(std::string_view name) {
  for (const auto& [known, counterpart] : lc0_backends()) {
    if (known == name) return counterpart;
  }
  return std::nullopt;
}

struct BackendOption {
  std::string key{};
  std::string value{};
};

/// Such as `backend=cuda-fp16,(gpu=0),(gpu=1)`. The brackets give each GPU its own settings, which
/// it cannot have here, so they only separate. A back end's name before one is `backend=NAME`.
std::vector<BackendOption> parse_backend_options(std::string_view text) {
  const std::vector<std::string> backends = all_backend_names();
  std::vector<BackendOption> options;
  while (!text.empty()) {
    const std::string_view item = text.substr(0, text.find_first_of(",()"));
    const bool names_group = text.substr(item.size()).starts_with('(');
    text.remove_prefix(std::min(item.size() + 1, text.size()));
    const std::string_view key = item.substr(0, item.find('='));
    const auto plain = [](std::string_view part) {
      return tools::lower_case(tools::trim(part, " \t\"'"));
    };
    if (key.size() < item.size()) {
      options.push_back({plain(key), plain(item.substr(key.size() + 1))});
    } else if (std::ranges::find(backends, plain(key)) != backends.end()) {
      options.push_back({"backend", plain(key)});
    } else if (!plain(key).empty() && !names_group) {
      options.push_back({plain(key)});
    }
  }
  return options;
}

/// The back end that one of Lc0's wrappers shares its work among.
std::string wrapped_backend(const std::vector<BackendOption>& options) {
  for (const auto& [key, value] : options) {
    if (key != "backend" || counterpart_of(value) == Counterpart::wrapper) continue;
    const std::vector<std::string> names = all_backend_names();
    return names[tools::parse_choice(value, names)];
  }
  return std::ranges::find(options, "gpu", &BackendOption::key) == options.end() ? "cpu" : "cuda";
}

bool is_built_with(const std::string& backend, const std::string& provider = "cpu") try {
  tools::require_backend({.backend = backend, .provider = provider});
  return true;
} catch (const Error&) {
  return false;
}

void choose_backend(tools::Settings& settings, std::vector<std::string>& remarks) {
  using enum Counterpart;
  const std::optional<Counterpart> counterpart = counterpart_of(settings.backend);
  if (!counterpart) return;
  const std::string name = std::exchange(settings.backend, "cpu");
  if ((counterpart == cuda || counterpart == cuda_fp32) && is_built_with("cuda")) {
    settings.backend = "cuda";
    if (counterpart == cuda_fp32 && settings.precision.empty()) settings.precision = "fp32";
  }
  if (counterpart == onnx_cpu && is_built_with("onnx")) settings.backend = "onnx";
  const std::string provider = counterpart == tensorrt ? "tensorrt" : "cuda";
  if ((counterpart == onnx_cuda || counterpart == tensorrt) && is_built_with("onnx", provider)) {
    settings.backend = "onnx";
    settings.provider = provider;
  }
  if (counterpart == uniform) {
    settings.net = "uniform";
    remarks.push_back("the back end " + name + " runs no network, so the uniform evaluator plays");
  } else if (settings.backend == "cpu" && counterpart != cpu && counterpart != onnx_cpu) {
    remarks.push_back("this build has no back end " + name + ", so the network runs on the CPU");
  }
}

/// Returns whether it has an effect.
bool apply_backend_option(const BackendOption& option, tools::Settings& settings,
                          NetworkOptions& network) {
  const auto choose = [&](std::string& target, const std::vector<std::string>& names) {
    target = names[tools::parse_choice(option.value, names)];
    return true;
  };
  if (option.key == "policy_head") return choose(network.policy_head, policy_head_names());
  if (option.key == "value_head") return choose(network.value_head, value_head_names());
  if (option.key == "gpu" && settings.on_gpu()) {
    const auto device = static_cast<int>(tools::parse_integer(option.value, 0, 1023));
    if (std::ranges::count(settings.devices, device) == 0) settings.devices.push_back(device);
    return true;
  }
  if (option.key == "fp16" && settings.on_gpu()) {
    settings.precision = tools::parse_switch(option.value) ? "fp16" : "fp32";
    return true;
  }
  return false;
}

}  // namespace

std::vector<std::string> all_backend_names() {
  std::vector<std::string> names = tools::backend_names();
  for (const auto& [name, counterpart] : lc0_backends()) names.push_back(name);
  return names;
}

std::vector<std::string> translate_backend(tools::Settings& settings, NetworkOptions& network,
                                           std::string_view options) try {
  if (options.size() > 4096) throw Error("is longer than the limit of 4096 bytes");
  const std::vector<BackendOption> list = parse_backend_options(options);
  const bool wraps = counterpart_of(settings.backend) == Counterpart::wrapper;
  if (wraps) settings.backend = wrapped_backend(list);
  const std::string chosen = settings.backend;
  std::vector<std::string> remarks;
  choose_backend(settings, remarks);
  for (const BackendOption& option : list) {
    if (option.key == "backend" && option.value == chosen) continue;
    if (apply_backend_option(option, settings, network)) continue;
    std::string remark = fmt::format("{} in BackendOptions (--backend-opts) has no effect on {}",
                                     tools::quote(option.key), settings.backend);
    if (std::ranges::count(remarks, remark) == 0) remarks.push_back(std::move(remark));
  }
  return remarks;
} catch (const Error& error) {
  throw Error(std::string("BackendOptions (--backend-opts): ") + error.what());
}

}  // namespace hornbeam::chess_engine
