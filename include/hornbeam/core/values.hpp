#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstring>
#include <string>
#include <type_traits>
#include <vector>

#include "hornbeam/core/game_fault.hpp"
#include "hornbeam/core/number_text.hpp"

namespace hornbeam {

/// How a game ended: `player` gets `value`, and an opponent its negative.
struct Outcome {
  int player = 0;
  float value = 0;

  static constexpr Outcome won_by(int player) { return {player, 1}; }
  static constexpr Outcome draw() { return {}; }

  [[nodiscard]] constexpr float value_for(int viewer) const {
    return viewer == player ? value : -value;
  }

  friend constexpr bool operator==(const Outcome&, const Outcome&) = default;
};

/// What values mean; the tree only averages them. A `Value` is a `float` or a struct of nothing but
/// `float`s, each averaged by itself. It is always seen by the player to move in its position, and
/// `Value{}` means "even". Further members are optional, or needed by some methods of the search:
///
/// - `float utility_radius()`: utilities lie within this distance of 0; otherwise within 2. An
///   evaluation or an outcome beyond it is an error.
/// - `static constexpr int players`: from 1 to 6; otherwise 2.
/// - `static constexpr bool zero_sum = false`, unless one of two players loses what the other wins.
/// - `float uncertainty(value, player)`: the expected error of an evaluation's utility, or 0.
/// - `Value shifted(value, change)`: the value with so much more utility.
/// - `bool has_preference(parent)` and `float preference(child, parent)`: added to a move's utility
///   in selection alone. Both values are seen by the parent's player.
template <class M>
concept ValueModel =
    std::semiregular<M> && std::is_trivially_copyable_v<typename M::Value> &&
    (std::same_as<typename M::Value, float> ||
     (std::is_class_v<typename M::Value> && alignof(typename M::Value) == alignof(float))) &&
    requires(const M& model, const typename M::Value& value, const typename M::Outcome& outcome,
             int player) {
      /// The exact value of a finished game in which `player` would be to move.
      { model.of_outcome(outcome, player) } -> std::same_as<typename M::Value>;
      /// Completes an evaluator's value with what depends on the model's settings.
      { model.of_evaluation(value, player) } -> std::same_as<typename M::Value>;
      /// Carries a value one move up, from the child's player to the parent's.
      /// Must be affine, because it is applied to means.
      { model.cross(value, player, player) } -> std::same_as<typename M::Value>;
      /// What `player` maximises. The rules' constants suit utilities from about -1 to 1.
      { model.utility(value, player) } -> std::convertible_to<float>;
    };

namespace detail {

template <class Value>
using Floats = std::array<float, sizeof(Value) / sizeof(float)>;

template <class Value>
inline constexpr std::size_t field_count = std::tuple_size_v<Floats<Value>>;

// These two go field by field. A `bit_cast` of the whole value goes through memory, where a wide
// load of what narrow stores have just written stalls.

template <class Value>
float field_of(const Value& value, std::size_t index) {
  float field = 0;
  std::memcpy(&field, reinterpret_cast<const std::byte*>(&value) + index * sizeof field,
              sizeof field);
  return field;
}

/// The value whose fields are `field(0)`, `field(1)` and so on.
template <class Value, class Field>
Value value_of_fields(Field field) {
  Value value;
  for (std::size_t i = 0; i < field_count<Value>; ++i) {
    const auto part = static_cast<float>(field(i));
    std::memcpy(reinterpret_cast<std::byte*>(&value) + i * sizeof part, &part, sizeof part);
  }
  return value;
}

template <class Value>
bool is_finite(const Value& value) {
  const auto parts = std::bit_cast<Floats<Value>>(value);
  return std::all_of(parts.begin(), parts.end(), [](float part) { return std::isfinite(part); });
}

template <class M>
concept KnowsUncertainty =
    requires(const M& model, const typename M::Value& value) { model.uncertainty(value, 0); };
template <class M>
concept CanShift =
    requires(const M& model, const typename M::Value& value) { model.shifted(value, 0.0f); };
template <class M>
concept HasPreference = requires(const M& model, const typename M::Value& value) {
  model.has_preference(value);
  model.preference(value, value);
};

template <class M>
concept HasReturns = requires { requires M::discounted_returns; };

inline constexpr int max_players = 6;

template <class M>
inline constexpr int players_of = 2;
template <class M>
  requires requires { std::integral_constant<int, M::players>{}; }
inline constexpr int players_of<M> = M::players;

/// Whether a player's utility says what the other's is.
template <class M>
inline constexpr bool is_zero_sum = players_of<M> <= 2 && !requires { requires !M::zero_sum; };

template <class M>
float utility_radius_of(const M& model) {
  if constexpr (requires { model.utility_radius(); }) return model.utility_radius();
  return 2;
}

/// The utility that lies furthest from 0, of those that `player`'s does not imply. NaN if any is.
template <class M>
float extreme_utility(const M& model, const typename M::Value& value, int player) {
  float extreme = model.utility(value, player);
  if constexpr (!is_zero_sum<M>) {
    for (int other = 0; other < players_of<M>; ++other) {
      const float utility = model.utility(model.cross(value, player, other), other);
      if (std::abs(utility) > std::abs(extreme) || std::isnan(utility)) extreme = utility;
    }
  }
  return extreme;
}

/// With some room for the rounding of a network in half precision.
template <class M>
bool is_in_range(const M& model, const typename M::Value& value, int player) {
  return std::abs(extreme_utility(model, value, player)) <= 1.01f * utility_radius_of(model);
}

/// The rest of a sentence about a value that is not.
template <class M>
std::string range_fault(const M& model, const typename M::Value& value, int player) {
  const std::string radius = number_text(utility_radius_of(model));
  return "the utility " + number_text(extreme_utility(model, value, player)) +
         ", outside the range from -" + radius + " to " + radius +
         ". Scale it, or declare another range with `float utility_radius() const` in a value "
         "model that GameTraits names";
}

/// Throws if the outcome is unfit for a tree.
template <class M>
typename M::Value checked_outcome(const M& model, const typename M::Outcome& outcome, int player) {
  const typename M::Value value = model.of_outcome(outcome, player);
  if (!is_finite(value)) throw GameFault("a game's outcome is NaN or infinite");
  if (is_in_range(model, value, player)) return value;
  throw GameFault("a game's outcome has " + range_fault(model, value, player));
}

}  // namespace detail

/// One number from -1 (loss) to 1 (win). The default.
struct ScalarValues {
  using Value = float;
  using Outcome = hornbeam::Outcome;

