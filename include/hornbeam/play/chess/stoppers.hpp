#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>

#include "hornbeam/core/threads.hpp"
#include "hornbeam/games/chess/position.hpp"
#include "hornbeam/search/run/run.hpp"

/// Two limits of Lc0's that a search does not know by itself.
namespace hornbeam::chess {

/// Ends a search once more visits no longer change how they are shared among the root's moves.
struct KldGain {
  float minimum = 0;   ///< The Kullback-Leibler divergence that a visit must bring. Off at 0.
  int interval = 100;  ///< The visits over which that is averaged.
};

namespace detail {

/// KL(before || after) of the shares of the visits, divided by the visits in between.
inline double kld_gain_per_visit(const Report<Position>& before, const Report<Position>& after) {
  const auto total = [](const Report<Position>& report) {
    double sum = 0;
    for (const auto& move : report.moves) sum += static_cast<double>(move.visits);
    return sum;
  };
  const double earlier = total(before);
  const double later = total(after);
  double divergence = 0;
  for (const MoveReport<Position>& old : before.moves) {
    if (old.visits == 0) continue;
    const auto now = std::ranges::find(after.moves, old.move, &MoveReport<Position>::move);
    const double share = static_cast<double>(old.visits) / earlier;
    divergence += share * std::log(share * later / static_cast<double>(now->visits));
  }
  return divergence / (later - earlier);
}

/// Adds both limits to those of a run, by looking at the search after each batch.
class Stoppers {
 public:
  Stoppers(RunOptions<Position> given, const KldGain& gain, double nodes_per_second,
           std::uint64_t kept_visits)
      : given_(std::move(given)), gain_(gain), speed_(nodes_per_second), kept_(kept_visits) {}

  /// They refer to this object.
  RunOptions<Position> limits() {
    RunOptions<Position> limits = given_;
    limits.stop = end_.get_token();
    limits.progress_interval = Seconds(0);
    limits.progress = [this](const Report<Position>& report) { after_batch(report); };
    if (speed_ <= 0) return limits;
    // Only the caller's thread can be made to wait, and only between batches.
    limits.threads = 1;
    const auto batch = static_cast<std::size_t>(std::clamp(speed_ / 20, 1.0, 256.0));
    if (limits.batch == 0 || limits.batch > batch) limits.batch = batch;
    const double in_time = std::max(speed_ * limits.time.count(), 0.0);
    if (in_time < 1e18) {
      limits.visits = std::min(limits.visits, kept_ + static_cast<std::uint64_t>(in_time) + 1);
    }
    return limits;
  }

 private:
  void after_batch(const Report<Position>& report) {
    if (given_.progress && report.elapsed - last_progress_ >= given_.progress_interval) {
      given_.progress(report);
      last_progress_ = report.elapsed;
    }
    // A lone move's share cannot change, which says nothing of its value.
    if (gain_.minimum > 0 && report.moves.size() > 1) check_gain(report);
    if (speed_ > 0) hold_back(report);
  }

  void check_gain(const Report<Position>& report) {
    if (report.visits <= earlier_.visits + gain_.interval) return;
    if (earlier_.visits > 0 && kld_gain_per_visit(earlier_, report) < gain_.minimum) {
      end_.request_stop();
    }
    earlier_ = report;
  }

  void hold_back(const Report<Position>& report) {
    const Seconds due(static_cast<double>(report.visits - kept_) / speed_);
    const Seconds pause = std::min({due, given_.time, Seconds(1e6)}) - report.elapsed;
    if (pause > Seconds(0)) wait_for_stop(end_.get_token(), pause);
  }

  RunOptions<Position> given_;
  KldGain gain_;
  double speed_;
  std::uint64_t kept_;
  StopSource end_;
  StopCallback relay_{given_.stop, [this] { end_.request_stop(); }};
  Report<Position> earlier_;
  Seconds last_progress_{};
};

}  // namespace detail
}  // namespace hornbeam::chess
