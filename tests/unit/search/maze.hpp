#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "games.hpp"

/// A random game on a few rooms with three doors each, so that paths meet and return all the time.
/// Some rooms end the game, and some give the same player another move.
struct Maze {
  using Move = int;

  std::uint64_t seed = 0;
  int rooms = 40;
  std::size_t last_move = 1000;  ///< After so many moves the game is drawn.
  int endings = 5;               ///< In a hundred rooms.
  /// Like superko: no door leads back to a room that was seen, and the key does not tell.
  bool bans_returns = false;
  std::vector<int> path{0};

  [[nodiscard]] std::uint64_t hash(int salt) const {
    return hornbeam::detail::combine(seed * 1000 + path.back(), salt);
  }
  [[nodiscard]] int behind(Move door) const { return static_cast<int>(hash(door) % rooms); }
  [[nodiscard]] bool is_open(Move door) const {
    return door == 0 || !bans_returns || std::ranges::count(path, behind(door)) == 0;
  }

  [[nodiscard]] int to_move() const { return static_cast<int>(hash(10) % 2); }
  void legal_moves(hornbeam::MoveList<Move>& moves) const {
    for (Move door = 0; door < 3; ++door) {
      if (is_open(door)) moves.push_back(door);
    }
  }
  void play(Move door) {
    if (!is_open(door)) throw hornbeam::Error("an illegal move was played");
    path.push_back(behind(door));
  }
  [[nodiscard]] std::optional<hornbeam::Outcome> outcome() const {
    if (path.size() > 1 && static_cast<int>(hash(11) % 100) < endings) {
      return hornbeam::Outcome{0, static_cast<float>(hash(12) % 3) - 1};
    }
    return path.size() > last_move ? std::optional(hornbeam::Outcome::draw()) : std::nullopt;
  }

  [[nodiscard]] std::uint64_t transposition_key() const {
    return hash(13) + (is_open(1) ? 1 : 0) + (is_open(2) ? 2 : 0);
  }
  [[nodiscard]] std::uint64_t pattern_key() const { return 1 + path.back() % 7; }
  [[nodiscard]] std::size_t repetition_distance() const {
    const auto earlier = std::find(path.rbegin() + 1, path.rend(), path.back());
    return earlier == path.rend() ? 0 : static_cast<std::size_t>(earlier - path.rbegin());
  }
};

template <>
struct hornbeam::GameTraits<Maze> {
  static constexpr bool transposition_key = true;
  static constexpr bool pattern_key = true;
  static constexpr bool repetition = true;
};

inline constexpr hornbeam::Recompute all_methods{.transpositions = true,
                                                 .value_weighting = 0.25f,
                                                 .noise_pruning = 0.15f,
                                                 .subtree_bias = 0.45f};

/// An evaluator.
inline float guess(const hornbeam::Leaf<Maze>& leaf) {
  const Maze& maze = leaf.position();
  for (std::size_t i = 0; i < leaf.priors().size(); ++i) {
    leaf.priors()[i] = static_cast<float>(1 + maze.hash(20 + leaf.moves()[i]) % 5);
  }
  return static_cast<float>(maze.hash(14) % 101) / 100 - 0.5f;
}
