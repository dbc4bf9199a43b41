#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "hornbeam/core/batch.hpp"
#include "hornbeam/search/back_up.hpp"
#include "hornbeam/search/counters.hpp"
#include "hornbeam/search/descent.hpp"
#include "hornbeam/search/pool.hpp"
#include "hornbeam/search/shared.hpp"
#include "hornbeam/search/walk.hpp"

namespace hornbeam::detail {

/// The playouts of one `gather`, from selection to back-up. They go down together in waves: the
/// descent lays a trail through the tree, the walk plays the game along it, and the back-up
/// returns. One thread has a flight at a time, and afterwards it is reused with all its buffers.
template <class G, class Rule, class Priors>
class Flight final : public Claim<G>, public Pooled {
 public:
  using Shared = detail::Shared<G, Rule, Priors>;
  using State = typename Shared::State;
  using Tree = typename Shared::Tree;

  explicit Flight(Shared& shared) : shared_(shared) {}

  /// Adds leaves to the batch. Returns whether any playout got anywhere. Afterwards the flight
  /// needs `apply` if it is `waiting()`, and `drop` if not or if this threw.
  bool gather(BatchState<G>& batch, GatherOptions limits) {
    batch_ = &batch;
    tally_ = {};
    planned_visits_ = shared_.planned_visits > 0 ? shared_.planned_visits : limits.visits;
    const double reach = shared_.most_in_flight();
    most_in_flight_ = static_cast<std::uint64_t>(std::min<double>(reach, max_visits));
    // An empty batch gets one leaf beyond the bound, so that a thread that stands still cannot
    // hold up the others.
    assured_ = !limits.patient && batch.rows.size() == 0;
    const std::uint64_t wanted = std::min<std::uint64_t>(
        limits.leaves, static_cast<std::uint64_t>(std::min(reach, max_wave)));
    // Collisions stay in flight and so push later waves aside, to moves that the rule likes less.
    // A small tree cannot afford many of those.
    const double max_misses = std::min(reach, 16.0 * wanted);
    misses_ = 0;
    while (evaluations() < wanted && misses_ < max_misses && tally_.playouts() < 2 * wanted) {
      const auto playouts = static_cast<std::uint32_t>(wanted - evaluations());
      if (!send_wave(playouts, limits.visits, false) || shared_.tree.full()) break;
    }
    if (!waiting() && tally_.playouts() == 0 && misses_ > 0 && !limits.patient) {
      back_up_(trail_, 0, true);
      send_wave(1, limits.visits, true);
    }
    if (tally_.evaluations > 0 && !waiting()) tally_.batches = 1;
    publish_tally();
    return waiting() || tally_.playouts() > 0;
  }

  [[nodiscard]] bool waiting() const { return walk_.waiting() > 0; }

  void apply(Rows<G>& rows, std::span<const float> prior_sums) override {
    tally_ = {.evaluations = walk_.waiting(), .batches = 1};
    walk_.expand_waiting(rows, prior_sums);
    back_up_(trail_, 0, true);
    tickets_ = 0;
    publish_tally();
    drop();
  }

  void drop() noexcept override {
    trail_.abandon([&](Index body) { shared_.tree.retire(body); });
    shared_.tickets.give_back(tickets_);
    tickets_ = 0;
    walk_.reset();
    return_to_pool();
  }

  [[nodiscard]] Counters counters() const { return counters_.load(); }
  void reset_counters() { counters_.store({}); }
  typename Tree::Purse& purse() { return purse_; }

 private:
  static constexpr double max_wave = 4096;  // Keeps the counts in flight far from their 28 bits.

  [[nodiscard]] std::uint64_t evaluations() const { return walk_.waiting() + tally_.evaluations; }

  /// Returns false if the limits on visits and on playouts in flight let none start.
  bool send_wave(std::uint32_t wanted, std::uint64_t visit_limit, bool detour) {
    const std::uint64_t bound = shared_.tree.root().counts().visits() + most_in_flight_;
    const bool assured = assured_ && evaluations() == 0;
    const std::uint32_t playouts =
        shared_.tickets.take(wanted, visit_limit, bound, assured ? 1 : 0);
    if (playouts == 0) return false;
    tickets_ += playouts;
    const std::uint64_t answered_before = tally_.playouts();
    const std::size_t waiting_before = walk_.waiting();
    const std::uint32_t first = trail_.size();
    descent_.lay_trail(trail_, playouts, planned_visits_, detour);
    walk_.follow(first, *batch_);
    const auto answered = static_cast<std::uint32_t>(tally_.playouts() - answered_before);
    const auto missed =
        static_cast<std::uint32_t>(playouts - answered - (walk_.waiting() - waiting_before));
    if (answered > 0) back_up_(trail_, first, answered == playouts);
    shared_.tickets.give_back(missed);
    tickets_ -= answered + missed;
    misses_ += missed;
    return true;
  }

  void publish_tally() {
    Counters total = counters_.load();
    total += tally_;
    counters_.store(total);
  }

  Shared& shared_;
  BatchState<G>* batch_ = nullptr;
  typename Tree::Purse purse_;
  Counters tally_;
  Trail<typename State::Node, ValueOf<G>> trail_;
  Recomputer<State> recomputer_{shared_, purse_};
  Descent<State, Rule> descent_{shared_, shared_.rule};
  Walk<G, Rule, Priors> walk_{shared_, trail_, purse_, recomputer_, tally_};
  BackUp<State> back_up_{shared_, recomputer_};

  SharedCounters counters_;
  std::uint64_t planned_visits_ = 0;
  std::uint64_t most_in_flight_ = 0;
  bool assured_ = false;
  std::uint32_t tickets_ = 0;  ///< Taken, and neither backed up nor given back.
  std::uint32_t misses_ = 0;
};

}  // namespace hornbeam::detail
