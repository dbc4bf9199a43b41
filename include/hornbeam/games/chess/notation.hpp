#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>

#include "hornbeam/core/error.hpp"
#include "hornbeam/games/chess/fen.hpp"
#include "hornbeam/games/chess/position.hpp"
#include "hornbeam/games/chess/text.hpp"

namespace hornbeam::chess {

namespace detail {

inline constexpr std::size_t max_plies = 20'000;  // The laws allow no game of 18,000.

/// What a move's text says about it. SAN, long algebraic and UCI differ only in what they omit.
struct MovePattern {
  enum class Castling { unsaid, kingside, queenside };

  Castling castling = Castling::unsaid;
  std::optional<PieceType> piece{};
  int from_file = -1;
  int from_rank = -1;
  Square to = 0;
  std::optional<PieceType> promotion{};

  /// In everything but the promotion.
  [[nodiscard]] bool fits(Move move) const {
    if (castling != Castling::unsaid) {
      return move.is_castling() && (move.to() > move.from()) == (castling == Castling::kingside);
    }
    if (from_file >= 0 && from_file != file_of(move.from())) return false;
    if (from_rank >= 0 && from_rank != rank_of(move.from())) return false;
    if (piece && piece != move.piece()) return false;
    if (!move.is_castling()) return to == move.to();
    // A step of one square, which Chess960 castling can look like, is the king's ordinary move.
    return from_file >= 0 && from_rank >= 0 &&
           (to == move.to() || (to == move.destination() && std::abs(to - move.from()) > 1));
  }
};

inline std::optional<PieceType> piece_named(char letter) {
  const std::size_t type = piece_letters.find(to_upper(letter));
  if (type == std::string_view::npos) return std::nullopt;
  return static_cast<PieceType>(type);
}

/// The letters and digits that identify a move, without marks for captures, checks and opinions.
inline std::string bare_move(std::string_view text) {
  const std::string plain = plain_text(text);
  std::string bare;
  for (std::string_view rest = plain; !rest.empty(); rest.remove_prefix(1)) {
    // The twelve figurines are U+2654 to U+265F.
    if (rest.size() > 2 && rest.starts_with("\xE2\x99") && rest[2] >= '\x94' && rest[2] <= '\x9F') {
      bare += "KQRBNP"[(rest[2] - '\x94') % 6];
      rest.remove_prefix(2);
    } else if (!one_of(rest.front(), "xX:-=()/+#!?. \t\r\n")) {
      bare += rest.front();
    }
  }
  while (!bare.empty() && static_cast<unsigned char>(bare.back()) >= 0x80) bare.pop_back();
  if (bare.ends_with("ep")) bare.resize(bare.size() - 2);
  return bare;
}

/// `b_is_bishop` settles a leading b or B, which may be either a file or a piece.
inline std::optional<MovePattern> read_pattern(std::string_view bare, bool b_is_bishop) {
  using enum MovePattern::Castling;
  if (bare.size() < 2) return std::nullopt;
  if (bare.size() <= 3 && bare.find_first_not_of("Oo0") == std::string_view::npos) {
    return MovePattern{.castling = bare.size() == 2 ? kingside : queenside};
  }
  MovePattern pattern;
  if (to_lower(bare.front()) != 'b' || b_is_bishop) pattern.piece = piece_named(bare.front());
  if (pattern.piece) bare.remove_prefix(1);
  pattern.promotion = piece_named(bare.back());
  if (pattern.promotion) bare.remove_suffix(1);
  const auto take = [&bare](char first) {
    const int index = bare.empty() ? -1 : to_lower(bare.back()) - first;
    if (index < 0 || index > 7) return -1;
    bare.remove_suffix(1);
    return index;
  };
  const int to_rank = take('1');
  const int to_file = take('a');
  pattern.from_rank = take('1');
  pattern.from_file = take('a');
  if (to_rank < 0 || to_file < 0 || !bare.empty()) return std::nullopt;
  pattern.to = 8 * to_rank + to_file;
  if (!pattern.piece && (pattern.from_file < 0 || pattern.from_rank < 0)) {
    pattern.piece = PieceType::pawn;
    if (pattern.from_file < 0) pattern.from_file = to_file;
  }
  return pattern;
}

inline bool looks_like_move(std::string_view text) {
  const std::string bare = bare_move(text);
  return read_pattern(bare, true) || read_pattern(bare, false);
}

struct Matches {
  bool well_formed = false;
  bool lacks_promotion = false;
  int count = 0;
  Move move{};

