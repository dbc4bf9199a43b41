#pragma once

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "hornbeam/games/go/position.hpp"

namespace hornbeam::go_engine {

/// What lies beside a point, for the player to move.
struct Neighbours {
  int empty = 0;
  bool touches = false;   ///< A stone of the opponent.
  bool captures = false;  ///< One in atari.
  bool rescues = false;   ///< A stone of the player's own in atari.
};

inline Neighbours neighbours_of(const go::Position& position, go::Move point) {
  Neighbours found;
  for (const auto& [x, y] : {std::pair{point.x - 1, +point.y},
                             {point.x + 1, point.y},
                             {point.x, point.y - 1},
                             {point.x, point.y + 1}}) {
    if (x < 0 || y < 0 || x >= position.width() || y >= position.height()) continue;
    const go::Color color = position.at(go::Move::at(x, y));
    const bool in_atari = position.liberties(go::Move::at(x, y)) == 1;
    if (color == go::Color::none) {
      ++found.empty;
    } else if (color == position.color_to_move()) {
      found.rescues |= in_atari;
    } else {
      found.touches = true;
      found.captures |= in_atari;
    }
  }
  return found;
}

inline bool is_self_atari(go::Position position, go::Move move) {
  position.play(move);
  return position.liberties(move) < 2;
}

/// A weight for a legal move, from a few rules of thumb.
inline float plausibility(const go::Position& position, go::Move move) {
  if (move.is_pass()) return 0.02f;
  const auto [empty, touches, captures, rescues] = neighbours_of(position, move);
  if (position.at(move) != go::Color::none || (empty == 0 && !touches && !rescues)) return 0.001f;
  if (captures) return 20;
  if (empty < 2 && is_self_atari(position, move)) return 0.02f;
  if (rescues || touches) return rescues ? 15 : 2;
  const auto by_line = [](int at, int size) {
    constexpr std::array<float, 5> weights{0.2f, 0.5f, 1.5f, 1.5f, 1};
    return weights[std::min({at, size - 1 - at, 4})];
  };
  return by_line(move.x, position.width()) * by_line(move.y, position.height());
}

/// Drawn by those weights, which gives boards with fights on them and needs no network.
inline go::Move plausible_move(const go::Position& position, Random& random) {
  MoveList<go::Move> moves;
  position.legal_moves(moves);
  go::Move chosen = go::Move::pass();
  double sum = 0;
  for (const go::Move move : moves) {
    const double weight = plausibility(position, move);
    sum += weight;
    if (random.uniform() * sum < weight) chosen = move;
  }
  return chosen;
}

/// For benchmarks: the start, and the boards that are a tenth, a quarter and two fifths full.
inline std::vector<go::Position> plausible_positions(const go::Setup& setup) {
  go::Position position(setup);
  Random random(1);
  std::vector positions{position};
  for (const int percent : {10, 25, 40}) {
    while (position.move_count() < setup.width * setup.height * percent / 100) {
      position.play(plausible_move(position, random));
    }
    positions.push_back(position);
  }
  return positions;
}

}  // namespace hornbeam::go_engine
