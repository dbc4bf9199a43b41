#pragma once

#include <span>
#include <vector>

#include "hornbeam/play/go/counting.hpp"

/// Which moves are worth a thought when a game is played to its end.
namespace hornbeam::go {

/// Whether the board is counted as it stands, so that a dead stone which stays on it scores.
inline bool must_capture_dead(const Position& position) {
  const Rules& rules = position.rules();
  return rules.scoring == Scoring::area ? !rules.friendly_pass : position.phase() == 2;
}

namespace detail {

inline Points own_safe_area(const Position& position) {
  return pass_alive_area(Inside::of(position).board(), position.color_to_move(),
                         position.rules().suicide);
}

/// The liberties of opposing stones inside the pass-alive area of the player to move. Hornbeam's
/// rules count such stones as dead, but a referee that follows Tromp and Taylor does not.
inline Points cleanup_points(const Position& position) {
  const Referee& referee = Inside::of(position);
  const Points trapped =
      own_safe_area(position) & referee.board().stones(opponent(position.color_to_move()));
  const Points suicides = referee.board().suicides(position.color_to_move());
  return (referee.board().liberties(trapped) & referee.legal_points()) - suicides;
}

/// What a pass would leave undone: dame and open borders, and with `capture_dead` the liberties of
/// the opponent's dead stones.
inline std::vector<Move> unfinished_moves(const Position& position,
                                          std::span<const float> ownership, bool capture_dead) {
  const Referee& referee = Inside::of(position);
  const Board& board = referee.board();
  const Color player = position.color_to_move();
  const Count count = count_by_agreement(position, ownership);
  Points points;
  for (const Move move : count.neutral) {
    const Point point = point_of(move);
    if (board.empty().has(point) && !is_self_atari(board, player, point)) points.add(point);
  }
  for (const Move stone : count.dead) {
    if (!capture_dead || position.at(stone) == player) continue;
    points |= board.liberties(Points::of(point_of(stone)));
  }
  return moves_of((points & referee.legal_points()) - board.suicides(player), position);
}

}  // namespace detail

/// The legal moves, less those that cannot change who owns anything, and less suicide, which many
/// opponents refuse whatever the rules say. For `Scope::moves` or `restrict_root`.
inline std::vector<Move> playable_moves(const Position& position) {
  const detail::Referee& referee = detail::Inside::of(position);
  const Color player = position.color_to_move();
  const detail::Points settled =
      detail::own_safe_area(position) |
      detail::pass_alive_area(referee.board(), opponent(player), position.rules().suicide);
  const detail::Points open = referee.legal_points() - settled - referee.board().suicides(player);
  std::vector<Move> moves = detail::moves_of(open | detail::cleanup_points(position), position);
  moves.push_back(Move::pass());
  return moves;
}

}  // namespace hornbeam::go
