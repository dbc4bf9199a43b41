#include "hornbeam/nn/onnx/engine_cache.hpp"

#include <chrono>

#include "hornbeam/nn/onnx/providers.hpp"

#include "unit/nn/onnx/models.hpp"

namespace onnx_test {
namespace {

namespace fs = std::filesystem;

/// The folder of a model's engine of 100 bytes, which was last used so many hours ago.
fs::path cached_engine(const fs::path& cache, std::uint64_t model, int hours,
                       const std::string& version = "onnxruntime 1.24.2") {
  fs::path folder = onnx::engine_folder(cache, {model, version, "GPU"}, {});
  onnx::use_engine_folder(folder);
  std::ofstream(folder / "TensorrtExecutionProvider_TRTKernel_0.engine") << std::string(100, 'x');
  fs::last_write_time(folder, fs::file_time_type::clock::now() - std::chrono::hours(hours));
  return folder;
}

}  // namespace

TEST_CASE("the least recently used engines leave TensorRT's cache, of any version") {
  const Scratch scratch;
  const fs::path cache = scratch / "cache/";
  const fs::path used_again = cached_engine(cache, 1, 4);
  const fs::path oldest = cached_engine(cache, 2, 3, "onnxruntime 1.18.0");
  const fs::path older = cached_engine(cache, 3, 2);
  const fs::path in_use = cached_engine(cache, 4, 5);
  onnx::use_engine_folder(used_again);
  const auto left_under = [&](std::uint64_t bytes) {
    onnx::trim_engine_cache(cache, bytes, {in_use});
    std::vector<fs::path> left{in_use, used_again, older, oldest};
    std::erase_if(left, [](const fs::path& folder) { return !fs::exists(folder); });
    return left;
  };
  CHECK(left_under(400) == std::vector{in_use, used_again, older, oldest});
  CHECK(left_under(399) == std::vector{in_use, used_again, older});
  CHECK(left_under(200) == std::vector{in_use, used_again});
  CHECK(left_under(0) == std::vector{in_use});
  CHECK_FALSE(fs::is_empty(in_use));
}

TEST_CASE("trimming TensorRT's cache removes nothing of anyone else's") {
  const Scratch scratch;
  const fs::path cache = scratch / "cache";
  const fs::path shared = cached_engine(cache, 1, 2);
  const fs::path gpu = shared.parent_path();
  const std::string engine = "TensorrtExecutionProvider_TRTKernel_0.engine";
  const std::vector<fs::path> others{
      shared / "mine.engine", gpu / "TensorrtExecutionProvider_cache_sm90.timing",
      gpu / "kept" / engine, cache / "mine" / "GPU" / shared.filename() / engine,
      scratch / "outside" / engine};
  for (const fs::path& file : others) {
    fs::create_directories(file.parent_path());
    std::ofstream(file) << "not to be lost";
  }
  fs::create_directory_symlink(scratch / "outside", gpu / (onnx::hex(7) + "-" + onnx::hex(7)));
  onnx::trim_engine_cache(cache, 0, {cached_engine(cache, 2, 1)});
  CHECK_FALSE(fs::exists(shared / engine));
  for (const fs::path& file : others) CHECK(fs::exists(file));
}

TEST_CASE("a new engine is kept although its folder holds someone else's file") {
  const Scratch scratch;
  const fs::path target = onnx::engine_folder(scratch / "cache", {1, "onnxruntime 1", "GPU"}, {});
  const std::string engine = "TensorrtExecutionProvider_TRTKernel_0.engine";
  fs::create_directories(target);
  std::ofstream(target / "notes.txt") << "mine";
  {
    const onnx::EngineDraft draft(target);
    std::ofstream(draft.path() / engine) << "built";
    draft.publish();
  }
  CHECK(detail::read_file(target / engine) == "built");
  CHECK(detail::read_file(target / "notes.txt") == "mine");
}

TEST_CASE("of two processes that build one engine, the first to finish keeps its files") {
  const Scratch scratch;
  const fs::path target = onnx::engine_folder(scratch / "cache", {1, "onnxruntime 1", "GPU"}, {});
  const std::string engine = "TensorrtExecutionProvider_TRTKernel_0.engine";
  {
    const onnx::EngineDraft slow(target);
    const onnx::EngineDraft fast(target);
    std::ofstream(slow.path() / engine) << "slow";
    std::ofstream(fast.path() / engine) << "fast";
    CHECK_FALSE(fs::exists(target));
    fast.publish();
    slow.publish();
  }
  CHECK(detail::read_file(target / engine) == "fast");
  CHECK(onnx::engine_folders(scratch / "cache").size() == 1);
}

}  // namespace onnx_test
