#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <limits>
#include <memory>
#include <stop_token>
#include <thread>
#include <vector>

#include "hornbeam/core/batch.hpp"
#include "hornbeam/core/feeder.hpp"
#include "hornbeam/search/options.hpp"
#include "hornbeam/search/report.hpp"
#include "hornbeam/search/search_core.hpp"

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
  std::stop_token stop{};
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

/// The driver behind `Search::run`: its threads, its limits and its progress reports.
template <class G, class Rule, class Priors>
class Run {
 public:
  using Search = hornbeam::Search<G, Rule, Priors>;

  using Core = SearchCore<G, Rule, Priors>;

  Run(Search& search, Core& shared, const AnyEvaluator<G>& evaluator, const RunOptions<G>& options)
      : search_(search), shared_(shared), evaluator_(evaluator), options_(options) {}

  Report<G> operator()() {
    shared_.planned_visits = options_.visits;
    guarded([this] {
      const auto feeder = make_feeder();
      evaluate_root(*feeder);
      while (!limit_reached()) shared_.tree.full() ? recycle() : search_until_full(*feeder);
    });
    await_batches();
    shared_.planned_visits = 0;
    shared_.least_root_visits.store(0, relaxed);
    if (error_) std::rethrow_exception(error_);
    Report<G> report = snapshot();
    report.stop_reason = reason_;
    return report;
  }

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] Seconds elapsed() const { return Clock::now() - start_; }
  [[nodiscard]] std::uint64_t visits() const { return shared_.tree.root().counts().visits(); }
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
    const double all = std::min<double>(std::floor(shared_.most_in_flight()), max_visits);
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
    while (!limit_reached() && !shared_.tree.full()) {
      feed(feeder, next_limits());
      between_batches();
    }
  }

  /// Under a limit on time, no more is begun than the speed so far can finish, nor more than has
  /// been done, so that a slow evaluator is found out while its batches are small.
  [[nodiscard]] GatherOptions next_limits() const {
    if (options_.repeatable && !shared_.options.gumbel) return {};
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
    std::vector<std::jthread> helpers;
    guarded([&] {
      for (int i = 1; i < searchers(); ++i) helpers.emplace_back([this] { help(); });
      work(feeder, [this] { lead(); });
    });
  }

  /// The one place where threads wait for each other: nobody may be in a subtree that is cut.
  void recycle() {
    await_batches();
    const auto interrupted = [this] {
      report_progress();
      return limit_reached();
    };
    if (!shared_.recycle(interrupted, /*thorough=*/options_.repeatable)) stop(StopReason::memory);
  }

  bool limit_reached() {
    if (shared_.game_over) stop(StopReason::game_over);
    if (visits() >= std::min(options_.visits, max_visits)) stop(StopReason::visits);
    if (shared_.tree.full() && !shared_.options.recycle) stop(StopReason::memory);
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
  void lead() {
    if (stopped()) return;
    if (options_.smart_pruning > 0 && !options_.repeatable && !shared_.options.gumbel) prune();
    report_progress();
  }

  void report_progress() {
    if (options_.progress && elapsed() - last_progress_ >= options_.progress_interval) {
      options_.progress(snapshot());
      last_progress_ = elapsed();
    }
  }

  void prune() {
    if (options_.visits == no_limit && std::isinf(options_.time.count())) return;
    auto& tree = shared_.tree;
    const Index link = tree.root().link.load(acquire);
    const auto moves =
        survey_.survey(shared_, tree.root(), tree.body(link), {.drops_losses = true}).children;
    std::uint32_t best = 0;
    std::uint32_t second = 0;
    for (const ChildStats& move : moves) {
      second = std::max(second, std::min(best, move.visits));
      best = std::max(best, move.visits);
    }
    const double least = best - playouts_left() / options_.smart_pruning;
    const Frontier frontier = tree.body(link).frontier();
    const bool forced = frontier.moves == 1 || (frontier.exhausted() && moves.size() == 1);
    const bool has_no_rival = forced ? options_.stop_when_forced : second < least;
    if (has_no_rival || is_won(tree.body(link))) stop(StopReason::decided);
    shared_.least_root_visits.store(static_cast<std::uint32_t>(std::max(least, 0.0)), relaxed);
  }

  /// The quickest win is worth some of the playouts that are left, but not all.
  [[nodiscard]] bool is_won(const Body& root) {
    if (!shared_.proves()) return false;
    const int player = shared_.tree.root().counts().player();
    const Bounds bounds = Prover<typename Core::State>(shared_).judge(player, root, true).bounds;
    if (!bounds.wins()) return false;
    won_at_ = std::min(won_at_, visits());
    const double grace = std::min(playouts_left() / 4, 4000.0);
    return bounds.closed() || shared_.options.proofs != Proofs::shortest ||
           static_cast<double>(visits() - won_at_) > grace;
  }

  [[nodiscard]] double playouts_left() const {
    const auto by_visits =
        static_cast<double>(options_.visits - std::min(visits(), options_.visits));
    // The first batches are small and slow, so the speed is not trusted at once.
    if (elapsed() < std::min(options_.time / 4, Seconds(0.2))) return by_visits;
    return std::min(playouts_in_time(), by_visits);
  }

  Search& search_;
  Core& shared_;
  const AnyEvaluator<G>& evaluator_;
  const RunOptions<G>& options_;
  const Clock::time_point start_ = Clock::now();
  const std::uint64_t kept_visits_ = visits();
  std::uint64_t won_at_ = no_limit;  ///< The root's visits when it was first proven won.
  Team team_{static_cast<std::size_t>(searchers())};
  Seconds last_progress_{};
  Survey<typename Core::State> survey_;
  std::atomic<StopReason> reason_{StopReason::none};
  std::atomic<bool> failed_{false};
  std::exception_ptr error_;
};

}  // namespace detail
}  // namespace hornbeam
