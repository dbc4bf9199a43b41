#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <vector>

#include "hornbeam/core/batch.hpp"
#include "hornbeam/core/feeder.hpp"
#include "hornbeam/core/threads.hpp"
#include "hornbeam/search/run/search_core.hpp"
#include "hornbeam/search/run_options.hpp"

namespace hornbeam::detail {

/// The driver behind `Search::run`: its threads, its limits and its progress reports.
template <class G, class Rule, class Storage>
class Run {
 public:
  using Search = hornbeam::Search<G, Rule, Storage>;

  using Core = SearchCore<G, Rule, Storage>;

  Run(Search& search, Core& core, const AnyEvaluator<G>& evaluator, const RunOptions<G>& options)
      : search_(search), core_(core), evaluator_(evaluator), options_(options) {}

  Report<G> operator()() {
    core_.planned_visits = options_.visits;
    guarded([this] {
      const auto feeder = make_feeder();
      evaluate_root(*feeder);
      while (!limit_reached()) core_.tree.full() ? recycle() : search_until_full(*feeder);
    });
    await_batches();
    core_.planned_visits = 0;
    if (error_) std::rethrow_exception(error_);
    Report<G> report = snapshot();
    report.stop_reason = reason_;
    return report;
  }

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] Seconds elapsed() const { return Clock::now() - start_; }
  [[nodiscard]] std::uint64_t visits() const { return core_.tree.root().counts().visits(); }
  [[nodiscard]] bool pooled() const { return EvaluatorAccess::dispatcher(evaluator_) != nullptr; }
  [[nodiscard]] bool stopped() const { return reason_.load(relaxed) != StopReason::none; }

  /// The first reason stands. Relaxed: joining the threads orders everything else.
  void stop(StopReason reason) {
    StopReason none = StopReason::none;
    reason_.compare_exchange_strong(none, reason, relaxed);
  }

  [[nodiscard]] Report<G> snapshot() const {
    Report<G> report = search_.report();
    report.elapsed = elapsed();
    return report;
  }

  template <class Work>
  void guarded(Work task) {
    try {
      task();
    } catch (...) {
      if (!failed_.exchange(true, relaxed)) error_ = std::current_exception();
      stop(StopReason::requested);
    }
  }

  [[nodiscard]] std::unique_ptr<Feeder<G>> make_feeder() {
    return detail::make_feeder(evaluator_, options_.batch, searchers() > 1 ? &team_ : nullptr);
  }

  [[nodiscard]] int searchers() const { return options_.repeatable ? 1 : options_.threads; }

  /// While the tree is small, one thread could take all that may be in flight, and idle the others.
  [[nodiscard]] std::size_t share_of_leaves() const {
    const double all = std::floor(core_.most_in_flight());
    return static_cast<std::size_t>(std::ceil(all / searchers()));
  }

  Gathered feed(Feeder<G>& feeder, GatherOptions limits) {
    limits.patient = pooled() || searchers() > 1;
    if (!pooled() && searchers() > 1) limits.leaves = std::min(limits.leaves, share_of_leaves());
    const Gathered gathered =
        feeder.feed([this, &limits](Batch<G>& batch) { return search_.gather(batch, limits); });
    if (gathered == Gathered::blocked) feeder.wait();
    return gathered;
  }

  /// The other threads have nothing to search yet, but may share a large network's work.
  void evaluate_root(Feeder<G>& feeder) {
    const std::size_t sharers =
        visits() == 0 ? std::min<std::size_t>(searchers(), evaluator_.threads_per_batch()) : 1;
    const auto helpers = team_.start_helpers(sharers);
    while (feed(feeder, {.visits = 1}) != Gathered::done) {
    }
  }

  void help() {
    guarded([&] { work(*make_feeder(), [] {}); });
  }

  template <class Between>
  void work(Feeder<G>& feeder, Between between_batches) {
    while (!limit_reached() && !core_.tree.full()) {
      feed(feeder, next_limits());
      between_batches();
    }
  }

