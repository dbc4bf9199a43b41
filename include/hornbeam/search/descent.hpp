#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "hornbeam/core/random.hpp"
#include "hornbeam/search/chooser.hpp"
#include "hornbeam/search/counters.hpp"
#include "hornbeam/search/prover.hpp"
#include "hornbeam/search/scout.hpp"
#include "hornbeam/search/trail.hpp"

namespace hornbeam::detail {

/// Selection for a whole wave of playouts, from the root to the leaves. It needs no position, so it
/// can go breadth first. In a large tree nearly every node is a cache miss, and this way the misses
/// of many playouts overlap instead of coming one after another.
template <class State, class Rule>
class Descent {
 public:
  using Tree = typename State::Tree;
  using Trail = detail::Trail<typename State::Node, typename State::Value>;

  Descent(State& state, const Rule& rule) : state_(state), rule_(rule) {}

  /// Appends the wave's steps to the trail and puts its virtual loss on their nodes. `visit_limit`
  /// is what sequential halving plans for.
  void lay_trail(Trail& trail, std::uint32_t playouts, std::uint64_t visit_limit, bool detour) {
    std::uint32_t step = trail.size();
    trail.hold(&state_.tree.root(), Trail::no_parent, 0, playouts);
    visit_limit_ = visit_limit;
    detour_ = detour;
    if (state_.options.gumbel) split_halving(trail, step++);
    Scout<Tree, Trail> scout(state_.tree, trail);
    for (; step < trail.size(); ++step) {
      scout.look_beyond(step);
      split(trail, step);
    }
  }

 private:
  static constexpr float hopeless =
      -0.8f;  // Below this utility, a quick loss is worth looking for.
  static constexpr std::uint64_t unplanned_simulations = 800;

  using Step = typename Trail::Step;

  /// Two threads with one snapshot of the root would both fill a phase's last places. The one that
  /// comes second does not wait, but deals nothing. Acquire and release: it sees the other's deal.
  [[gnu::noinline]] void split_halving(Trail& trail, std::uint32_t root) {
    if (state_.dealing.exchange(true, acquire)) return;
    const auto end_turn = [](State* state) { state->dealing.store(false, release); };
    const std::unique_ptr<State, decltype(end_turn)> turn(&state_);
    split(trail, root);
  }

  /// Flattened, because compilers stop inlining in a large program, and this is the hot loop.
  [[gnu::flatten, gnu::noinline]] void split(Trail& trail, std::uint32_t index) {
    Step& step = trail[index];
    const Index link = step.link();
    if (!is_body(link)) return;
    Body& body = state_.tree.body(link);
    const Counts counts = step.node->counts();
    step.player = static_cast<std::uint8_t>(counts.player());
    Sieve sieve{.drops_losses = true};
    if (step.parent == Trail::no_parent) {
      sieve = sieve_at_root(step, body);
    } else if (trail[step.parent].hunting || counts.settled() || state_.is_graph()) {
      if (ends_here(step, trail[step.parent], body)) return;
      if (step.hunting) sieve.window = step.window;
    }
    const ParentStats parent = chooser_.survey(state_, *step.node, body, sieve);
    step.sharp = step.hunting || chooser_.saw_loss() || parent.utility < hopeless;
    step.first_child = trail.size();
    if (step.hunting && parent.children.empty()) step.ending = step.held;
    if (state_.options.gumbel && !step.hunting && deal_by_gumbel(trail, index, parent, body))
      return;
    deal(trail, index, rule_.scorer(parent));
  }

  static auto taker(Trail& trail, std::uint32_t index) {
    return [&trail, index](const typename Chooser<State>::Choice& choice) {
      trail.hold(choice.node, index, choice.number, choice.playouts);
      ++trail[index].children;
    };
  }

  template <class Scorer>
  void deal(Trail& trail, std::uint32_t index, const Scorer& score) {
    if (detour_) return chooser_.deal_detour(score, random_, taker(trail, index));
    chooser_.deal(trail[index].held, score, taker(trail, index));
  }

  /// Returns false where the search's own rule is to choose.
  [[gnu::noinline]] bool deal_by_gumbel(Trail& trail, std::uint32_t index,
                                        const ParentStats& parent, const Body& body) {
    const Gumbel& gumbel = *state_.options.gumbel;
    if (parent.is_root) {
      const bool limited = visit_limit_ < max_visits && visit_limit_ > state_.kept_visits;
      const std::uint64_t left =
          limited ? visit_limit_ - state_.kept_visits : unplanned_simulations;
      chooser_.deal_by_halving(trail[index].held, chooser_.entrants(parent), gumbel.considered,
                               gumbel.visits > 0 ? gumbel.visits : left, taker(trail, index));
    } else if (gumbel.below_root) {
      deal(trail, index, improved_scorer(gumbel, parent, body.frontier().exhausted()));
    }
    return parent.is_root || gumbel.below_root;
  }

  [[gnu::noinline]] Sieve sieve_at_root(Step& step, const Body& body) const {
    if (state_.options.proofs == Proofs::shortest) {
      step.window = Prover(state_).judge(step.player, body, true).bounds;
      step.hunting = step.window.settled() && !step.window.closed();
    }
    if (step.hunting) return {.window = step.window};
    return {.least_visits = state_.least_root_visits.load(relaxed),
            .drops_losses = !state_.options.gumbel};
  }

  /// A playout stops at a proven position, and where other paths have searched further than its
  /// own has been told.
  [[gnu::noinline]] bool ends_here(Step& step, const Step& parent, Body& body) const {
    const Counts counts = step.node->counts();
    if (parent.hunting) {
      step.hunting = true;
      step.window = parent.window.below(parent.player == step.player).within(body.bounds());
      step.ending = step.window.closed() ? step.held : 0;
    } else if (counts.settled()) {
      step.ending = step.held;
    } else if (const auto& summary = Tree::summary(body); summary.joined.load(relaxed)) {
      const std::uint32_t visits = summary.visits.load(relaxed);
      step.ending = std::min(step.held, visits - std::min(visits, counts.visits()));
    }
    return step.ending > 0;
  }

  State& state_;
  const Rule& rule_;
  Chooser<State> chooser_;
  std::uint64_t visit_limit_ = 0;
  bool detour_ = false;
  Random random_{0};  ///< For detours only.
};

}  // namespace hornbeam::detail
