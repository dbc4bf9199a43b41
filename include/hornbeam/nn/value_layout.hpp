#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <string>

#include "hornbeam/core/game.hpp"

// The form that a game's values take in a network and in stored games.
namespace hornbeam {

enum class ValueKind {
  wdl,      ///< Two players, of whom one wins what the other loses: an `Estimate`.
  bounded,  ///< A number for each player, as with `PlayerValues`.
  returns,  ///< Likewise, but of any size, as with the models of returns.hpp.
};

template <class G>
inline constexpr ValueKind value_kind =
    detail::HasReturns<ValuesOf<G>>                            ? ValueKind::returns
    : player_count<G> == 2 && detail::is_zero_sum<ValuesOf<G>> ? ValueKind::wdl
                                                               : ValueKind::bounded;

/// Whether networks and stored games have a number for each player, in place of an `Estimate`.
template <class G>
concept ValuedByPlayer = value_kind<G> != ValueKind::wdl;

/// The length of a network's output `value`. In a zero-sum game the mover's number is enough.
template <class G>
inline constexpr int value_outputs = !ValuedByPlayer<G>                 ? 3
                                     : detail::is_zero_sum<ValuesOf<G>> ? 1
                                                                        : player_count<G>;

/// Indexed by the players' own numbers.
template <class G>
using PlayerNumbers = std::array<float, player_count<G>>;

/// No player's value is further from 0.
template <ValuedByPlayer G>
float value_bound() {
  return detail::utility_radius_of(ValuesOf<G>{});
}

namespace detail {

template <class G>
consteval bool require_player_numbers() {
  static_assert(field_count<ValueOf<G>> == value_outputs<G>,
                "networks and self-play need a Value with one float for each player, or a single "
                "float in a zero-sum game");
  return true;
}

inline void check_value_count(std::size_t given, std::size_t needed) {
  if (given == needed) return;
  throw Error("a value of this game has " + std::to_string(needed) + " numbers, not " +
              std::to_string(given));
}

}  // namespace detail

/// What each player gets of a value or a reward, which `viewer` sees.
template <ValuedByPlayer G>
PlayerNumbers<G> by_player(const ValueOf<G>& value, int viewer) {
  static_assert(detail::require_player_numbers<G>());
  const ValueOf<G> seen = viewer == 0 ? value : ValuesOf<G>{}.cross(value, viewer, 0);
  PlayerNumbers<G> numbers{};
  for (int player = 0; player < player_count<G>; ++player) {
    numbers[player] = player < value_outputs<G> ? detail::field_of(seen, player) : -numbers[0];
  }
  return numbers;
}

/// From `value_outputs` numbers in a network's order: first that of `mover`, then those of the
/// players with the next numbers, in a circle.
template <ValuedByPlayer G>
ValueOf<G> value_from_mover(std::span<const float> numbers, int mover) {
  static_assert(detail::require_player_numbers<G>());
  constexpr std::size_t count = value_outputs<G>;
  detail::check_value_count(numbers.size(), count);
  const auto value = detail::value_of_fields<ValueOf<G>>(
      [&](std::size_t player) { return numbers[(player + count - mover % count) % count]; });
  return count == 1 || mover == 0 ? value : ValuesOf<G>{}.cross(value, 0, mover);
}

/// From a network's output `value`, which has that order. A bounded value is the tanh of its output
/// times the bound. A return is the sinh, so that one network spans many orders of magnitude.
template <ValuedByPlayer G>
ValueOf<G> value_from_logits(std::span<const float> logits, int mover) {
  const float bound = value_bound<G>();
  const auto number = [bound](float logit) {
    if (!std::isfinite(logit)) return logit;  // The search reports it.
    if constexpr (value_kind<G> == ValueKind::bounded) return bound * std::tanh(logit);
    return std::clamp(std::sinh(logit), -bound, bound);
  };
  detail::check_value_count(logits.size(), value_outputs<G>);
  std::array<float, value_outputs<G>> numbers{};
  std::ranges::transform(logits, numbers.begin(), number);
  return value_from_mover<G>(numbers, mover);
}

}  // namespace hornbeam
