#pragma once

#include <cstddef>
#include <string>
#include <type_traits>

#include "hornbeam/core/chance.hpp"
#include "hornbeam/core/game.hpp"
#include "hornbeam/core/number_text.hpp"

// How a value gets from the position after a move to the one before it, where values are returns.
namespace hornbeam::detail {

/// The return before a move is `reward + discount * return after it`.
template <class Value>
struct Transition {
  Value reward{};  ///< Seen by the player to move before the move, like the value there.
  float discount = 1;
};

/// In games whose values are not returns.
struct NoTransition {};

template <class G>
using TransitionOf =
    std::conditional_t<HasReturns<ValuesOf<G>>, Transition<ValueOf<G>>, NoTransition>;

/// `after` is already seen by the mover.
template <class Value>
Value with_reward(const Transition<Value>& transition, const Value& after) {
  return value_of_fields<Value>([&](std::size_t i) {
    return field_of(transition.reward, i) + transition.discount * field_of(after, i);
  });
}

template <class Value>
Value with_reward(NoTransition /*transition*/, const Value& after) {
  return after;
}

/// Plays a move, and returns its reward unchecked; 0 in a game without the trait `rewards`.
template <class G>
ValueOf<G> play_for_reward(G& position, typename G::Move move) {
  if constexpr (OptsInToRewards<G>) {
    return position.play(move);
  } else {
    position.play(move);
    return {};
  }
}

/// Empty if the reward is fit for a tree.
template <class M>
std::string reward_fault(const M& model, const typename M::Value& reward) {
  if (!is_finite(reward)) return "a reward that is NaN or infinite";
  if (is_in_range(model, reward, 0)) return {};
  return "a reward beyond " + number_text(utility_radius_of(model)) + ". Scale it";
}

template <class M>
[[noreturn, gnu::noinline]] void throw_bad_reward(const M& model, const typename M::Value& reward) {
  throw GameFault("the last move gave " + reward_fault(model, reward));
}

/// Of the move that gave this reward and led to `after`. Throws if the reward is unfit.
template <class G>
TransitionOf<G> transition_to([[maybe_unused]] const G& after,
                              [[maybe_unused]] const ValueOf<G>& reward,
                              [[maybe_unused]] const ValuesOf<G>& model) {
  if constexpr (HasReturns<ValuesOf<G>>) {
    if (!is_in_range(model, reward, 0)) throw_bad_reward(model, reward);
    return {reward, is_chance_event(after) ? 1 : model.discount};
  } else {
    return {};
  }
}

/// Plays a move, and returns what it adds to the return before it.
template <class G>
TransitionOf<G> play_transition(G& position, typename G::Move move, const ValuesOf<G>& model) {
  const ValueOf<G> reward = play_for_reward(position, move);
  return transition_to(position, reward, model);
}

/// The discounted sum of a line's rewards so far, as the player to move at its start sees it.
template <class M>
struct ReturnSum {
  const M& model;
  int player = 0;
  Transition<typename M::Value> line{};  ///< The whole line, taken as one move.

  void add(const Transition<typename M::Value>& next, int mover) {
    line = {with_rest(next.reward, mover), line.discount * next.discount};
  }

  /// With the value of the position that the line has reached, where `to_move` is to move.
  [[nodiscard]] typename M::Value with_rest(const typename M::Value& value, int to_move) const {
    return with_reward(line, model.cross(value, to_move, player));
  }
};

}  // namespace hornbeam::detail
