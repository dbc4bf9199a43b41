#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "hornbeam/core/error.hpp"
#include "hornbeam/games/chess/position.hpp"
#include "hornbeam/games/chess/text.hpp"

namespace hornbeam::chess {

inline constexpr std::string_view start_fen =
    "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";

struct FenOptions {
  /// Whether K and Q mean the outermost rook on that side of a king on any file (X-FEN), and not
  /// just h1 and a1 with the king on e1. File letters (Shredder-FEN) are understood either way.
  bool chess960 = false;
};

namespace detail {

inline std::string player_name(int player) { return player == white ? "White" : "Black"; }

/// The rook that K or Q stands for in X-FEN, as a set of at most one square.
inline Bitboard outermost_rook(const Board& board, int player, bool kingside) {
  const Bitboard below_king = bit(board.king(player)) - 1;
  const Bitboard rooks = board.pieces(player, PieceType::rook) & back_rank(player) &
                         (kingside ? ~below_king : below_king);
  return rooks == 0 ? 0 : bit(kingside ? highest(rooks) : lowest(rooks));
}

class FenParser {
 public:
  FenParser(std::string_view fen, const FenOptions& options)
      : text_(plain_text(fen)), options_(options), chess960_(options.chess960) {}

  Position parse() {
    std::string_view rest = trim(text_, " \t\r\n\"';");
    read_placement(take_word(rest));
    read_side(take_word(rest));
    check_material(white);
    check_material(black);
    check_checks();
    for (const char letter : take_word(rest)) read_castling(letter);
    read_en_passant(take_word(rest));
    board_.halfmove_clock = read_count(take_word(rest), "halfmove clock");
    const int move_number = read_count(take_word(rest), "move number");
    if (!trim(rest).empty()) fail("unexpected " + quote(trim(rest)) + " after six fields");
    return {board_, move_number == 0 ? 1 : move_number, chess960_};
  }

  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  [[nodiscard]] std::string about(const std::string& cause) const {
    return "FEN " + quote(trim(text_)) + ": " + cause;
  }
  [[noreturn]] void fail(const std::string& cause) const { throw Error(about(cause)); }

  void read_placement(std::string_view field) {
    if (field.empty()) fail("is empty");
    field = trim(field, "/");
    const auto ranks = std::count(field.begin(), field.end(), '/') + 1;
    if (ranks != 8) fail("the board needs 8 ranks but has " + std::to_string(ranks));
    for (int rank = 7; rank >= 0; --rank) {
      const std::string_view row = field.substr(0, field.find('/'));
      read_rank(row, rank);
      field.remove_prefix(std::min(row.size() + 1, field.size()));
    }
  }

  void read_rank(std::string_view row, int rank) {
    const std::string place = "rank " + std::to_string(rank + 1);
    std::size_t file = 0;
    for (const char letter : row) {
      const std::size_t type = piece_letters.find(to_upper(letter));
      if (is_rank(letter)) {
        file += static_cast<std::size_t>(letter - '0');
      } else if (type == std::string_view::npos) {
        fail(place + " has " + quote({&letter, 1}) + ", which is neither a piece nor 1 to 8");
      } else if (file++ < 8) {
        board_.toggle(is_upper(letter) ? white : black, static_cast<PieceType>(type),
                      8 * rank + static_cast<int>(file) - 1);
      }
    }
    if (file != 8) fail(place + " has " + std::to_string(file) + " squares, not 8");
  }

  void read_side(std::string_view field) {
    if (field.empty()) fail("the side to move (w or b) is missing");
    if (same_but_for_case(field, "b")) {
      board_.switch_side();
    } else if (!same_but_for_case(field, "w")) {
      fail("the side to move must be w or b, not " + quote(field));
    }
  }

  void check_material(int player) const {
    const Bitboard kings = board_.pieces(player, PieceType::king);
    const Bitboard pawns = board_.pieces(player, PieceType::pawn);
    if (kings == 0) fail(player_name(player) + " has no king");
    if (several(kings)) {
      fail(player_name(player) + " has " + std::to_string(std::popcount(kings)) + " kings");
    }
    if (const Bitboard stranded = pawns & (back_rank(white) | back_rank(black))) {
      fail("a pawn cannot stand on " + square_text(lowest(stranded)));
    }
  }

  void check_checks() const {
    const int waiting = board_.side ^ 1;
    if (board_.attackers(board_.side, board_.king(waiting), board_.occupied()) != 0) {
      fail(player_name(waiting) + " is in check, but it is " + player_name(board_.side) +
           "'s move");
    }
  }

  /// The rook that a letter of the castling field names, if it is there.
  [[nodiscard]] Bitboard named_rook(int player, char name) const {
    const Bitboard rooks = board_.pieces(player, PieceType::rook) & back_rank(player);
    if (is_file(name)) return rooks & (file_a << (name - 'a'));
    if (options_.chess960) return outermost_rook(board_, player, name == 'k');
    return file_of(board_.king(player)) == 4 ? rooks & (name == 'k' ? file_h : file_a) : 0;
  }

