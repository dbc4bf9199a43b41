#pragma once

#include <algorithm>
#include <cstddef>
#include <deque>
#include <filesystem>
#include <fstream>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hornbeam/nn/onnx.hpp"

#include "unit/nn/onnx/types.hpp"

// An ONNX Runtime whose table of functions is altered. It claims to have the GPU providers, records
// what they are told, fails where their source code does, and computes on the CPU.
namespace onnx_test::stand_in {

namespace fs = std::filesystem;
using onnx::Element;

inline constexpr const char* engine_file = "TensorrtExecutionProvider_TRTKernel_0_sm90.engine";
inline constexpr const char* timing_file = "TensorrtExecutionProvider_cache_sm90.timing";

struct SessionRecord {
  std::vector<std::string> providers{};
  onnx::ProviderOptions tensorrt{};
  onnx::ProviderOptions cuda{};
  int half_products = 0;
  const OrtSession* session = nullptr;
  std::vector<onnx::Dims> shapes{};  ///< Of the first input, whenever it differs from the last.
  int runs = 0;
};

struct State {
  bool cuda_starts = true;
  /// Off, the CPU provider gets the model as it is, and skips most of the rounding.
  bool rounds = true;
  std::string tensorrt_lacks{};  ///< An operator.
  bool build_fails = false;      ///< After half of the engine has been written.
  int pinned_device = 0;         ///< The number under which pinned memory is filed.

