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

/// The same at run time, with the bound on a player's value.
struct ValueLayout {
  ValueKind kind = ValueKind::wdl;
  int players = 2;
  int outputs = 3;
  float bound = 1;  ///< No player's value is further from 0.

  friend bool operator==(const ValueLayout&, const ValueLayout&) = default;
};

template <class G>
ValueLayout value_layout() {
  return {value_kind<G>, player_count<G>, value_outputs<G>,
          ValuedByPlayer<G> ? detail::utility_radius_of(ValuesOf<G>{}) : 1};
}

/// That of the encoder's game. With the trait `run_time_rules`, only the encoder knows it.
template <class E>
ValueLayout value_layout_of([[maybe_unused]] const E& encoder) {
  if constexpr (trait_flags<typename E::Game>.run_time_rules) {
    return encoder.value_layout();
  } else {
    return value_layout<typename E::Game>();
  }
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

/// From `outputs` numbers in a network's order: first that of `mover`, then those of the players
/// with the next numbers, in a circle.
template <ValuedByPlayer G>
ValueOf<G> value_from_mover(std::span<const float> numbers, int mover,
                            const ValueLayout& layout = value_layout<G>()) {
  static_assert(detail::require_player_numbers<G>());
  detail::check_value_count(numbers.size(), layout.outputs);
  if constexpr (value_outputs<G> == 1) {
    return detail::value_of_fields<ValueOf<G>>([&](std::size_t) { return numbers[0]; });
  } else {
    const auto value = detail::value_of_fields<ValueOf<G>>([&](std::size_t index) {
      const auto player = static_cast<int>(index);
      if (player >= layout.players) return 0.0f;
      const int place = (player + layout.players - mover) % layout.players;
      return place < layout.outputs ? numbers[place] : -numbers[0];
    });
    return mover == 0 ? value : ValuesOf<G>{}.cross(value, 0, mover);
  }
}

/// From a network's output `value`, which has that order. A bounded value is the tanh of its output
/// times the bound. A return is the sinh, so that one network spans many orders of magnitude.
template <ValuedByPlayer G>
ValueOf<G> value_from_logits(std::span<const float> logits, int mover,
                             const ValueLayout& layout = value_layout<G>()) {
  const auto number = [&](float logit) {
    if (!std::isfinite(logit)) return logit;  // The search reports it.
    if (layout.kind == ValueKind::bounded) return layout.bound * std::tanh(logit);
    return std::clamp(std::sinh(logit), -layout.bound, layout.bound);
  };
  detail::check_value_count(logits.size(), layout.outputs);
  std::array<float, value_outputs<G>> numbers{};
  std::ranges::transform(logits, numbers.begin(), number);
  return value_from_mover<G>(std::span(numbers).first(logits.size()), mover, layout);
}

}  // namespace hornbeam
