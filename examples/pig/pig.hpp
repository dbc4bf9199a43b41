#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include <hornbeam/hornbeam.hpp>

/// Pig for three. A player rolls a die as often as they dare, and then holds to bank the sum. A 1
/// loses the sum and the turn. Whoever first banks the goal wins.
struct Pig {
  using Values = hornbeam::PlayerValues<3>;
  /// A player's two choices; 1 to 6 are the faces of the die.
  using Move = std::int16_t;
  static constexpr Move roll = 7;
  static constexpr Move hold = 8;

  int goal = 100;
  std::array<int, 3> banked{};
  int sum = 0;  ///< Of this turn.
  int player = 0;
  bool rolling = false;
  int winner = -1;

  [[nodiscard]] int to_move() const { return player; }
  [[nodiscard]] bool is_chance() const { return rolling; }
  [[nodiscard]] static float probability(Move /*face*/) { return 1.0f / 6; }

  void legal_moves(hornbeam::MoveList<Move>& moves) const {
    if (rolling) {
      std::ranges::copy(std::array<Move, 6>{1, 2, 3, 4, 5, 6}, moves.extend(6));
      return;
    }
    if (banked[player] + sum < goal) moves.push_back(roll);
    if (sum > 0) moves.push_back(hold);
  }

  void play(Move move) {
    rolling = move == roll;
    if (move == hold) {
      banked[player] += sum;
      if (banked[player] >= goal) winner = player;
    }
    if (move == hold || move == 1) {
      sum = 0;
      player = player == 2 ? 0 : player + 1;
    } else if (move != roll) {
      sum += move;
    }
  }

  [[nodiscard]] std::optional<Values::Outcome> outcome() const {
    return winner >= 0 ? std::optional(Values::won_by(winner)) : std::nullopt;
  }

  [[nodiscard]] static std::string move_text(Move move) {
    return move == roll ? "roll" : move == hold ? "hold" : std::to_string(move);
  }
};

template <>
struct hornbeam::GameTraits<Pig>
    : hornbeam::Traits<hornbeam::TraitFlags{.move_text = true, .chance = true}, Pig::Values> {};
