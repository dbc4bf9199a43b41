#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <utility>

#include "hornbeam/core/batch.hpp"
#include "hornbeam/search/playout/back_up.hpp"
#include "hornbeam/search/playout/expand.hpp"
#include "hornbeam/search/playout/select.hpp"
#include "hornbeam/search/run/pool.hpp"

// The loop of the search. Read on in paths.hpp, select.hpp, distribute.hpp, expand.hpp and
// back_up.hpp. `S` is the state that all threads share. Optional methods plug in at the calls
// `methods_.call(hook::...)`, which return whether one has taken over. With all of them off, these
// calls do nothing and return false, and what is left is plain MCTS.
//
// A Node is an evaluated position, with a prior for each legal move. An Edge is a move that has
// been chosen at least once ("opened"), with its visits N, its mean value and a link to the next
// Node. A value may have several fields; its utility is the one number that a player maximises. The
// root hangs on an Edge of its own, so in an empty tree it is the only leaf, and its evaluation is
// the first visit.
//
// Playouts go down together, as a wave, and many threads send waves at once. A playout is "in
// flight" on each edge of its path from selection until back-up. This virtual loss turns later
// playouts to other moves. Nobody takes a lock or waits. A wave of three playouts:
//
//    1. select                  2. expand                     3. back up, after the evaluation
//    by scores, no position     replays the moves             sums on the way up
//
//          root                      root                              root  N += 3, in one write
//        2 /  \ 1                    /  \                              /  \    .
//         a    b                    a    b                    N += 2  a    b  N += 1
//      1 / \ 1                     / \    :                          / \       .
//       c   d                     c   d ... into the batch          c   d  N += 1 each
namespace hornbeam::detail {

/// The playouts of one `gather`. One thread has it at a time, and then it returns to a pool.
template <class S>
class Playouts final : public PendingLeaves<typename S::Game>, public Pooled {
 public:
  using G = typename S::Game;

  explicit Playouts(S& search) : paths_{search} {}

  /// Sends waves until enough leaves are evaluated or in the batch. Returns whether any playout got
  /// anywhere. If leaves are `waiting()`, the batch keeps this object, and calls `apply` once it
  /// has been evaluated or `drop` if it is discarded. Otherwise the caller calls `drop`.
  bool gather(BatchState<G>& batch, GatherOptions limits) {
    methods_.read_options();
    counters() = {};
    paths_.visit_limit = limits.visits;
    misses_ = 0;
    // A batch that is large beside its tree is selected on stale statistics, so all threads
    // together may have in flight only 1 plus a share of the root's visits.
    most_in_flight_ = paths_.search.most_in_flight();
    const auto wanted = std::min<std::uint64_t>(limits.leaves, std::min(most_in_flight_, max_wave));
    // A gather must end even if its playouts keep missing, or need no evaluator.
    const double max_misses = std::min(most_in_flight_, 16.0 * wanted);
    const std::uint64_t max_answered = 2 * wanted;
    // A stalled thread may hold the whole allowance, so an empty batch may take one leaf beyond it.
    // A `patient` caller would rather come back later than take a poor leaf.
    const bool needs_leaf = !limits.patient && batch.rows.size() == 0;
    while (leaves() < wanted && misses_ < max_misses && answered() < max_answered) {
      const std::uint32_t playouts =
          take_from_budget(wanted - leaves(), needs_leaf && leaves() == 0);
      if (playouts > 0) send_wave(playouts, batch, Route::best);
      if (playouts == 0 || paths_.search.tree.full()) break;
    }
    if (!waiting() && answered() == 0 && misses_ > 0 && !limits.patient) {
      back_up_.finish(0);  // All of them missed, so this only removes their virtual loss.
      if (take_from_budget(1, needs_leaf) > 0) send_wave(1, batch, Route::detour);
    }
    if (counters().evaluations > 0 && !waiting()) counters().batches = 1;
    totals.add(counters());
    return waiting() || answered() > 0;
  }

  [[nodiscard]] bool waiting() const { return expander_.waiting() > 0; }

  /// The caller has evaluated the batch: the playouts that waited for it end here.
  void apply(Rows<G>& rows, std::span<const float> prior_sums) override {
    counters() = {.evaluations = expander_.waiting(), .batches = 1};
    expander_.expand_waiting(rows, prior_sums);
    back_up_.finish(0);
    totals.add(counters());
    drop();
  }

  /// Gives up the playouts that are still in flight.
  void drop() noexcept override {
    paths_.abandon();
    paths_.search.budget.give_back(std::exchange(paths_.unspent, 0));
    expander_.forget_waiting();
    return_to_pool();
  }

  [[nodiscard]] std::string line_to_row(std::size_t row) const override {
    return expander_.line_to_row(row);
  }

  /// The tree has been emptied, and this thread's share of its memory with it.
  void forget_memory() { paths_.allocator = {}; }

  SharedCounters totals;  ///< Of all its gathers, for reports.

 private:
  static constexpr double max_wave = 4096;  // A step counts its playouts in 16 bits.

  void send_wave(std::uint32_t playouts, BatchState<G>& batch, Route route) {
    const std::uint32_t first = paths_.size();
    const std::uint64_t answered_before = answered();
    const std::size_t waiting_before = expander_.waiting();

    selector_.select(playouts, route);
    expander_.reach_leaves(first, batch);
    // Each playout is now answered (by a finished game, a cache or a function), or waits in the
    // batch, or has missed: it collided with another at its leaf, or there was no memory.
    const std::uint32_t answered_now = answered() - answered_before;
    const std::uint32_t missed = playouts - answered_now - (expander_.waiting() - waiting_before);
    if (answered_now == playouts) {
      back_up_.finish(first);
    } else if (answered_now > 0) {
      // The others stay in flight until `apply` or `drop`. Even a miss then pushes later waves
      // aside.
      back_up_.only_answered(first);
    }

    paths_.search.budget.give_back(missed);
    paths_.unspent -= missed;
    misses_ += missed;
  }

  /// The shared budget counts the playouts that have started, finished ones included, so the limit
  /// on visits is exact on any number of threads. It grants fewer than `wanted`, or none, at that
  /// limit and at `bound`, which caps the playouts in flight.
  std::uint32_t take_from_budget(std::uint32_t wanted, bool at_least_one) {
    const double bound = paths_.search.tree.root().counts().visits() + most_in_flight_;
    const std::uint32_t granted = paths_.search.budget.take(
        wanted, paths_.visit_limit, static_cast<std::uint64_t>(bound), at_least_one ? 1 : 0);
    paths_.unspent += granted;
    return granted;
  }

  Counters& counters() { return paths_.counters; }
  /// The playouts that have got their value.
  std::uint64_t answered() { return counters().playouts(); }
  /// Those that went to the evaluator, whether or not it has answered.
  std::uint64_t leaves() { return expander_.waiting() + counters().evaluations; }

  Paths<S> paths_;
  typename S::Methods methods_{paths_};
  Selector<S> selector_{paths_, methods_};
  Expander<S> expander_{paths_, methods_};
  BackUp<S> back_up_{paths_, methods_};
  double most_in_flight_ = 0;  ///< For all threads together.
  std::uint32_t misses_ = 0;
};

}  // namespace hornbeam::detail