  static Value of_outcome(const Outcome& outcome, int player) { return outcome.value_for(player); }
  static Value of_evaluation(Value value, int /*player*/) { return value; }
  static Value cross(Value value, int from, int to) { return from == to ? value : -value; }
  static float utility(Value value, int /*player*/) { return value; }
  static float utility_radius() { return 1; }
  static Value shifted(Value value, float change) { return value + change; }
};

/// The chances of a win, a draw and a loss, and the expected length of the rest of the game.
struct Wdl {
  float win_minus_loss = 0;
  float draw = 0;
  float moves_left = 0;  ///< In single moves (plies); 0 where an evaluator has no estimate.

  [[nodiscard]] constexpr float win() const { return (1 + win_minus_loss - draw) / 2; }
  [[nodiscard]] constexpr float loss() const { return (1 - win_minus_loss - draw) / 2; }
};

/// Lc0's moves-left effect: a winner prefers short games and a loser long ones. It needs an
/// evaluator that estimates `moves_left`.
struct MovesLeftEffect {
  float slope = 0;  ///< Utility for each move of difference. Off at 0; Lc0 has 0.0027.
  float max_effect = 0.0345f;
  float threshold = 0.8f;  ///< Of |win - loss|. Below it, winning is still the only concern.
  /// A polynomial in how far the move's value has got from the threshold to 1 scales the effect.
  float constant = 0;
  float linear = 1.6521f;
  float quadratic = -0.6521f;
};

/// Lc0's WDL rescaling. An evaluation is read as a logistic distribution of the final advantage,
/// which wins above 1 and loses below -1. This changes its mean and its scale. Evaluations in which
/// one of the three results is all but ruled out stay as they are.
struct WdlRescale {
  float ratio = 1;  ///< Multiplies the scale: below 1, more games are drawn.
  /// Times the square of the scale, this is added to player 0's mean and taken from the other's. So
  /// the stronger player gains most in sharp positions, and seeks them.
  float shift = 0;
  float max_scale = 1.4f;  ///< A greater scale counts as this.

  [[nodiscard]] bool is_on() const { return ratio != 1 || shift != 0; }

  /// Not inlined, so that a search without it pays only for `is_on`.
  [[nodiscard, gnu::noinline]] Wdl applied(const Wdl& value, int player) const {
    if (is_certain(value)) return value;
    const auto [mean, scale] = logistic_of(value);
    return wdl_of({mean + gain(scale, player), limited(scale) * ratio}, value.moves_left);
  }

