#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace hornbeam::chess {

/// The players, as `to_move()` counts them.
inline constexpr int white = 0;
inline constexpr int black = 1;

/// 8 * rank + file, both from 0: a1 is 0, h1 is 7 and h8 is 63.
using Square = int;
/// A set of squares: bit s stands for square s.
using Bitboard = std::uint64_t;

constexpr int file_of(Square square) { return square & 7; }
constexpr int rank_of(Square square) { return square >> 3; }

enum class PieceType : std::uint8_t { pawn, knight, bishop, rook, queen, king };

struct Piece {
  int player = white;
  PieceType type = PieceType::pawn;

  friend constexpr bool operator==(const Piece&, const Piece&) = default;
};

namespace detail {

/// The first six match PieceType. A move that names its piece spares the board a table of squares.
enum class MoveKind : std::uint8_t {
  pawn,
  knight,
  bishop,
  rook,
  queen,
  king,
  double_step,
  en_passant,
  castling,
  promote_to_knight,
  promote_to_bishop,
  promote_to_rook,
  promote_to_queen
};

inline std::string square_text(Square square) {
  return {static_cast<char>('a' + file_of(square)), static_cast<char>('1' + rank_of(square))};
}

}  // namespace detail

/// A move in two bytes. Get one from `legal_moves` or `parse_move`. `Move{}` is the null move,
/// which only passes the turn: it is never legal, but game records may hold it.
class Move {
 public:
  Move() = default;  // Trivial, so that a list of moves is not zeroed first.
  constexpr Move(Square from, Square to, detail::MoveKind kind)
      : bits_(static_cast<std::uint16_t>(from + (to << 6) + (static_cast<int>(kind) << 12))) {}

  [[nodiscard]] constexpr Square from() const { return bits_ & 63; }
  /// For castling, the square of the rook: only that is unambiguous in Chess960.
  [[nodiscard]] constexpr Square to() const { return (bits_ >> 6) & 63; }
  [[nodiscard]] constexpr bool is_castling() const { return kind() == detail::MoveKind::castling; }
  /// Where `piece()` ends up. It differs from `to()` only for castling.
  [[nodiscard]] constexpr Square destination() const {
    return is_castling() ? (from() & 56) + (to() > from() ? 6 : 2) : to();
  }
  [[nodiscard]] constexpr bool is_en_passant() const {
    return kind() == detail::MoveKind::en_passant;
  }

  /// The piece that moves; the king for castling.
  [[nodiscard]] constexpr PieceType piece() const {
    if (kind() <= detail::MoveKind::king) return static_cast<PieceType>(kind());
    return is_castling() ? PieceType::king : PieceType::pawn;
  }

  [[nodiscard]] constexpr std::optional<PieceType> promotion() const {
    if (kind() <= detail::MoveKind::castling) return std::nullopt;
    return static_cast<PieceType>((bits_ >> 12) - static_cast<int>(detail::MoveKind::castling));
  }

  friend constexpr bool operator==(const Move&, const Move&) = default;

 private:
  [[nodiscard]] constexpr detail::MoveKind kind() const {
    return static_cast<detail::MoveKind>(bits_ >> 12);
  }

  std::uint16_t bits_;
};

namespace detail {

constexpr Square castled_rook(Move move) {
  return (move.from() & 56) + (move.to() > move.from() ? 5 : 3);
}
constexpr bool is_classical_castling(Square king, Square rook) {
  return file_of(king) == 4 && (file_of(rook) == 0 || file_of(rook) == 7);
}

}  // namespace detail

/// Such as e2e4, e7e8q or 0000. Castling is e1g1, or king takes rook (e1h1) with `chess960` and
/// wherever the pieces do not start from their classical squares.
inline std::string to_uci(Move move, bool chess960 = false) {
  if (move == Move{}) return "0000";
  const bool classical =
      move.is_castling() && !chess960 && detail::is_classical_castling(move.from(), move.to());
  std::string text = detail::square_text(move.from());
  text += detail::square_text(classical ? move.destination() : move.to());
  if (const auto promotion = move.promotion()) text += "pnbrqk"[static_cast<int>(*promotion)];
  return text;
}

}  // namespace hornbeam::chess
