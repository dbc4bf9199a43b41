#include <set>

#include "hornbeam/nn/onnx/gpu.hpp"
#include "hornbeam/nn/onnx/padding.hpp"
#include "hornbeam/nn/onnx/providers.hpp"

#include "unit/nn/onnx/models.hpp"

namespace onnx_test {
namespace {

struct Request {
  nn::OnnxOptions options{.provider = nn::OnnxProvider::tensorrt, .cache_folder = "cache"};
  onnx::Ports ports{.inputs = {{"planes", {batch_dim, 22, onnx::height_dim, onnx::width_dim}},
                               {"globals", {batch_dim, 19}}},
                    .board = {19, 13}};
  onnx::CacheKey key{0xABC, "onnxruntime 1.24.2", "NVIDIA H100/80GB"};
  std::size_t engine = 0;

  [[nodiscard]] onnx::ProviderOptions build() const {
    const auto chosen = onnx::tensorrt_options(onnx::completed(options), ports,
                                               onnx::board_ranges(ports).at(engine));
    return onnx::with_caches(chosen, onnx::engine_folder(options.cache_folder, key, chosen));
  }
};

}  // namespace

TEST_CASE("TensorRT's profiles cover every batch and board") {
  Request request;
  request.options.device = 3;
  const auto chosen = request.build();
  CHECK(chosen.at("trt_profile_min_shapes") == "planes:1x22x13x19,globals:1x19");
  CHECK(chosen.at("trt_profile_opt_shapes") == "planes:128x22x13x19,globals:128x19");
  CHECK(chosen.at("trt_profile_max_shapes") == "planes:256x22x13x19,globals:256x19");
  CHECK(chosen.at("device_id") == "3");
  request.engine = 1;
  CHECK(request.build().at("trt_profile_min_shapes") == "planes:1x22x1x1,globals:1x19");
  CHECK(request.build().at("trt_profile_opt_shapes") == "planes:128x22x6x9,globals:128x19");
  CHECK(request.build().at("trt_profile_max_shapes") == chosen.at("trt_profile_max_shapes"));
  request.engine = 0;
  request.ports.inputs = {{"/input/planes", {batch_dim, 112, 8, 8}}};
  CHECK(onnx::board_ranges(request.ports).size() == 1);
  request.options.max_batch = 64;
  CHECK(request.build().at("trt_profile_min_shapes") == "/input/planes:1x112x8x8");
  CHECK(request.build().at("trt_profile_opt_shapes") == "/input/planes:64x112x8x8");
}

TEST_CASE("TensorRT's timings lie one folder above its engines") {
  const auto chosen = Request{}.build();
  CHECK(chosen.at("trt_engine_cache_enable") == "1");
  CHECK(chosen.at("trt_timing_cache_enable") == "1");
  const std::filesystem::path engines = chosen.at("trt_engine_cache_path");
  CHECK(engines.parent_path() == "cache/onnxruntime-1.24.2/NVIDIA-H100-80GB");
  CHECK(engines.parent_path() == chosen.at("trt_timing_cache_path"));
  CHECK_THAT(engines.filename().string(), mentions("0000000000000abc-"));
}

TEST_CASE("whatever changes an engine changes its folder, and nothing else does") {
  std::vector<Request> requests(8);
  requests[1].key.model += 1;
  requests[2].key.runtime = "onnxruntime 1.25.0";
  requests[3].key.device = "NVIDIA A100";
  requests[4].engine = 1;
  requests[5].options.max_batch = 512;
  requests[6].options.batch = 32;
  requests[7].ports.board = {9, 9};
  std::set<std::string> folders;
  for (const Request& request : requests) folders.insert(request.build()["trt_engine_cache_path"]);
  CHECK(folders.size() == requests.size());

  Request twin;  // A second GPU of the same kind.
  twin.options.device = 1;
  twin.options.threads = 4;
  CHECK(twin.build()["trt_engine_cache_path"] == Request{}.build()["trt_engine_cache_path"]);
}

TEST_CASE("the hash of a model follows every byte") {
  std::string bytes(37, '\0');
  std::set<std::uint64_t> hashes{onnx::hash_bytes(bytes), onnx::hash_bytes(bytes + '\0')};
  for (char& byte : bytes) {
    byte = 1;
    hashes.insert(onnx::hash_bytes(bytes));
  }
  CHECK(hashes.size() == bytes.size() + 2);
}

TEST_CASE("ONNX options out of range are refused") {
  CHECK_THROWS_WITH(onnx::completed({.threads = 0}), mentions("threads, not 0"));
  CHECK_THROWS_WITH(onnx::completed({.device = -1}), mentions("no device -1"));
  CHECK_THROWS_WITH(onnx::completed({.max_batch = 0}), mentions("max_batch"));
  CHECK_THROWS_WITH(onnx::completed({.precision = hornbeam::nn::Precision::fp16}),
                    mentions("cuda and tensorrt providers only"));
}

TEST_CASE("padded runs stay within their room, and waste at most half") {
  int overruns = 0;
  int wasteful = 0;
  for (std::size_t batch = 1; batch <= 130; ++batch) {
    const onnx::Padding padding(batch);
    std::size_t most = 0;
    for (std::size_t rows = 1; rows <= 3 * batch; ++rows) {
      std::size_t done = 0;
      while (done < rows) done += padding.next_size(rows - done);
      most = std::max(most, done);
      overruns += most > padding.room_for(rows);
      wasteful += done > std::max(2 * rows, padding.sizes()[0]);
    }
  }
  CHECK(overruns == 0);
  CHECK(wasteful == 0);
}

#ifdef HORNBEAM_FAKE_DRIVER
TEST_CASE("the GPU and TensorRT are asked for their names") {
  CHECK(onnx::gpu_name(1, HORNBEAM_FAKE_DRIVER) == "Fake GPU 11");
  CHECK(onnx::gpu_name(2, HORNBEAM_FAKE_DRIVER) == "device 2");
  CHECK(onnx::gpu_name(0, HORNBEAM_FAKE_DRIVER ".missing") == "device 0");
  CHECK(onnx::tensorrt_version(HORNBEAM_FAKE_DRIVER) == "100900");
  CHECK(onnx::tensorrt_version(HORNBEAM_FAKE_DRIVER ".missing") == "unknown");
}
#endif

}  // namespace onnx_test
