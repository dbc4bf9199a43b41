#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "hornbeam/play/go/counting.hpp"

namespace hornbeam::go_engine {

/// A weight for a legal move, from a few rules of thumb.
inline float plausibility(const go::Position& position, go::Move move) {
  using namespace go::detail;
  if (move.is_pass()) return 0.02f;
  const Board& board = Inside::of(position).board();
  const go::Color player = position.color_to_move();
  const Point point = point_of(move);
  const Points beside = Points::of(point).around();
  const int liberties = Board::count_neighbours(point, board.empty());
  const bool touches = (beside & board.stones(go::opponent(player))).any();
  const bool rescues = board.in_atari(player, beside).any();
  if (!board.empty().has(point) || (liberties == 0 && !touches && !rescues)) return 0.001f;
  if (board.preview(player, point).captures) return 20;
  if (liberties < 2 && is_self_atari(board, player, point)) return 0.02f;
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
