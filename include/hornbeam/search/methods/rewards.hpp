#pragma once

#include <algorithm>

#include "hornbeam/core/transition.hpp"
#include "hornbeam/search/methods/hooks.hpp"

namespace hornbeam::detail {

/// Where values are returns: gives each edge its reward and discount, and rescales the utilities
/// for selection. An edge's mean leaves out its own reward, so it still holds once the move has
/// been played.
template <class S>
class Rewards {
 public:
  static constexpr bool applies = HasReturns<typename S::Values>;

  explicit Rewards(Paths<S>& paths) : search_(paths.search) {}
  static bool is_on(const S& /*search*/) { return applies; }

  void on(const hook::Claimed<S>& at)
    requires applies
  {
    if (at.step.depth == 0) return;
    at.step.edge->set_transition(transition_to(at.position, at.reward, search_.values));
  }

  /// The least of the node's and its tried moves' utilities becomes 0 and the greatest 1, as with
  /// mctx's `qtransform_by_parent_and_siblings`. So the rules' constants suit any scale.
  void on(const hook::Describe<S>& at)
    requires applies
  {
    ParentStats& parent = at.children.parent;
    float least = parent.utility;
    float most = parent.utility;
    for (const ChildStats& child : parent.children) {
      const float utility = child.visits > 0 ? child.utility : parent.utility;
      least = std::min(least, utility);
      most = std::max(most, utility);
    }
    const float scale = 1 / std::max(most - least, search_.values.least_spread);
    const auto rescaled = [&](float utility) { return (utility - least) * scale; };
    for (ChildStats& child : at.children.all())
      child.utility = child.visits > 0 ? rescaled(child.utility) : 0;
    const float mean = parent.utility;
    parent.utility = rescaled(mean);
    parent.own_utility = rescaled(parent.own_utility);
    if (!parent.utility_sq) return;
    const float variance = std::max(*parent.utility_sq - mean * mean, 0.0f) * scale * scale;
    // Moves that happen to be level would otherwise make it endless.
    parent.utility_sq = std::min(variance, 1.0f) + parent.utility * parent.utility;
  }

 private:
  S& search_;
};

}  // namespace hornbeam::detail
