#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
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
// been chosen at least once, with its visits, its mean value and a link to the next Node. The root
// hangs on an Edge of its own. Playouts go down together, as a wave, and many threads send waves at
// once. A playout is "in flight" on each edge of its path from selection until back-up; this
// virtual loss turns later playouts to other moves. Nobody takes a lock or waits.
//
//    1. select                  2. expand                       3. back up
//    by scores, no position     replays the moves               sums on the way up
//
//          root                      root                             root  N += 3
//        2 /  \ 1                    /  \                             /  \   (3 visits, 1 write)
//         a    b                    a    b: game over         N += 2 a    b  N += 1
//      1 / \ 1                     / \                              / \     .
//       c   d                     c   d: into the batch --------> c   d     after `evaluate`
namespace hornbeam::detail {

/// The playouts of one `gather`. One thread has it at a time, and then it returns to a pool.
template <class S>
class Playouts final : public PendingLeaves<typename S::Game>, public Pooled {
 public:
  using G = typename S::Game;

  explicit Playouts(S& search) : paths_{search} {}

  /// Sends waves until enough leaves are evaluated or in the batch. Returns whether any playout got
  /// anywhere. Afterwards it needs `apply` if it is `waiting()`, and `drop` if not or if this
  /// threw.
  bool gather(BatchState<G>& batch, GatherOptions limits) {
    methods_.read_options();
    counters() = {};
    paths_.visit_limit = limits.visits;
    misses_ = 0;
    // Leaves that are many beside their tree are chosen blindly, so a small tree is allowed few.
    most_in_flight_ = paths_.search.most_in_flight();
    const auto wanted = std::min<std::uint64_t>(limits.leaves, std::min(most_in_flight_, max_wave));
    const double max_misses = std::min(most_in_flight_, 16.0 * wanted);
    // An empty batch gets one leaf even so, or a thread that stands still could hold up the others.
    const bool insists = !limits.patient && batch.rows.size() == 0;
    while (leaves() < wanted && misses_ < max_misses && counters().playouts() < 2 * wanted) {
      const std::uint32_t playouts = take_from_budget(wanted - leaves(), insists && leaves() == 0);
      if (playouts > 0) send_wave(playouts, batch, false);
      if (playouts == 0 || paths_.search.tree.full()) break;
    }
    // If all collided, give them up and try one playout along moves that nobody is in.
    if (!waiting() && counters().playouts() == 0 && misses_ > 0 && !limits.patient) {
      back_up_.run(0, true);
      if (take_from_budget(1, insists) > 0) send_wave(1, batch, true);
    }
    if (counters().evaluations > 0 && !waiting()) counters().batches = 1;
    totals.add(counters());
    return waiting() || counters().playouts() > 0;
  }

  [[nodiscard]] bool waiting() const { return expander_.waiting() > 0; }

  /// The caller has evaluated the batch: the playouts that waited for it end here.
  void apply(Rows<G>& rows, std::span<const float> prior_sums) override {
    counters() = {.evaluations = expander_.waiting(), .batches = 1};
    expander_.expand_waiting(rows, prior_sums);
    back_up_.run(0, true);
    unspent_ = 0;
    totals.add(counters());
    drop();
  }

  /// Gives up the playouts that are still in flight.
  void drop() noexcept override {
    paths_.abandon();
    paths_.search.budget.give_back(std::exchange(unspent_, 0));
    expander_.forget_waiting();
    return_to_pool();
  }

  void forget_memory() { paths_.allocator = {}; }

  SharedCounters totals;  ///< Of all its gathers, for reports.

 private:
  static constexpr double max_wave = 4096;  // Far below the width of any count of playouts.

  void send_wave(std::uint32_t playouts, BatchState<G>& batch, bool detour) {
    const std::uint32_t first = paths_.size();
    const std::uint64_t answered_before = counters().playouts();
    const std::size_t waiting_before = expander_.waiting();

    selector_.select(playouts, detour);
    expander_.reach_leaves(first, batch);
    // Each playout is now answered (by a finished game, a cache or a function), or waits in the
    // batch, or has missed: its leaf was another's, or there was no memory.
    const std::uint32_t answered = counters().playouts() - answered_before;
    const std::uint32_t missed = playouts - answered - (expander_.waiting() - waiting_before);
    // Those that missed stay in flight until `apply` or `drop`, and so push later waves aside.
    if (answered > 0) back_up_.run(first, answered == playouts);

    paths_.search.budget.give_back(missed);
    unspent_ -= answered + missed;
    misses_ += missed;
  }

  /// A playout starts only with a visit from the budget, so the limit is exact on any number of
  /// threads. It gets fewer, or none, at that limit and at the one on playouts in flight.
  std::uint32_t take_from_budget(std::uint32_t wanted, bool at_least_one) {
    const double bound = paths_.search.tree.root().counts().visits() + most_in_flight_;
    const std::uint32_t granted = paths_.search.budget.take(
        wanted, paths_.visit_limit, static_cast<std::uint64_t>(bound), at_least_one ? 1 : 0);
    unspent_ += granted;
    return granted;
  }

  /// `Counters::playouts()` is the number that have been answered.
  Counters& counters() { return paths_.counters; }
  /// Those that went to the evaluator, whether or not it has answered.
  std::uint64_t leaves() { return expander_.waiting() + counters().evaluations; }

  Paths<S> paths_;
  typename S::Methods methods_{paths_};
  Selector<S> selector_{paths_, methods_};
  Expander<S> expander_{paths_, methods_};
  BackUp<S> back_up_{paths_, methods_};
  double most_in_flight_ = 0;  ///< For all threads together.
  std::uint32_t unspent_ = 0;  ///< Visits from the budget, neither backed up nor given back.
  std::uint32_t misses_ = 0;
};

}  // namespace hornbeam::detail
