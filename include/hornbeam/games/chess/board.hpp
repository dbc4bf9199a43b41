#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "hornbeam/core/random.hpp"
#include "hornbeam/games/chess/attacks.hpp"
#include "hornbeam/games/chess/move.hpp"

namespace hornbeam::chess::detail {

struct ZobristKeys {
  std::uint64_t piece[2][6][64];
  std::uint64_t black_to_move;
};

constexpr ZobristKeys make_zobrist_keys() {
  Random random(64);
  ZobristKeys keys{};
  for (auto& player : keys.piece) {
    for (auto& type : player) {
      for (std::uint64_t& key : type) key = random.next();
    }
  }
  keys.black_to_move = random.next();
  return keys;
}

inline constexpr ZobristKeys zobrist = make_zobrist_keys();

/// One moment of a game. It is small enough that copying it is the fastest way to undo a move.
struct Board {
  std::array<Bitboard, 6> by_type{};
  std::array<Bitboard, 2> by_player{};
  Bitboard castling_rooks = 0;      ///< The rooks, of both players, that may still castle.
  std::uint64_t placement_key = 0;  ///< Of the pieces and the side to move.
  std::int32_t halfmove_clock = 0;
  std::uint8_t side = white;
  /// The square that a pawn just skipped, or 0. After a move it is set whenever an enemy pawn
  /// stands beside that pawn, even a pinned one, because Lc0's networks were trained so.
  std::uint8_t en_passant = 0;

  // The rest is filled in by Position.
  Move last_move{};
  std::uint16_t repetitions = 0;  ///< Earlier occurrences, by the laws of chess.
  bool seen_before = false;       ///< Whether one of them also had the same `en_passant`.

  [[nodiscard]] constexpr Bitboard all(PieceType type) const {
    return by_type[static_cast<std::size_t>(type)];
  }
  [[nodiscard]] constexpr Bitboard pieces(int player, PieceType type) const {
    return all(type) & by_player[player];
  }
  [[nodiscard]] constexpr Bitboard occupied() const { return by_player[0] | by_player[1]; }
  [[nodiscard]] constexpr Bitboard diagonal_sliders(int player) const {
    return (all(PieceType::bishop) | all(PieceType::queen)) & by_player[player];
  }
  [[nodiscard]] constexpr Bitboard straight_sliders(int player) const {
    return (all(PieceType::rook) | all(PieceType::queen)) & by_player[player];
  }
  [[nodiscard]] constexpr Square king(int player) const {
    return lowest(pieces(player, PieceType::king));
  }

  /// The square must be occupied.
  [[nodiscard]] constexpr PieceType type_at(Square square) const {
    const auto has = [square](Bitboard squares) { return (squares >> square) & 1; };
    return static_cast<PieceType>(has(by_type[1] | by_type[3] | by_type[5]) |
                                  has(by_type[2] | by_type[3]) << 1 |
                                  has(by_type[4] | by_type[5]) << 2);
  }

  [[nodiscard]] constexpr std::optional<Piece> piece_at(Square square) const {
    if ((occupied() & bit(square)) == 0) return std::nullopt;
    return Piece{(by_player[white] & bit(square)) != 0 ? white : black, type_at(square)};
  }

  /// The pieces of `player` that attack `square`, if `blockers` were the occupied squares.
  [[nodiscard]] constexpr Bitboard attackers(int player, Square square, Bitboard blockers) const {
    return (pawn_attacks(player ^ 1, bit(square)) & pieces(player, PieceType::pawn)) |
           (geometry[square].knight & pieces(player, PieceType::knight)) |
           (geometry[square].king & pieces(player, PieceType::king)) |
           (bishop_attacks(square, blockers) & diagonal_sliders(player)) |
           (rook_attacks(square, blockers) & straight_sliders(player));
  }

  [[nodiscard]] constexpr Bitboard checkers() const {
    return attackers(side ^ 1, king(side), occupied());
  }

  /// Of the placement, the side to move, the castling rights and `en_passant`.
  [[nodiscard]] constexpr std::uint64_t key() const {
    return placement_key ^ hornbeam::detail::mix(castling_rooks | Bitboard{en_passant} << 8);
  }

  /// Bare kings, one minor piece, or only bishops that all stand on one colour.
  [[nodiscard]] constexpr bool is_dead() const {
    if ((all(PieceType::pawn) | all(PieceType::rook) | all(PieceType::queen)) != 0) return false;
    const Bitboard bishops = all(PieceType::bishop);
    if (all(PieceType::knight) != 0) return !several(all(PieceType::knight) | bishops);
    return (bishops & dark_squares) == 0 || (bishops & ~dark_squares) == 0;
  }

  /// Puts a piece on an empty square, or takes that same piece off.
  constexpr void toggle(int player, PieceType type, Square square) {
    by_type[static_cast<std::size_t>(type)] ^= bit(square);
    by_player[player] ^= bit(square);
    placement_key ^= zobrist.piece[player][static_cast<std::size_t>(type)][square];
  }

  constexpr void switch_side() {
    side ^= 1;
    placement_key ^= zobrist.black_to_move;
  }

  /// `move` is legal, or null.
  constexpr void play(Move move) {
    ++halfmove_clock;
    en_passant = 0;
    if (move.is_castling()) {
      castle(move);
    } else if (move != Move{}) {
      move_piece(move);
    }
    switch_side();
  }

 private:
  constexpr void castle(Move move) {
    toggle(side, PieceType::king, move.from());
    toggle(side, PieceType::rook, move.to());
    toggle(side, PieceType::king, move.destination());
    toggle(side, PieceType::rook, castled_rook(move));
    castling_rooks &= ~back_rank(side);
  }

  constexpr void move_piece(Move move) {
    const int us = side;
    const Square from = move.from();
    const Square to = move.to();
    const PieceType piece = move.piece();
    if ((by_player[us ^ 1] & bit(to)) != 0) {
      toggle(us ^ 1, type_at(to), to);
      halfmove_clock = 0;
    }
    toggle(us, piece, from);
    toggle(us, move.promotion().value_or(piece), to);
    castling_rooks &= ~(bit(from) | bit(to) | (piece == PieceType::king ? back_rank(us) : 0));
    if (piece != PieceType::pawn) return;
    halfmove_clock = 0;
    const Square behind = to - forward(us);
    if (move.is_en_passant()) toggle(us ^ 1, PieceType::pawn, behind);
    if ((from ^ to) == 16 &&
        (pawn_attacks(us, bit(behind)) & pieces(us ^ 1, PieceType::pawn)) != 0) {
      en_passant = static_cast<std::uint8_t>(behind);
    }
  }
};

constexpr Board make_start_board() {
  using enum PieceType;
  constexpr std::array officers{rook, knight, bishop, queen, king, bishop, knight, rook};
  Board board;
  for (int file = 0; file < 8; ++file) {
    board.toggle(white, officers[file], file);
    board.toggle(white, pawn, 8 + file);
    board.toggle(black, pawn, 48 + file);
    board.toggle(black, officers[file], 56 + file);
  }
  board.castling_rooks = board.all(rook);
  return board;
}

inline constexpr Board start_board = make_start_board();

}  // namespace hornbeam::chess::detail
