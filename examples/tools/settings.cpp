#include "tools/settings.hpp"

#include <algorithm>
#include <random>

#include "tools/backend_cuda.hpp"

namespace hornbeam::tools {

int Settings::thread_count() const {
  if (threads > 0) return threads;
  // More threads than it takes to feed a GPU only cost strength.
  const int for_gpus = 2 * std::max(static_cast<int>(devices.size()), 1);
  return on_gpu() ? std::min(for_gpus, usable_cores()) : usable_cores();
}

void Settings::draw_seed() {
  if (!seed_is_given && !methods.repeatable) seed = std::random_device()();
}

std::vector<Flag> common_flags(Settings& settings) {
  std::vector<Flag> flags{
      text_flag("net", "FILE|uniform", "The network", settings.net),
      switch_flag("encode", "With --net uniform: also encode each position for a network",
                  settings.encode),
      choice_flag("backend", "Where the network runs (default: cpu)", settings.backend,
                  backend_names()),
      choice_flag("precision", "Of the network's arithmetic (default: the back end's)",
                  settings.precision, precision_names()),
      integer_flag("threads", "N", "All computing threads (default 0: one for each core)",
                   settings.threads, 0, most_threads),
      integer_flag("batch", "N", "Positions evaluated at once (default 0: the back end's choice)",
                   settings.batch, 0, largest_batch),
      integer_flag("visits", "N", "The most visits for each search", settings.visits, 0, INT64_MAX),
      {"seed", "N", "For all random choices (default: 0, but UCI and GTP draw one)",
       [&settings](std::string_view text) {
         settings.seed = parse_integer(text, 0, INT64_MAX);
         settings.seed_is_given = true;
       }},
      integer_flag("memory", "MB", "The tree's budget (default: 2048)", settings.memory_mb, 1,
                   most_memory_mb),
      integer_flag("cache", "MB", "For network results; 0 for none (default: 256)",
                   settings.cache_mb, 0, most_cache_mb),
      {"devices", "N,N,...", "The GPUs (default: 0)",
       [&settings](std::string_view text) { settings.devices = parse_devices(text); }},
      choice_flag("provider", "ONNX Runtime's, for --backend onnx (default: cpu)",
                  settings.provider, provider_names()),
      text_flag("tensorrt-cache", "FOLDER|none", "For engines (default: in the user's cache)",
                settings.tensorrt_cache),
      switch_flag("force", "Replace a file of another kind, or with other games", settings.force),
  };
  for (Flag& flag : method_flags(settings.methods)) flags.push_back(std::move(flag));
  return flags;
}

}  // namespace hornbeam::tools
