#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "hornbeam/core/seconds.hpp"

#include "engines/common/settings.hpp"

namespace hornbeam::tools {

struct Trial {
  Settings settings{};
  double speed = 0;  ///< Visits a second: the best of its rounds, since noise only slows a run.
};

struct Tuning {
  Trial best{};
  Trial defaults{};
  std::vector<Trial> trials{};
};

struct TuningTask {
  Settings settings{};  ///< With the default batch, and the most threads to try, filled in.
  Seconds time{};       ///< For all trials together.
  /// Of one result in the cache. 0 if the evaluator takes no cache.
  std::size_t entry_bytes = 0;
  /// Searches for about so long and returns the speed.
  std::function<double(const Settings&, Seconds)> measure{};
};

/// Finds the threads, then the batch, then which of the given devices help, then the cache.
Tuning find_settings(const TuningTask& task);

}  // namespace hornbeam::tools