  SessionRecord next{};
  std::deque<SessionRecord> sessions{};
  int builds = 0;
  int device_waits = 0;
  int pageable_tensors = 0;
  std::size_t orphans = 0;  ///< Pinned blocks that were in use when an allocator last went.
  std::vector<std::string> warnings{};
  std::map<const void*, std::vector<std::byte>> pinned{};
};
inline State state;
inline std::mutex mutex;  ///< For the calls that threads of a search make.

inline const OrtApi& real() { return *OrtGetApiBase()->GetApi(ORT_API_VERSION); }
inline OrtStatus* failure(const std::string& text) {
  return real().CreateStatus(ORT_EP_FAIL, text.c_str());
}

/// A model in `float32` that rounds, and overflows, after every layer whose type is `float16`. If
/// TensorRT is free to choose, it may do so after any layer.
inline std::string with_rounding(std::string_view model, bool free_choice) {
  onnx::Listing listing = onnx::read_listing(model);
  const auto types = types_in(listing);
  onnx::make_single(listing);
  for (onnx::Step& step : std::exchange(listing.steps, {})) {
    const std::string result = step.outputs[0];
    const Element type = types.at(result);
    const bool rounds = type == Element::float16 || (free_choice && type == Element::float32);
    if (rounds) step.outputs[0] += "/exact";
    listing.steps.push_back(step);
    if (!rounds) continue;
    listing.steps.push_back(onnx::cast_step(step.outputs[0], result + "/16", Element::float16));
    listing.steps.push_back(onnx::cast_step(result + "/16", result, Element::float32));
  }
  return onnx::write_listing(listing);
}

inline OrtStatus* load_or_build_engine(onnx::ProviderOptions options) {
  const fs::path engine = fs::path(options["trt_engine_cache_path"]) / engine_file;
  const fs::path timings = fs::path(options["trt_timing_cache_path"]) / timing_file;
  const bool caches = options["trt_engine_cache_enable"] == "1";
  const auto is_whole = [](const fs::path& file) { return fs::file_size(file) == 10; };
  if (caches && fs::exists(engine)) {
    if (is_whole(engine)) return nullptr;
    return failure("TensorRT EP could not deserialize engine from cache: " + engine.string());
  }
  if (caches && fs::exists(timings) && !is_whole(timings)) {
    return failure("TensorRT EP could not create timing cache: " + timings.string());
  }
  ++state.builds;
  if (caches) std::ofstream(engine) << (state.build_fails ? "ten b" : "ten bytes.");
  if (state.build_fails) return failure("interrupted");
  if (caches) std::ofstream(timings) << "ten bytes.";
  return nullptr;
}

inline OrtStatus* open_tensorrt(const onnx::ProviderOptions& options, std::string_view model) {
  for (const onnx::Step& step : onnx::read_listing(model).steps) {
    if (step.op != state.tensorrt_lacks) continue;
    return failure("...\nFollowing input(s) has no associated shape profiles provided: " +
                   step.outputs[0]);
  }
  return load_or_build_engine(options);
}

inline OrtStatus* open(const OrtEnv* environment, const void* data, std::size_t size,
                       const OrtSessionOptions* options, OrtSession** session) noexcept try {
  SessionRecord record = std::exchange(state.next, {});
  std::string model(static_cast<const char*>(data), size);
  if (!record.tensorrt.empty()) {
    if (OrtStatus* status = open_tensorrt(record.tensorrt, model)) return status;
  }
  auto halves = operators_in(model, Element::float16);
  record.half_products = halves["Conv"] + halves["MatMul"] + halves["Gemm"];
  const auto flag = record.tensorrt.find("trt_fp16_enable");
  if (state.rounds)
    model = with_rounding(model, flag != record.tensorrt.end() && flag->second == "1");
  OrtStatus* status =
      real().CreateSessionFromArray(environment, model.data(), model.size(), options, session);
  record.session = *session;
  const std::scoped_lock lock(mutex);
  state.sessions.push_back(std::move(record));
  return status;
} catch (const std::exception& error) {
  return failure(error.what());
}

inline onnx::Dims shape_of(const OrtValue* tensor) {
  OrtTensorTypeAndShapeInfo* info = nullptr;
  std::size_t rank = 0;
  real().ReleaseStatus(real().GetTensorTypeAndShape(tensor, &info));
  real().ReleaseStatus(real().GetDimensionsCount(info, &rank));
  onnx::Dims dims(rank);
  real().ReleaseStatus(real().GetDimensions(info, dims.data(), rank));
  real().ReleaseTensorTypeAndShapeInfo(info);
  return dims;
}

inline bool is_pageable(const OrtValue* tensor) {
  void* data = nullptr;
  if (tensor == nullptr) return false;
  real().ReleaseStatus(real().GetTensorMutableData(const_cast<OrtValue*>(tensor), &data));
  const auto after = state.pinned.upper_bound(data);
  return after == state.pinned.begin() || data > &std::prev(after)->second.back();
}

inline OrtStatus* run(OrtSession* session, const OrtRunOptions* options,
                      const char* const* input_names, const OrtValue* const* inputs,
                      std::size_t input_count, const char* const* output_names,
                      std::size_t output_count, OrtValue** outputs) noexcept {
  {
    const std::scoped_lock lock(mutex);
    // From the end, because a closed session's address may be used again.
    SessionRecord& record = *std::find_if(state.sessions.rbegin(), state.sessions.rend(),
                                          [&](const auto& one) { return one.session == session; });
    const onnx::Dims shape = shape_of(inputs[0]);
    if (record.shapes.empty() || record.shapes.back() != shape) record.shapes.push_back(shape);
    ++record.runs;
    state.pageable_tensors += std::count_if(inputs, inputs + input_count, is_pageable) +
                              std::count_if(outputs, outputs + output_count, is_pageable);
  }
  return real().Run(session, options, input_names, inputs, input_count, output_names, output_count,
                    outputs);
}

inline OrtStatus* pinned_allocator(const OrtSession* /*session*/, const OrtMemoryInfo* kind,
                                   OrtAllocator** found) noexcept {
  const char* name = "";
  int device = -1;
  real().ReleaseStatus(real().MemoryInfoGetName(kind, &name));
  real().ReleaseStatus(real().MemoryInfoGetId(kind, &device));
  if (std::string(name) != "CudaPinned" || device != state.pinned_device) {
    return failure("no such allocator");
  }
  static OrtAllocator allocator{};
  allocator.Alloc = [](OrtAllocator*, std::size_t bytes) {
    const std::scoped_lock lock(mutex);
    std::vector<std::byte> block(bytes);
    void* data = block.data();
    state.pinned[data] = std::move(block);
    return data;
  };
  allocator.Free = [](OrtAllocator*, void* data) {
    const std::scoped_lock lock(mutex);
    state.pinned.erase(data);
  };
  *found = &allocator;
  return nullptr;
}

template <auto List, class Options>
OrtStatus* record_options(Options* /*options*/, const char* const* keys, const char* const* values,
                          std::size_t count) noexcept {
  for (std::size_t i = 0; i < count; ++i) (state.next.*List)[keys[i]] = values[i];
  return nullptr;
}

inline OrtApi altered_api() {
  OrtApi api = real();
  api.GetAvailableProviders = [](char*** names, int* count) noexcept -> OrtStatus* {
    static char tensorrt[] = "TensorrtExecutionProvider";
    static char cuda[] = "CUDAExecutionProvider";
    static char* both[] = {tensorrt, cuda};
    *names = both;
    *count = 2;
    return nullptr;
  };
  api.ReleaseAvailableProviders = [](char**, int) noexcept -> OrtStatus* { return nullptr; };
  const auto create = [](auto** /*options*/) noexcept -> OrtStatus* { return nullptr; };
  api.CreateTensorRTProviderOptions = create;
  api.CreateCUDAProviderOptions = create;
  api.UpdateTensorRTProviderOptions = record_options<&SessionRecord::tensorrt>;
  api.UpdateCUDAProviderOptions = record_options<&SessionRecord::cuda>;
  api.SessionOptionsAppendExecutionProvider_TensorRT_V2 = [](auto*, auto*) noexcept -> OrtStatus* {
    state.next.providers.emplace_back("tensorrt");
    return nullptr;
  };
  api.SessionOptionsAppendExecutionProvider_CUDA_V2 = [](auto*, auto*) noexcept -> OrtStatus* {
    state.next.providers.emplace_back("cuda");
    return state.cuda_starts ? nullptr : failure("no driver");
  };
  api.CreateSessionFromArray = open;
  api.Run = run;
  api.SynchronizeBoundInputs = [](OrtIoBinding*) noexcept -> OrtStatus* {
    ++state.device_waits;
    return nullptr;
  };
  api.CreateAllocator = pinned_allocator;
  api.ReleaseAllocator = [](OrtAllocator*) noexcept { state.orphans = state.pinned.size(); };
  return api;
}

/// Forgets all that was recorded and set, so what earlier back ends made must be gone.
inline hornbeam::nn::Backend backend(hornbeam::nn::OnnxOptions options) {
  static const OrtApi api = altered_api();
  state = {};
  options.cache = !options.cache_folder.empty();
  options.on_warning = [](const std::string& text) { state.warnings.push_back(text); };
  return hornbeam::nn::Backend(
      std::make_shared<onnx::ModelCompiler>(std::make_shared<onnx::Runtime>(options, api)));
}

}  // namespace onnx_test::stand_in
