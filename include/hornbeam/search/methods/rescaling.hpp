#pragma once

#include <algorithm>
#include <array>
#include <limits>

#include "hornbeam/core/returns.hpp"
#include "hornbeam/search/methods/hooks.hpp"

namespace hornbeam::detail {

/// The least and the greatest utility that a player's moves have had as leaves. Relaxed: it only
/// sets a scale, and a stale one does little harm.
struct UtilityRange {
  Atomic<float> least;
  Atomic<float> most;

  UtilityRange() {
    least.store(std::numeric_limits<float>::max(), relaxed);
    most.store(std::numeric_limits<float>::lowest(), relaxed);
  }

  void include(float utility) {
    float seen = least.load(relaxed);
    while (utility < seen && !least.compare_exchange(seen, utility, relaxed)) {
    }
    seen = most.load(relaxed);
    while (utility > seen && !most.compare_exchange(seen, utility, relaxed)) {
    }
  }
};

/// Where values are returns, selection sees utilities from 0 to 1, so that the rules' constants
/// suit any scale. `Rescale` says which become 0 and 1.
template <class S>
class Rescaling {
 public:
  static constexpr bool applies = HasReturns<typename S::Values>;

  explicit Rescaling(Paths<S>& paths) : paths_(paths) {}
  static bool is_on([[maybe_unused]] const S& search) {
    if constexpr (applies) return search.values.rescale != Rescale::none;
    return false;
  }

  void on(const hook::Describe<S>& at)
    requires applies
  {
    const NodeStats<S>& parent = at.children.parent;
    const UtilityRange& range = search_.ranges[parent.to_move()];
    float least = std::min(parent.utility, range.least.load(relaxed));
    float most = std::max(parent.utility, range.most.load(relaxed));
    for (const ChildStats& child : parent.children) {
      const float utility = child.visits > 0 ? child.utility : parent.utility;
      least = std::min(least, utility);
      most = std::max(most, utility);
    }
    rescale(at.children, least, 1 / std::max(most - least, search_.values.least_spread));
  }

  /// With `Rescale::siblings`, the ranges stay empty.
  void on(const hook::Publish<S>& at)
    requires applies
  {
    if (at.step.depth == 0 || search_.values.rescale != Rescale::tree) return;
    const int mover = paths_[at.step.parent].player;
    const auto value = at.step.edge->carry_up(search_.values, at.value, at.step.player, mover);
    search_.ranges[mover].include(search_.values.utility(value, mover));
  }

  void on(const hook::TreeCleared<S>& /*event*/)
    requires applies
  {
    search_.ranges = {};
  }

  /// Returns may grow or shrink a great deal in the course of a game.
  void on(const hook::Advanced<S>& /*event*/)
    requires applies
  {
    search_.ranges = {};
  }

 private:
  static void rescale(Children<S>& children, float least, float scale) {
    ParentStats& parent = children.parent;
    for (ChildStats& child : children.all())
      child.utility = child.visits > 0 ? (child.utility - least) * scale : 0;
    const float mean = parent.utility;
    parent.utility = (mean - least) * scale;
    parent.own_utility = (parent.own_utility - least) * scale;
    if (!parent.utility_sq) return;
    const float variance = std::max(*parent.utility_sq - mean * mean, 0.0f) * scale * scale;
    // Moves that happen to be level would otherwise make it endless.
    parent.utility_sq = std::min(variance, 1.0f) + parent.utility * parent.utility;
  }

  Paths<S>& paths_;
  S& search_ = paths_.search;
};

}  // namespace hornbeam::detail