  void read_castling(char letter) {
    if (letter == '-' || one_of(letter, castling_seen_)) return;
    castling_seen_ += letter;
    const char name = to_lower(letter);
    if (name != 'k' && name != 'q' && !is_file(name)) {
      fail("the castling field has " + quote({&letter, 1}) + "; it takes KQkq, files or -");
    }
    const int player = is_upper(letter) ? white : black;
    const Square king = board_.king(player);
    const Bitboard rook = rank_of(king) == 7 * player ? named_rook(player, name) : 0;
    const Bitboard wing = back_rank(player) & (rook < bit(king) ? bit(king) - 1 : 0 - bit(king));
    if (rook == 0 || (board_.castling_rooks & wing & ~rook) != 0) {
      warnings_.push_back(about(std::string("dropped the castling right ") + letter + ", which " +
                                player_name(player) + "'s king and rooks cannot have"));
      return;
    }
    board_.castling_rooks |= rook;
    chess960_ = chess960_ || !is_classical_castling(king, lowest(rook));
  }

  void read_en_passant(std::string_view field) {
    if (field.empty() || field == "-") return;
    if (field.size() != 2 || !is_file(to_lower(field[0])) || !is_rank(field[1])) {
      fail("the en-passant field must be a square or -, not " + quote(field));
    }
    const Square square = 8 * (field[1] - '1') + (to_lower(field[0]) - 'a');
    const int mover = board_.side ^ 1;
    if (rank_of(square) == 2 + 3 * mover &&
        (board_.pieces(mover, PieceType::pawn) & bit(square + forward(mover))) != 0 &&
        (board_.occupied() & (bit(square) | bit(square - forward(mover)))) == 0) {
      board_.en_passant = static_cast<std::uint8_t>(square);
    } else {
      warnings_.push_back(about("dropped the en-passant square " + square_text(square) +
                                ", which no pawn can just have skipped"));
    }
  }

  [[nodiscard]] int read_count(std::string_view field, const std::string& name) const {
    if (field.empty() || field == "-") return 0;
    const std::optional<int> count = to_count(field);
    if (!count || *count > 1'000'000) {
      fail("the " + name + " must be a number from 0 to 1000000, not " + quote(field));
    }
    return *count;
  }

  std::string text_;
  FenOptions options_;
  bool chess960_;
  Board board_;
  std::string castling_seen_;
  std::vector<std::string> warnings_;
};

inline std::string placement_text(const Board& board) {
  std::string text;
  for (int rank = 7; rank >= 0; --rank) {
    for (Square square = 8 * rank; square < 8 * rank + 8; ++square) {
      if (const std::optional<Piece> piece = board.piece_at(square)) {
        const char letter = piece_letters[static_cast<std::size_t>(piece->type)];
        text += piece->player == white ? letter : to_lower(letter);
      } else if (!text.empty() && is_digit(text.back())) {
        ++text.back();
      } else {
        text += '1';
      }
    }
    if (rank > 0) text += '/';
  }
  return text;
}

/// KQkq for classical rights and file letters for others, which reads back without any option.
inline std::string castling_text(const Board& board) {
  bool classical = true;
  for (Bitboard rooks = board.castling_rooks; rooks != 0;) {
    const Square rook = pop_lowest(rooks);
    classical = classical && is_classical_castling(board.king(rank_of(rook) / 7), rook);
  }
  std::string text;
  for (const int player : {white, black}) {
    for (int file = 7; file >= 0; --file) {
      if ((board.castling_rooks & bit(56 * player + file)) == 0) continue;
      const char letter = !classical ? static_cast<char>('A' + file) : file == 7 ? 'K' : 'Q';
      text += player == white ? letter : to_lower(letter);
    }
  }
  return text.empty() ? "-" : text;
}

}  // namespace detail

/// The fields after the side to move are optional. Castling rights and an en-passant square that
/// the pieces rule out are dropped, each with a line added to `warnings`. Throws for a position
/// that cannot be played from.
inline Position parse_fen(std::string_view fen, const FenOptions& options = {},
                          std::vector<std::string>* warnings = nullptr) {
  detail::FenParser parser(fen, options);
  Position position = parser.parse();
  if (warnings != nullptr) {
    warnings->insert(warnings->end(), parser.warnings().begin(), parser.warnings().end());
  }
  return position;
}

/// Castling rights that only Chess960 allows are written as file letters.
inline std::string to_fen(const Position& position) {
  const detail::Board& board = detail::boards_of(position).back();
  return detail::placement_text(board) + (board.side == white ? " w " : " b ") +
         detail::castling_text(board) + ' ' +
         (board.en_passant != 0 ? detail::square_text(board.en_passant) : "-") + ' ' +
         std::to_string(board.halfmove_clock) + ' ' + std::to_string(position.move_number());
}

}  // namespace hornbeam::chess
