#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "hornbeam/core/random.hpp"
#include "hornbeam/games/chess/notation.hpp"

namespace hornbeam::chess {

inline Position after(std::string_view fen, std::string_view moves) {
  Position position = parse_fen(fen);
  while (!moves.empty()) position.play(parse_move(position, detail::take_word(moves)));
  return position;
}

inline std::vector<Move> moves_in(const Position& position) {
  MoveList<Move> moves;
  position.legal_moves(moves);
  return {moves.begin(), moves.end()};
}

/// Between them: castling of both kinds, promotions, en passant, and Black to move first.
inline std::vector<Position> varied_starts() {
  return {Position{}, parse_fen("r3k2r/1P4P1/8/2p2p2/1P2P3/8/p6p/R3K2R b KQkq - 4 21"),
          parse_fen("rk4r1/pppppppp/8/8/8/8/PPPPPPPP/RK4R1 w KQkq - 0 1", {.chess960 = true}),
          parse_fen("7k/8/1Q1Q4/8/1Q6/5n1n/8/K4n2 w - - 0 1")};
}

/// Goes on past draws by rule.
inline Position random_game(Position position, Random& random, std::size_t plies) {
  for (std::vector<Move> moves; plies-- > 0 && !(moves = moves_in(position)).empty();) {
    position.play(moves[random.below(moves.size())]);
  }
  return position;
}

inline std::string as_utf16(std::string_view ascii) {
  std::string bytes = "\xFF\xFE";
  for (const char c : ascii) bytes += {c, '\0'};
  return bytes;
}

}  // namespace hornbeam::chess
