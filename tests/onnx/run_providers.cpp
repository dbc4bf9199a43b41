// The GPU providers, against an ONNX Runtime whose table of functions is altered: it claims to have
// them, records what they are told, and computes on the CPU.
#include <cmath>
#include <map>

#include "hornbeam/nn/onnx.hpp"

#include "nn/harness.hpp"
#include "onnx/models.hpp"

namespace onnx_test {
namespace {

struct Recording {
  std::vector<std::string> order{};
  std::vector<onnx::ProviderOptions> tensorrt{};
  std::vector<onnx::ProviderOptions> cuda{};
  bool cuda_starts = true;
  int overflows = 0;  ///< So many of the next runs put an infinity in their first output.
  int runs = 0;
};
Recording recording;

template <auto List, class Options>
OrtStatus* record(Options* /*options*/, const char* const* keys, const char* const* values,
                  std::size_t count) noexcept {
  onnx::ProviderOptions& told = (recording.*List).emplace_back();
  for (std::size_t i = 0; i < count; ++i) told[keys[i]] = values[i];
  return nullptr;
}

OrtStatus* run_and_overflow(OrtSession* session, const OrtRunOptions* options,
                            const OrtIoBinding* binding) noexcept {
  const OrtApi& api = *OrtGetApiBase()->GetApi(ORT_API_VERSION);
  OrtStatus* status = api.RunWithBinding(session, options, binding);
  ++recording.runs;
  if (status != nullptr || recording.overflows-- <= 0) return status;
  OrtAllocator* allocator = nullptr;
  OrtValue** outputs = nullptr;
  std::size_t count = 0;
  void* data = nullptr;
  status = api.GetAllocatorWithDefaultOptions(&allocator);
  if (status == nullptr) status = api.GetBoundOutputValues(binding, allocator, &outputs, &count);
  if (status == nullptr) status = api.GetTensorMutableData(outputs[0], &data);
  if (status != nullptr) return status;
  *static_cast<float*>(data) = INFINITY;
  for (std::size_t i = 0; i < count; ++i) api.ReleaseValue(outputs[i]);
  return api.AllocatorFree(allocator, static_cast<void*>(outputs));
}

OrtApi altered_api() {
  OrtApi api = onnx::linked_api();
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
  api.UpdateTensorRTProviderOptions = record<&Recording::tensorrt>;
  api.UpdateCUDAProviderOptions = record<&Recording::cuda>;
  api.SessionOptionsAppendExecutionProvider_TensorRT_V2 = [](auto*, auto*) noexcept -> OrtStatus* {
    recording.order.emplace_back("tensorrt");
    return nullptr;
  };
  api.SessionOptionsAppendExecutionProvider_CUDA_V2 = [](auto*, auto*) noexcept -> OrtStatus* {
    recording.order.emplace_back("cuda");
    return recording.cuda_starts ? nullptr : onnx::linked_api().CreateStatus(ORT_FAIL, "no driver");
  };
  api.RunWithBinding = run_and_overflow;
  return api;
}

nn::Backend recorded_backend(const nn::OnnxOptions& options) {
  static const OrtApi api = altered_api();
  recording = {};
  return nn::Backend(
      std::make_shared<onnx::ModelCompiler>(std::make_shared<onnx::Runtime>(options, api)));
}

nn::detail::Graph small_graph(std::uint64_t seed = 1) {
  nn_test::Net net({.planes = 3, .board = {5, 5}}, seed);
  return net.done(net.linear(net.planes(), 2, {3, 3}));
}

}  // namespace

TEST_CASE("a provider that ONNX Runtime lacks is an error") {
  static OrtApi api = onnx::linked_api();
  api.GetAvailableProviders = [](char*** names, int* count) noexcept -> OrtStatus* {
    static char cpu[] = "CPUExecutionProvider";
    static char* only[] = {cpu};
    *names = only;
    *count = 1;
    return nullptr;
  };
  api.ReleaseAvailableProviders = [](char**, int) noexcept -> OrtStatus* { return nullptr; };
  CHECK_THROWS_WITH(onnx::Runtime({.provider = nn::OnnxProvider::cuda}, api),
                    mentions("has no cuda provider, only CPUExecutionProvider"));
  CHECK_THROWS_WITH(onnx::Runtime({.provider = nn::OnnxProvider::tensorrt, .cache = false}, api),
                    mentions("has no tensorrt provider"));
}

TEST_CASE("a provider that cannot start is an error") {
  const nn::Backend backend = recorded_backend({.provider = nn::OnnxProvider::cuda, .device = 2});
  recording.cuda_starts = false;
  CHECK_THROWS_WITH(backend.compile(small_graph()), mentions("cuda provider: no driver"));
  CHECK(recording.order == std::vector<std::string>{"cuda"});
  CHECK(recording.cuda.at(0) == onnx::ProviderOptions{{"device_id", "2"},
                                                      {"cudnn_conv_algo_search", "HEURISTIC"},
                                                      {"use_tf32", "0"}});
}

TEST_CASE("two networks of one shape that share a cache folder get engines of their own") {
  const Scratch folder;
  const nn::Backend backend =
      recorded_backend({.provider = nn::OnnxProvider::tensorrt, .cache_folder = folder / "cache"});
  for (const int seed : {1, 2, 1}) (void)backend.compile(small_graph(seed));
  REQUIRE(recording.tensorrt.size() == 3);
  CHECK(recording.order.at(0) == "tensorrt");
  CHECK(recording.order.at(1) == "cuda");
  const auto engines = [](int i) { return recording.tensorrt[i].at("trt_engine_cache_path"); };
  CHECK(engines(0) != engines(1));
  CHECK(engines(0) == engines(2));
  CHECK(std::filesystem::is_directory(engines(1)));
  CHECK_THAT(engines(0), mentions(OrtGetApiBase()->GetVersionString()));
  CHECK(recording.tensorrt[0].at("trt_profile_max_shapes") == "planes:256x3x5x5");
}

TEST_CASE("a run of many networks leaves a bounded cache") {
  const Scratch folder;
  const nn::Backend backend = recorded_backend(
      {.provider = nn::OnnxProvider::tensorrt, .cache_folder = folder / "cache", .cache_bytes = 9});
  const auto load = [&](std::uint64_t seed) {
    (void)backend.compile(small_graph(seed));
    return std::filesystem::path(recording.tensorrt.back().at("trt_engine_cache_path"));
  };
  const auto large = load(0);
  std::ofstream(large / "TensorrtExecutionProvider_TRTKernel_0.engine") << "ten bytes.";
  CHECK_FALSE(std::filesystem::is_empty(load(0)));
  CHECK(std::filesystem::exists(load(1)));
  CHECK_FALSE(std::filesystem::exists(large));
  for (std::size_t seed = 2; seed < onnx::most_engine_folders + 5; ++seed) load(seed);
  CHECK(onnx::engine_folders(folder / "cache").size() == onnx::most_engine_folders);
}

TEST_CASE("a cache folder that cannot be made is named") {
  const Scratch folder;
  const nn::Backend backend = recorded_backend(
      {.provider = nn::OnnxProvider::tensorrt, .cache_folder = folder.write("a file", "")});
  CHECK_THROWS_WITH(backend.compile(small_graph()),
                    mentions("a file") && mentions("cannot be made"));
}

TEST_CASE("a batch that overflows in half precision is redone in single, with one warning") {
  int warnings = 0;
  const auto program = recorded_backend({.provider = nn::OnnxProvider::tensorrt,
                                         .precision = hornbeam::nn::Precision::fp16,
                                         .cache = false,
                                         .on_warning = [&](const std::string&) { ++warnings; }})
                           .compile(small_graph());
  CHECK(recording.tensorrt.at(0).at("trt_fp16_enable") == "1");
  CHECK(recording.tensorrt.at(1).at("trt_fp16_enable") == "0");
  const auto session = program->make_session(1);
  nn_test::fill_row(*session, 0, {5, 5}, 1);
  session->run(1);
  const auto expected = nn_test::output_of(*session, 0, 0);
  CHECK(warnings == 0);
  for (int repeat = 0; repeat < 2; ++repeat) {
    recording.overflows = 1;
    session->run(1);
    CHECK(nn_test::output_of(*session, 0, 0) == expected);
  }
  CHECK(recording.runs == 5);
  CHECK(warnings == 1);
}

}  // namespace onnx_test
