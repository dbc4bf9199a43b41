#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <utility>

#include <hornbeam/hornbeam.hpp>

/// 2048, for one player: slide the tiles, and equal ones merge and score their sum. Then chance
/// puts a 2 or a 4 on an empty square. It ends when nothing can slide.
struct Twenty48 {
  /// 0 to 3 slide left, up, right and down. 4 + 2 * square is a new 2, and the next number a 4.
  using Move = std::uint8_t;

  std::array<std::uint8_t, 16> tiles{};  ///< Powers of two, row by row; 0 is an empty square.
  int to_place = 2;
  int empty = 16;

  [[nodiscard]] static int to_move() { return 0; }
  [[nodiscard]] bool is_chance() const { return to_place > 0; }
  [[nodiscard]] float probability(Move tile) const {
    return (tile % 2 == 0 ? 0.9f : 0.1f) / static_cast<float>(empty);
  }

  void legal_moves(hornbeam::MoveList<Move>& moves) const {
    for (Move tile = 4; is_chance() && tile < 36; ++tile) {
      if (tiles[tile / 2 - 2] == 0) moves.push_back(tile);
    }
    for (Move way = 0; !is_chance() && way < 4; ++way) {
      if (can_slide(way)) moves.push_back(way);
    }
  }

  /// Returns the reward.
  float play(Move move) {
    if (is_chance()) {
      tiles[move / 2 - 2] = 1 + move % 2;
      --to_place, --empty;
      return 0;
    }
    to_place = 1;
    int score = 0;
    for (int line = 0; line < 4; ++line) score += slide(move, line);
    return static_cast<float>(score);
  }

  /// Nothing comes on top of the rewards.
  [[nodiscard]] std::optional<hornbeam::Outcome> outcome() const {
    if (empty > 0 || can_slide(0) || can_slide(1)) return std::nullopt;
    return hornbeam::Outcome{};
  }

  [[nodiscard]] int best_tile() const { return 1 << std::ranges::max(tiles); }

 private:
  /// Places are counted from the side that the tiles slide to.
  static int square(int way, int line, int place) {
    if (way >= 2) place = 3 - place;
    return way % 2 == 0 ? 4 * line + place : 4 * place + line;
  }

  [[nodiscard]] bool can_slide(int way) const {
    for (int pair = 0; pair < 12; ++pair) {
      const int front = tiles[square(way, pair % 4, pair / 4)];
      const int back = tiles[square(way, pair % 4, pair / 4 + 1)];
      if (back != 0 && (front == 0 || front == back)) return true;
    }
    return false;
  }

  int slide(int way, int line) {
    int score = 0;
    for (int from = 0, to = 0, mergeable = 0; from < 4; ++from) {
      const int tile = std::exchange(tiles[square(way, line, from)], 0);
      if (tile == 0) continue;
      const bool merges = tile == mergeable;
      tiles[square(way, line, merges ? to - 1 : to++)] = merges ? tile + 1 : tile;
      if (merges) score += 2 << tile, ++empty;
      mergeable = merges ? 0 : tile;
    }
    return score;
  }
};

template <>
struct hornbeam::GameTraits<Twenty48>
    : hornbeam::Traits<hornbeam::TraitFlags{.rewards = true, .chance = true}, hornbeam::Returns> {};
