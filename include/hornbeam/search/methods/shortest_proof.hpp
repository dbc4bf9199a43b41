#pragma once

#include "hornbeam/search/methods/hooks.hpp"
#include "hornbeam/search/methods/prover.hpp"
#include "hornbeam/search/options.hpp"

namespace hornbeam::detail {

/// Once the root is proven won or lost, playouts search only what could change the length of the
/// game. They carry a window of the results that would be news, as alpha-beta does, and other
/// methods have no say in their selection.
template <class S>
class ShortestProof {
 public:
  explicit ShortestProof(Paths<S>& paths) : paths_(paths) {}
  static bool is_on(const S& search) { return search.options.proofs == Proofs::shortest; }

  bool on(const hook::Enter<S>& at) {
    if (at.step.depth == 0) return enter_root(at.step, at.node);
    const Step<S>& parent = paths_[at.step.parent];
    if (!parent.notes.proof.shortening) return false;
    enter_below(parent, at.step, at.node);
    return true;
  }

  bool on(const hook::Filter<S>& at) {
    if (!at.step.notes.proof.shortening) return false;
    keep_within_window(at.step, at.children);
    return true;
  }

  bool on(const hook::Choose<S>& at) {
    if (!at.notes.proof.shortening) return false;
    select_by_own_rule(at.selector);
    return true;
  }

 private:
  [[gnu::noinline]] bool enter_root(Step<S>& step, const Node& root) {
    ProofNotes& notes = step.notes.proof;
    notes.window = Prover(paths_.search).of_root(root);
    notes.shortening = notes.window.proven() && !notes.window.closed();
    return notes.shortening;
  }

  [[gnu::noinline]] void enter_below(const Step<S>& parent, Step<S>& step, const Node& node) {
    ProofNotes& notes = step.notes.proof;
    notes.shortening = true;
    notes.window =
        parent.notes.proof.window.below(parent.player == step.player).within(Bounds::of(node));
    if (notes.window.closed()) step.stopped = step.in_flight;
  }

  [[gnu::noinline]] void keep_within_window(Step<S>& step, Children<S>& children) {
    const Bounds window = step.notes.proof.window;
    step.notes.proof.looks_lost = true;
    children.remove_if([&](const ChildStats& child) {
      const auto* edge = children.edge(child);
      return edge && Prover(paths_.search).of_move(*edge, step.player).high <= window.low;
    });
    if (children.size() == 0) step.stopped = step.in_flight;
    if (!window.wins()) return;
    // Values say who wins and not how soon, and would hide a sacrifice. So the priors lead.
    children.parent.utility = children.parent.own_utility = 0;
    for (ChildStats& child : children.all()) child.utility = 0;
  }

  [[gnu::noinline]] void select_by_own_rule(Selector<S>& selector) {
    selector.select_by(paths_.search.rule);
  }

  Paths<S>& paths_;
};

}  // namespace hornbeam::detail
