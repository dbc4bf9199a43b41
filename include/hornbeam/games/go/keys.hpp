#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "hornbeam/games/go/referee.hpp"

namespace hornbeam::go::detail {

inline std::uint64_t key_of(const Rules& rules) {
  std::uint64_t key = 0;
  for (const int part : {static_cast<int>(rules.ko), static_cast<int>(rules.scoring),
                         static_cast<int>(rules.tax), static_cast<int>(rules.handicap_bonus),
                         int{rules.suicide}, int{rules.button}, int{rules.friendly_pass}}) {
    key = 4 * key + part;
  }
  return key;
}

inline std::uint64_t key_of(const Step& step) {
  std::uint64_t key = Referee::ko_point(step);
  for (const int part : {player_of(step.to_move), player_of(step.button_holder), int{step.phase},
                         int{step.passes}, static_cast<int>(step.ending)}) {
    key = 8 * key + part;
  }
  return combine(step.state, key);
}

/// Whether a short cycle could run through the stone just played. To repeat a state its chain must
/// be captured and the space around it filled, which takes many moves unless both are small.
inline bool is_cramped(const Board& board, Turn turn) {
  constexpr int bound = 11;
  Points space = board.chain(turn.color, point_of(turn.move)) | Points::of(point_of(turn.move));
  while (space.count() <= bound) {
    const Points added = board.liberties(space) - space;
    if (!added.any()) return true;
    space |= added;
  }
  return false;
}

/// The present state with its ko bans, and the states before it back to the last move that no short
/// cycle can run through. So two orders of the same moves meet, but two histories of one ko do not.
inline std::uint64_t history_key(const Referee& referee) {
  const Steps& steps = referee.steps();
  std::uint64_t key = combine(key_of(referee.rules()), key_of(Color::none, referee.ko_bans()));
  key = combine(key, referee.pass_would_end_phase() ? 1 : 0);
  if (referee.now().phase == 2) {
    const Sides& settled = referee.settled_stones();
    key = combine(key, key_of(Color::black, settled[0]) ^ key_of(Color::white, settled[1]));
  }
  Board board = referee.board();
  for (int i = steps.size() - 1;; --i) {
    const Step& step = steps[i];
    key = combine(key, key_of(step));
    if (step.action == Action::setup || step.action == Action::change_of_turn) return key;
    if (step.action != Action::stone) continue;
    if (!is_cramped(board, step.turn)) return key;
    board.take_back(step.turn.color, point_of(step.turn.move), step.effect);
  }
}

/// The last stone with its colour, the move and the ko before it, and the 5x5 points around it with
/// their stones and ataris.
inline std::uint64_t pattern_key(const Referee& referee) {
  const Steps& steps = referee.steps();
  const Step& step = referee.now();
  if (step.action != Action::stone || steps.size() < 3) return 0;
  const Step& before = steps[steps.size() - 2];
  const Move move = step.turn.move;
  Points window;
  const int top = std::max(move.y - 2, 0);
  const int bottom = std::min(move.y + 2, max_size - 1);
  const std::uint32_t columns = 31U << move.x >> 2;
  for (int y = top; y <= bottom; ++y) window.add_row(y, columns);
  const Board& board = referee.board();
  const Points ataris = board.in_atari(Color::black, window & board.stones(Color::black)) |
                        board.in_atari(Color::white, window & board.stones(Color::white));
  std::uint64_t key = combine(key_of(step.turn.color, point_of(move)), Referee::ko_point(before));
  key = combine(key, before.action == Action::stone ? point_of(before.turn.move) : no_point);
  for (int y = top; y <= bottom; ++y) {
    const auto row = [&](const Points& points) -> std::uint64_t { return points.row(y) & columns; };
    key = combine(key, row(board.stones(Color::black)) << 40 |
                           row(board.stones(Color::white)) << 20 | row(ataris));
  }
  return key;
}

}  // namespace hornbeam::go::detail