  void add(const std::optional<MovePattern>& pattern, const MoveList<Move>& moves) {
    if (!pattern) return;
    well_formed = true;
    for (const Move candidate : moves) {
      if (!pattern->fits(candidate)) continue;
      if (candidate.promotion() != pattern->promotion) {
        lacks_promotion = lacks_promotion || candidate.promotion();
      } else if (candidate != move) {
        move = candidate;
        ++count;
      }
    }
  }
};

inline Matches match(std::string_view bare, const MoveList<Move>& moves) {
  Matches matches;
  const bool capital = bare.starts_with('B');
  matches.add(read_pattern(bare, capital), moves);
  // The other reading of b is tried only where the writer evidently ignores case.
  const bool all_capitals = capital && std::none_of(bare.begin(), bare.end(), is_lower);
  const bool no_capitals =
      bare.starts_with('b') && std::none_of(bare.begin(), bare.end(), is_upper);
  const bool starts_with_square = bare.size() > 1 && is_rank(bare[1]);
  if (all_capitals || (no_capitals && !starts_with_square && matches.count == 0)) {
    matches.add(read_pattern(bare, !capital), moves);
  }
  return matches;
}

/// As much of the origin as tells `move` from the same kind of piece's other ways to that square.
inline std::string disambiguation(const Position& position, Move move) {
  MoveList<Move> moves;
  position.legal_moves(moves);
  Bitboard rivals = 0;
  for (const Move other : moves) {
    if (other != move && other.piece() == move.piece() && other.to() == move.to()) {
      rivals |= bit(other.from());
    }
  }
  if (rivals == 0) return {};
  std::string from = square_text(move.from());
  if ((rivals & geometry[move.from()].file) == 0) return {from[0]};
  if ((rivals & geometry[move.from()].rank) == 0) return {from[1]};
  return from;
}

inline std::string san_without_check(const Position& position, Move move) {
  if (move.is_castling()) return move.to() > move.from() ? "O-O" : "O-O-O";
  const bool captures = move.is_en_passant() || position.piece_at(move.to());
  std::string text;
  if (move.piece() != PieceType::pawn) {
    text += piece_letters[static_cast<std::size_t>(move.piece())];
    text += disambiguation(position, move);
  } else if (captures) {
    text += square_text(move.from())[0];
  }
  if (captures) text += 'x';
  text += square_text(move.to());
  if (const auto promotion = move.promotion()) {
    text += {'=', piece_letters[static_cast<std::size_t>(*promotion)]};
  }
  return text;
}

}  // namespace detail

/// Throws once a game has 20,000 plies. For whatever reads moves from outside, since a position
/// keeps every board of its game.
inline void check_room_for_move(const Position& position) {
  if (position.move_count() >= detail::max_plies)
    throw Error("the game is past the limit of 20000 plies");
}

/// The legal move that `text` names, in UCI (with either form of castling), SAN or long algebraic
/// notation. Marks for captures, checks and annotations are ignored, and so is case where it can
/// be. Throws unless exactly one move fits.
inline Move parse_move(const Position& position, std::string_view text) {
  MoveList<Move> moves;
  position.legal_moves(moves);
  const detail::Matches matches = detail::match(detail::bare_move(text), moves);
  if (matches.count == 1) return matches.move;
  if (!matches.well_formed) throw Error(detail::quote(text) + " is not a move");
  const char* cause = matches.count > 1         ? " is ambiguous"
                      : matches.lacks_promotion ? " needs a piece to promote to (q, r, b or n)"
                                                : " is illegal";
  throw Error("the move " + detail::quote(text) + cause + " in " + to_fen(position));
}

/// Standard algebraic notation for a legal move; `--` for the null move.
inline std::string to_san(const Position& position, Move move) {
  if (move == Move{}) return "--";
  std::string text = detail::san_without_check(position, move);
  detail::Board after = detail::boards_of(position).back();
  after.play(move);
  if (after.checkers() != 0) text += detail::MoveGenerator(after).any() ? '+' : '#';
  return text;
}

}  // namespace hornbeam::chess