  /// Takes a share of the shift out of a rescaled value.
  [[nodiscard]] Wdl unshifted(const Wdl& value, int player, float share) const {
    if (is_certain(value)) return value;
    const auto [mean, scale] = logistic_of(value);
    return wdl_of({mean - share * gain(scale / ratio, player), scale}, value.moves_left);
  }

 private:
  struct Logistic {
    float mean;
    float scale;
  };

  static bool is_certain(const Wdl& value) {
    return std::min({value.win(), value.draw, value.loss()}) <= 1e-4f;
  }
  static Logistic logistic_of(const Wdl& value) {
    const float no_loss = std::log(1 / value.loss() - 1);
    const float no_win = std::log(1 / value.win() - 1);
    return {(no_loss - no_win) / (no_loss + no_win), 2 / (no_loss + no_win)};
  }
  static Wdl wdl_of(Logistic logistic, float moves_left) {
    const float scale = std::max(logistic.scale, 1e-6f);
    const float win = 1 / (1 + std::exp((1 - logistic.mean) / scale));
    const float loss = 1 / (1 + std::exp((1 + logistic.mean) / scale));
    return {win - loss, std::max(1 - win - loss, 0.0f), moves_left};
  }

  [[nodiscard]] float limited(float scale) const { return std::min(scale, max_scale); }
  [[nodiscard]] float gain(float scale, int player) const {
    return (player == 0 ? shift : -shift) * limited(scale) * limited(scale);
  }
};

/// Values for games in which draws matter.
struct WdlValues {
  using Value = Wdl;
  using Outcome = hornbeam::Outcome;

  float draw_score = 0;  ///< The utility of a draw for player 0; the other gets its negative.
  MovesLeftEffect moves_left{};
  WdlRescale rescale{};

  static Wdl of_outcome(const Outcome& outcome, int player) {
    return {.win_minus_loss = outcome.value_for(player), .draw = outcome.value == 0 ? 1.0f : 0.0f};
  }
  [[nodiscard]] Wdl of_evaluation(const Wdl& value, int player) const {
    return rescale.is_on() ? rescale.applied(value, player) : value;
  }
  static Wdl cross(const Wdl& value, int from, int to) {
    return {from == to ? value.win_minus_loss : -value.win_minus_loss, value.draw,
            value.moves_left + 1};
  }
  [[nodiscard]] float utility(const Wdl& value, int player) const {
    return value.win_minus_loss + (player == 0 ? draw_score : -draw_score) * value.draw;
  }
  [[nodiscard]] float utility_radius() const { return 1 + std::abs(draw_score); }

  /// For a saved tree: a draw rate does not show in the utility of an even position. In hundredths,
  /// since the comparison allows for a network's rounding, and these have none.
  [[nodiscard]] std::vector<float> sampled_settings() const {
    if (!rescale.is_on()) return {};
    return {100 * rescale.ratio, 100 * rescale.shift, 100 * rescale.max_scale};
  }

  /// A share of the deviation of the game's result, which makes an even game weigh about 1.
  static float uncertainty(const Wdl& value, int /*player*/) {
    const float variance = 1 - value.draw - value.win_minus_loss * value.win_minus_loss;
    return 0.25f * std::sqrt(std::max(variance, 1e-6f));
  }
  static Wdl shifted(Wdl value, float change) {
    const float room = std::max(1 - value.draw, 0.0f);
    value.win_minus_loss = std::clamp(value.win_minus_loss + change, -room, room);
    return value;
  }

  [[nodiscard]] bool has_preference(const Wdl& parent) const {
    return moves_left.slope != 0 && std::abs(parent.win_minus_loss) > moves_left.threshold;
  }
  [[nodiscard]] float preference(const Wdl& child, const Wdl& parent) const {
    const MovesLeftEffect& effect = moves_left;
    const float longer = child.moves_left - 1 - parent.moves_left;
    const float size = std::clamp(effect.slope * longer, -effect.max_effect, effect.max_effect);
    const float x =
        std::max(std::abs(child.win_minus_loss) - effect.threshold, 0.0f) / (1 - effect.threshold);
    return (child.win_minus_loss > 0 ? -size : size) *
           (effect.constant + x * (effect.linear + x * effect.quadratic));
  }
};

}  // namespace hornbeam