  /// Under a limit on time, no more is begun than the speed so far can finish, nor more than has
  /// been done, so that a slow evaluator is found out while its batches are small.
  [[nodiscard]] GatherOptions next_limits() const {
    if (options_.repeatable && !core_.options.gumbel) return {};
    if (options_.repeatable || std::isinf(options_.time.count()))
      return {.visits = options_.visits};
    const std::uint64_t now = visits();
    const auto done = static_cast<double>(now - kept_visits_);
    const auto affordable = static_cast<std::uint64_t>(std::min(done, playouts_in_time()));
    if (pooled()) return {.visits = std::min(options_.visits, now + affordable + 1)};
    return {.visits = options_.visits,
            .leaves = static_cast<std::size_t>(affordable / options_.threads + 1)};
  }

  /// For the batches that are still on a device.
  void await_batches() {
    while (!search_.idle()) {
      guarded([this] {
        for (const auto feeder = make_feeder(); !search_.idle();) feeder->wait();
      });
    }
  }

  void search_until_full(Feeder<G>& feeder) {
    std::vector<JoiningThread> helpers;
    guarded([&] {
      for (int i = 1; i < searchers(); ++i) helpers.emplace_back([this] { help(); });
      work(feeder, [this] { supervise(); });
    });
  }

  /// The one place where threads wait for each other: nobody may be in a subtree that is cut.
  void recycle() {
    await_batches();
    const auto interrupted = [this] {
      report_progress();
      return limit_reached();
    };
    if (!core_.recycle(interrupted, /*thorough=*/options_.repeatable)) stop(StopReason::memory);
  }

  bool limit_reached() {
    if (core_.game_over) stop(StopReason::game_over);
    if (visits() >= std::min(options_.visits, max_visits)) stop(StopReason::visits);
    if (core_.tree.full() && !core_.options.recycle) stop(StopReason::memory);
    if (options_.stop.stop_requested()) stop(StopReason::requested);
    if (playouts_in_time() < 1) stop(StopReason::time);
    return stopped();
  }

  /// At the speed so far.
  [[nodiscard]] double playouts_in_time() const {
    const Seconds now = std::max(elapsed(), Seconds(1e-9));
    const auto done = static_cast<double>(visits() - kept_visits_);
    if (done == 0 && now < options_.time) return 1;
    return now < options_.time ? done * ((options_.time - now) / now) : 0;
  }

  /// The caller's extra duties.
  void supervise() {
    if (stopped()) return;
    if (prunes() && pruning_.is_decided(playouts_left())) stop(StopReason::decided);
    report_progress();
  }

  void report_progress() {
    if (options_.progress && elapsed() - last_progress_ >= options_.progress_interval) {
      options_.progress(snapshot());
      last_progress_ = elapsed();
    }
  }

  /// Only where the visits choose the move.
  [[nodiscard]] bool prunes() const {
    if (Core::rule_chooses_move() || Core::rule_has_policy()) return false;
    if (is_chance_event(core_.position)) return false;
    const bool limited = options_.visits != no_limit || !std::isinf(options_.time.count());
    return options_.smart_pruning > 0 && limited && !options_.repeatable && !core_.options.gumbel;
  }

  [[nodiscard]] double playouts_left() const {
    const auto by_visits =
        static_cast<double>(options_.visits - std::min(visits(), options_.visits));
    // The first batches are small and slow, so the speed is not trusted at once.
    if (elapsed() < std::min(options_.time / 4, Seconds(0.2))) return by_visits;
    return std::min(playouts_in_time(), by_visits);
  }

  Search& search_;
  Core& core_;
  const AnyEvaluator<G>& evaluator_;
  const RunOptions<G>& options_;
  const Clock::time_point start_ = Clock::now();
  const std::uint64_t kept_visits_ = visits();
  Team team_{static_cast<std::size_t>(searchers())};
  Seconds last_progress_{};
  PruningJudge<typename Core::State> pruning_{core_, options_.smart_pruning,
                                              options_.stop_when_forced};
  std::atomic<StopReason> reason_{StopReason::none};
  std::atomic<bool> failed_{false};
  std::exception_ptr error_;
};

}  // namespace hornbeam::detail
