#pragma once

#include <array>

#include "hornbeam/core/values.hpp"

namespace hornbeam {

/// A number from -1 to 1 for each of two to six players, by their own numbers, whoever is to move.
/// Each player maximises its own (max^n; Luckhardt and Irani, 1986), and the sum may be anything.
template <int Players>
struct PlayerValues {
  using Value = std::array<float, Players>;
  using Outcome = Value;

  static constexpr int players = Players;
  static constexpr bool zero_sum = false;

  /// The others share a loss of 1, so that a game in which all have equal chances is worth 0.
  static constexpr Outcome won_by(int player) {
    Outcome outcome;
    outcome.fill(-1.0f / (Players - 1));
    outcome[player] = 1;
    return outcome;
  }

  static Value of_outcome(const Outcome& outcome, int /*player*/) { return outcome; }
  static Value of_evaluation(const Value& value, int /*player*/) { return value; }
  static Value cross(const Value& value, int /*from*/, int /*to*/) { return value; }
  static float utility(const Value& value, int player) { return value[player]; }
  static float utility_radius() { return 1; }
};

}  // namespace hornbeam
