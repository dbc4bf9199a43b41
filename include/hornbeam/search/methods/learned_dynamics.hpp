#pragma once

#include "hornbeam/core/leaf_notes.hpp"
#include "hornbeam/search/methods/hooks.hpp"

namespace hornbeam::detail {

/// MuZero's search (Schrittwieser et al., 2020): a node's payload is its state, from which the
/// evaluator computes those of its children, and the rewards on the way.
template <class S>
class LearnedDynamics {
 public:
  static constexpr bool applies = OptsInToDynamics<typename S::Game>;

  explicit LearnedDynamics(Paths<S>& paths) : paths_(paths) {}
  static bool is_on(const S& /*search*/) { return applies; }

  void on(const hook::Claimed<S>& at)
    requires applies
  {
    if (at.step.depth > 0)
      by_the_game_ = transition_to(at.position, at.reward, paths_.search.values);
  }

  void on(const hook::WillEncode<S>& at)
    requires applies
  {
    if (at.step.depth == 0) return;
    auto& tree = paths_.search.tree;
    at.notes.arrival = {tree.payload(tree.node(paths_[at.step.parent].link())), at.step.edge->move,
                        by_the_game_};
  }

  void on(const hook::Evaluated<S>& at)
    requires applies
  {
    if (at.step.depth == 0) {
      paths_.search.root_was_observed = true;
    } else {
      at.step.edge->set_transition(at.result.notes().arrival.transition);
    }
  }

  /// A subtree that is kept has the state that its parent predicted.
  void on(const hook::Advanced<S>& /*event*/)
    requires applies
  {
    paths_.search.root_was_observed = false;
  }

 private:
  Paths<S>& paths_;
  TransitionOf<typename S::Game> by_the_game_{};  ///< Of the leaf that was claimed last.
};

}  // namespace hornbeam::detail
