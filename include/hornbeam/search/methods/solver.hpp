#pragma once

#include <cstddef>

#include "hornbeam/search/methods/hooks.hpp"
#include "hornbeam/search/methods/prover.hpp"
#include "hornbeam/search/methods/recomputer.hpp"

namespace hornbeam::detail {

/// MCTS-Solver (Winands et al., 2008), with the bounds of Cazenave and Saffidine (2010). Playouts
/// avoid proven losses and stop at proven positions, and the back-up carries proofs to the root.
template <class S>
class Solver {
 public:
  using Value = typename S::Value;

  explicit Solver(Paths<S>& paths) : paths_(paths) {}
  static bool is_on(const S& search) { return search.options.proofs != Proofs::none; }

  bool on(const hook::Enter<S>& at) {
    if (!at.step.edge->counts().proven()) return false;
    at.step.stopped = at.step.in_flight;
    return true;
  }

  void on(const hook::Filter<S>& at) {
    // Sequential halving must give its moves their visits, lost or not.
    const bool keeps_all = at.step.depth == 0 && search().options.gumbel;
    const bool any_loses = at.children.any_proven() && !keeps_all && remove_losses(at.children);
    at.step.notes.proof.looks_lost = any_loses || at.children.parent.utility < hopeless;
  }

  void on(const hook::Stop<S>& at) {
    at.step.notes.proof.recheck = at.step.edge->counts().proven();
  }

  void on(const hook::GameOver<S>& at) {
    at.step.new_link = result_of(at.outcome, at.step.player);
    at.step.notes.proof.recheck = at.step.new_link != link_state::finished;
  }

  void on(const hook::NodeMade<S>& at) {
    Prover<S>::tightened(Bounds::unfinished()).initialise(at.node);
  }

  void on(const hook::Publish<S>& at) {
    const Index link = at.step.new_link;
    if (!at.step.notes.proof.recheck) return;
    if (is_node(link) && !Bounds::of(search().tree.node(link)).proven()) return;
    at.step.edge->set_value(at.value);
    at.step.edge->mark_proven();
  }

  bool on(const hook::Record<S>& at) {
    ProofNotes& notes = at.step.notes.proof;
    notes.recheck |= notes.shortening;
    notes.was_unproven = !at.step.edge->counts().proven();
    if (notes.was_unproven && !notes.recheck) return false;
    if (!notes.was_unproven) at.value = at.step.edge->value();
    at.step.edge->add_visits(at.value, at.step.answered, at.leaving);
    if (notes.recheck) recheck(at.step, at.value);
    return true;
  }

  void on(const hook::BackedUp<S>& at) {
    ProofNotes& notes = at.step.notes.proof;
    // Another thread may have proven it meanwhile, and this one has then blurred the exact value.
    if (notes.was_unproven && at.step.edge->counts().proven()) recheck(at.step, at.value);
    if (notes.recheck && at.step.depth > 0) paths_[at.step.parent].notes.proof.recheck = true;
    notes.recheck = notes.was_unproven = false;
  }

  /// The root needs an evaluation, which a node that was proven as a leaf may never have had.
  bool on(const hook::RefuseRoot<S>& at) {
    if (!Bounds::of(at.node).proven()) return false;
    bool searched = false;
    search().tree.for_each_child(
        at.node, [&](const auto& edge, auto, auto) { searched |= edge.counts().visits() > 0; });
    return !searched;
  }

  void on(const hook::TakenBack<S>& at) { Prover(search()).update(at.edge, at.node); }

 private:
  static constexpr float hopeless = -0.8f;

  S& search() { return paths_.search; }

  [[gnu::noinline]] bool remove_losses(Children<S>& children) {
    return Prover(search()).remove_losses(children);
  }

  [[gnu::noinline]] void recheck(Step<S>& step, Value& passed_on) {
    const Index link = step.link();
    if (!is_node(link)) return;
    Node& node = search().tree.node(link);
    if (step.depth > 0) prove(step, node, passed_on);
    if (search().options.recompute && !step.edge->counts().proven()) {
      recomputer_.refresh(*step.edge, node, step.depth);
    }
  }

  /// Once a node is proven, the means above it become what they would be had all its visits found
  /// the exact value: the difference travels up with these playouts.
  void prove(Step<S>& step, Node& node, Value& passed_on) {
    using News = typename Prover<S>::News;
    const Counts counts = step.edge->counts();
    const Value before = step.edge->value();
    const News news = Prover(search()).update(*step.edge, node);
    step.notes.proof.recheck = news != News::none || counts.proven();
    if (news != News::proven || search().options.recompute) return;
    const Value exact = step.edge->value();
    const float leverage = static_cast<float>(counts.visits()) / static_cast<float>(step.answered);
    passed_on = value_of_fields<Value>([&](std::size_t i) {
      return field_of(passed_on, i) + (field_of(exact, i) - field_of(before, i)) * leverage;
    });
  }

  Paths<S>& paths_;
  Recomputer<S> recomputer_{paths_};
};

}  // namespace hornbeam::detail
