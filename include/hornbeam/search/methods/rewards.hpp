#pragma once

#include "hornbeam/core/transition.hpp"
#include "hornbeam/search/methods/hooks.hpp"

namespace hornbeam::detail {

/// Where values are returns: gives each edge its reward and discount. An edge's mean leaves out its
/// own reward, so it still holds once the move has been played.
template <class S>
class Rewards {
 public:
  static constexpr bool applies = HasReturns<typename S::Values>;

  explicit Rewards(Paths<S>& paths) : search_(paths.search) {}
  static bool is_on(const S& /*search*/) { return applies; }

  void on(const hook::Claimed<S>& at)
    requires applies
  {
    // An edge whose subtree was recycled has its reward already, perhaps from the evaluator.
    if (at.step.depth == 0 || at.step.edge->counts().visits() > 0) return;
    at.step.edge->set_transition(transition_to(at.position, at.reward, search_.values));
  }

 private:
  S& search_;
};

}  // namespace hornbeam::detail
