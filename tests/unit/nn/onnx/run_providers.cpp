// The GPU providers, against the stand-in.
#include <thread>

#include "unit/nn/onnx/comparison.hpp"
#include "unit/nn/onnx/models.hpp"
#include "unit/nn/onnx/stand_in.hpp"

namespace onnx_test {
namespace {

using stand_in::state;
constexpr auto cuda = nn::OnnxProvider::cuda;
constexpr auto tensorrt = nn::OnnxProvider::tensorrt;

Graph small_graph(std::uint64_t seed = 1, bool fixed_board = true) {
  nn_test::Net net({.planes = 3, .board = {5, 5}, .fixed_board = fixed_board}, seed);
  return net.done(net.activate(net.linear(net.planes(), 2, {3, 3}), nn_test::Activation::tanh));
}

/// How often the CUDA provider would have asked cuDNN for new plans.
std::size_t plans() {
  std::size_t count = 0;
  for (const auto& session : state.sessions) count += session.shapes.size();
  return count;
}

std::filesystem::path newest_engine(const std::filesystem::path& cache) {
  return onnx::engine_folders(cache).at(0).files.at(0);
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
  const nn::Backend backend = stand_in::backend({.provider = cuda, .device = 2});
  state.cuda_starts = false;
  CHECK_THROWS_WITH(backend.compile(small_graph()), mentions("cuda provider: no driver"));
  CHECK(state.next.providers == std::vector<std::string>{"cuda"});
  CHECK(state.next.cuda == onnx::ProviderOptions{{"device_id", "2"},
                                                 {"cudnn_conv_algo_search", "HEURISTIC"},
                                                 {"use_tf32", "0"}});
}

TEST_CASE("on the CUDA provider, batches of changing size and board need no new plans") {
  const Graph graph = small_graph(1, false);
  const auto session =
      stand_in::backend({.provider = cuda, .batch = 32}).compile(graph)->make_session(70);
  CHECK(plans() == 3);
  for (const std::size_t rows : {1, 32, 3, 17, 70, 9, 2, 16, 33}) {
    CHECK(batch_error(*session, graph, std::vector<Board>(rows, {5, 5})) < 1e-5);
  }
  CHECK(plans() == 3);
  for (int repeat = 0; repeat < 3; ++repeat) {
    CHECK(batch_error(*session, graph, {{3, 3}, {5, 5}, {4, 2}, {3, 3}}) < 1e-5);
  }
  CHECK(plans() == 5);
  for (int width = 1; width <= 5; ++width) CHECK(batch_error(*session, graph, {{width, 1}}) < 1e-5);
  CHECK(state.sessions.size() == 5);
}

TEST_CASE("a game on a small board takes over the sessions that were opened at load") {
  CHECK(error_on(stand_in::backend({.provider = cuda}), small_graph(1, false), {{3, 3}}) < 1e-5);
  CHECK(state.sessions.size() == 3);
}

TEST_CASE("a model without convolutions has one session, and no padding") {
  nn_test::Net net({.globals = 4, .board = {1, 1}});
  const Graph graph = net.done(net.linear(net.globals(), 2));
  CHECK(error_on(stand_in::backend({.provider = cuda}), graph, std::vector<Board>(3, {1, 1})) <
        1e-5);
  REQUIRE(state.sessions.size() == 1);
  CHECK(state.sessions[0].shapes.back() == Dims{3, 4});
}

TEST_CASE("threads share the CUDA provider's sessions while more are opened") {
  const Graph graph = small_graph(1, false);
  const auto program = stand_in::backend({.provider = cuda, .batch = 8}).compile(graph);
  const auto work = [&](int height, double& worst) {
    const auto session = program->make_session(8);
    for (int i = 0; i < 16; ++i) {
      const std::vector<Board> boards(1 + i % 8, {1 + i % 3, height});
      worst = std::max(worst, batch_error(*session, graph, boards));
    }
  };
  std::array<double, 2> worst{};
  std::thread other([&] { work(4, worst[1]); });
  work(5, worst[0]);
  other.join();
  CHECK(std::max(worst[0], worst[1]) < 1e-5);
  CHECK(state.sessions.size() <= 3 * onnx::PaddedSessions::most_boards);
}

TEST_CASE("a batch lies in pinned memory, and never waits for the whole GPU") {
  const nn::Backend backend =
      stand_in::backend({.provider = GENERATE(cuda, tensorrt), .device = 2});
  state.pinned_device = GENERATE(0, 2, -1);
  const auto session = backend.compile(small_graph())->make_session(3);
  state.pageable_tensors = 0;
  CHECK(batch_error(*session, small_graph(), std::vector<Board>(3, {5, 5})) < 1e-5);
  CHECK(state.pageable_tensors == (state.pinned_device < 0 ? 2 : 0));
  CHECK(state.device_waits == 0);
}

TEST_CASE("buffers that are overwritten give their pinned memory back before their model goes") {
  const OrtApi api = stand_in::altered_api();
  const auto runtime = std::make_shared<onnx::Runtime>(nn::OnnxOptions{.provider = cuda}, api);
  const nn::detail::OnnxModel model = onnx::export_graph(small_graph());
  const auto fresh = [&] {
    return onnx::Buffers(std::make_shared<onnx::Model>(runtime, model.bytes, onnx::ports_of(model)),
                         1);
  };
  state = {};
  onnx::Buffers buffers = fresh();
  const std::size_t each = state.pinned.size();
  buffers = fresh();
  CHECK(each > 0);
  CHECK(state.orphans == each);  // Those of the new model.
}

TEST_CASE("the largest board has a TensorRT engine to itself, and none is built in play") {
  const Graph graph = small_graph(1, false);
  const auto session = stand_in::backend({.provider = tensorrt}).compile(graph)->make_session(3);
  CHECK(state.builds == 2);
  for (const auto& option : state.sessions.at(0).tensorrt)
    CHECK_THAT(option.first, !mentions("cache"));
  CHECK(batch_error(*session, graph, {{5, 5}, {5, 4}, {5, 4}}) < 1e-5);
  REQUIRE(state.sessions.size() == 2);
  CHECK(state.sessions[0].providers == std::vector<std::string>{"tensorrt", "cuda"});
  CHECK(state.sessions[0].tensorrt.at("trt_profile_min_shapes") == "planes:1x3x5x5");
  CHECK(state.sessions[0].shapes.back() == Dims{1, 3, 5, 5});
  CHECK(state.sessions[1].shapes.back() == Dims{2, 3, 4, 5});
}

TEST_CASE("a model with a layer that TensorRT lacks runs on CUDA, and says so") {
  const Scratch folder;
  const nn::Backend backend = stand_in::backend(
      {.provider = tensorrt, .precision = nn::Precision::fp16, .cache_folder = folder / "cache"});
  state.tensorrt_lacks = "Tanh";
  const auto program = backend.compile(small_graph());
  CHECK(backend.name(*program) == "onnx (cuda, fp16)");
  REQUIRE(state.warnings.size() == 1);
  CHECK_THAT(state.warnings[0], mentions("TensorRT lacks the layers that give Tanh_"));
  CHECK(batch_error(*program->make_session(1), small_graph(), {{5, 5}}) < 1e-2);
  CHECK(onnx::engine_folders(folder / "cache").empty());
}

TEST_CASE("two networks of one shape that share a cache folder get engines of their own") {
  const Scratch folder;
  const auto backend = stand_in::backend({.provider = tensorrt, .cache_folder = folder / "cache"});
  for (const int seed : {1, 2, 1}) (void)backend.compile(small_graph(seed));
  CHECK(state.builds == 2);
  CHECK(onnx::engine_folders(folder / "cache").size() == 2);
  CHECK_THAT(newest_engine(folder / "cache").string(), mentions(onnx::Runtime::version()));
}

TEST_CASE("a cached engine or timings that cannot be read are made again") {
  const Scratch folder;
  const auto backend = stand_in::backend({.provider = tensorrt, .cache_folder = folder / "cache"});
  (void)backend.compile(small_graph());
  const auto engine = newest_engine(folder / "cache");
  const bool timings = GENERATE(false, true);
  std::filesystem::resize_file(
      timings ? engine.parent_path().parent_path() / stand_in::timing_file : engine, 3);
  for (int start = 0; start < 2; ++start) (void)backend.compile(small_graph(timings ? 2 : 1));
  CHECK(state.builds == 2);
  REQUIRE(state.warnings.size() == 1);
  CHECK_THAT(state.warnings[0], mentions(timings ? stand_in::timing_file : stand_in::engine_file));
}

TEST_CASE("a build that stops halfway leaves nothing for the next start to find") {
  const Scratch folder;
  const auto backend = stand_in::backend({.provider = tensorrt, .cache_folder = folder / "cache"});
  state.build_fails = true;
  CHECK_THROWS_WITH(backend.compile(small_graph()), mentions("tensorrt provider: interrupted"));
  CHECK(state.builds == 1);
  CHECK(onnx::engine_folders(folder / "cache").empty());
}

TEST_CASE("a run of many networks leaves a bounded cache, with both engines of the last") {
  const Scratch folder;
  const nn::Backend backend =
      stand_in::backend({.provider = tensorrt, .cache_folder = folder / "cache", .cache_bytes = 9});
  for (const int seed : {1, 2, 3, 3}) (void)backend.compile(small_graph(seed, false));
  CHECK(state.builds == 6);
  CHECK(onnx::engine_folders(folder / "cache").size() == 2);

  const auto roomy = stand_in::backend({.provider = tensorrt, .cache_folder = folder / "cache"});
  for (std::size_t seed = 0; seed < onnx::most_engine_folders; ++seed) {
    (void)roomy.compile(small_graph(seed));
  }
  CHECK(onnx::engine_folders(folder / "cache").size() == onnx::most_engine_folders);
}

TEST_CASE("a cache folder that cannot be made is named") {
  const Scratch folder;
  const nn::Backend backend =
      stand_in::backend({.provider = tensorrt, .cache_folder = folder.write("a file", "")});
  CHECK_THROWS_WITH(backend.compile(small_graph()),
                    mentions("a file") && mentions("cannot be made"));
}

}  // namespace onnx_test
