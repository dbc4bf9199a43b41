#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>

#include "hornbeam/core/batch.hpp"
#include "hornbeam/core/stop.hpp"
#include "hornbeam/search/options.hpp"
#include "hornbeam/search/report.hpp"

namespace hornbeam {

/// The limits of one `Search::run`. It ends at the first that is reached, but
/// never before the root has been evaluated.
template <class G>
struct RunOptions {
  std::uint64_t visits = no_limit;  ///< Of the root, counting those kept from earlier runs.
  Seconds time{std::numeric_limits<double>::infinity()};
  /// All computing threads, the caller's included. Those that `batch_growth` leaves without a leaf
  /// work on the others' evaluations, if these are of a large network on the CPU.
  int threads = 1;
  std::size_t batch =
      0;  ///< The most leaves that a thread evaluates at once; 0 asks the evaluator.
  StopToken stop{};
  /// If positive, a root move is given up once it trails the most visited by more than the playouts
  /// that remain, divided by this; the run ends when one move is left. Lc0 uses 1.33.
  float smart_pruning = 0;
  std::function<void(const Report<G>&)> progress{};  ///< Called on the caller's thread.
  Seconds progress_interval{0.1};
  /// The same result at any number of threads, and however often the search is stopped and resumed.
  /// One thread selects and all evaluate; `batch` is then the sum for all. The last batch is never
  /// cut short, so `visits` may be passed, except in Gumbel search. No smart pruning.
  bool repeatable = false;
  /// Whether smart pruning ends the run at once when all moves but one are excluded or proven to
  /// lose. Turn it off where that move's value is wanted.
  bool stop_when_forced = true;
};

namespace detail {

template <class G>
void check_options(const RunOptions<G>& options) {
  require(options.threads >= 1, "threads", "at least 1", options.threads);
  require(!std::isnan(options.time.count()), "time", "a number", options.time.count());
}

}  // namespace detail
}  // namespace hornbeam
