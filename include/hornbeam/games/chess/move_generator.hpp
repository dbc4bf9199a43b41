#pragma once

#include <array>
#include <cstddef>

#include "hornbeam/games/chess/attacks.hpp"
#include "hornbeam/games/chess/board.hpp"
#include "hornbeam/games/chess/move.hpp"

namespace hornbeam::chess::detail {

inline constexpr std::size_t max_moves_of_piece = 27;
/// With any number of pieces. More than 26 leave at most 37 squares to go to, and no square is
/// reached by more than 18 moves, promotions included.
inline constexpr std::size_t max_moves = 26 * max_moves_of_piece;

/// The pawns that can legally take en passant. Two pawns leave one rank, which no mask of pins
/// describes, so the king is simply looked at afterwards.
inline Bitboard en_passant_takers(const Board& board) {
  if (board.en_passant == 0) return 0;
  const int us = board.side;
  const Bitboard target = bit(board.en_passant);
  const Bitboard victim = shifted(target, -forward(us));
  Bitboard takers = pawn_attacks(us ^ 1, target) & board.pieces(us, PieceType::pawn);
  for (Bitboard rest = takers; rest != 0;) {
    const Bitboard taker = bit(pop_lowest(rest));
    const Bitboard after = board.occupied() ^ taker ^ victim ^ target;
    if ((board.attackers(us ^ 1, board.king(us), after) & ~victim) != 0) takers ^= taker;
  }
  return takers;
}

/// Generates only legal moves, by masks for checks and pins; none is tried on the board.
class MoveGenerator {
 public:
  explicit MoveGenerator(const Board& board)
      : board_(board),
        us_(board.side),
        them_(us_ ^ 1),
        king_(board.king(us_)),
        ours_(board.by_player[us_]),
        occupied_(board.occupied()),
        targets_(~ours_) {
    const Bitboard leapers = (geometry[king_].knight & board.pieces(them_, PieceType::knight)) |
                             (pawn_attacks(us_, bit(king_)) & board.pieces(them_, PieceType::pawn));
    if (leapers != 0) add_check(several(leapers) ? 0 : leapers);
    diagonal_pins_ = find_pins_and_checks(bishop_lines(king_) & board.diagonal_sliders(them_));
    straight_pins_ = find_pins_and_checks(rook_lines(king_) & board.straight_sliders(them_));
  }

  /// Writes at most `max_moves` moves, and returns their end.
  Move* generate(Move* out) const {
    out = pawn_moves(out);
    out = knight_moves(out);
    out = slider_moves<PieceType::bishop>(out);
    out = slider_moves<PieceType::rook>(out);
    out = slider_moves<PieceType::queen>(out);
    out = add(out, king_, king_steps(), MoveKind::king);
    return castling_moves(out);
  }

  /// Nearly always answered by a pawn's step or the king's.
  [[nodiscard]] bool any() const {
    const Bitboard pawns = board_.pieces(us_, PieceType::pawn) & ~pins();
    if ((shifted(pawns, forward(us_)) & ~occupied_ & targets_) != 0) return true;
    if (king_steps() != 0) return true;
    std::array<Move, max_moves> moves;
    return generate(moves.data()) != moves.data();
  }

 private:
  [[nodiscard]] Bitboard pins() const { return diagonal_pins_ | straight_pins_; }

  /// The answers to two checks share no square, so then only the king can move.
  void add_check(Bitboard answers) {
    targets_ &= answers;
    in_check_ = true;
  }

  /// Returns the lines from the king to those `sliders` that pin a piece of ours.
  Bitboard find_pins_and_checks(Bitboard sliders) {
    Bitboard lines = 0;
    while (sliders != 0) {
      const Square slider = pop_lowest(sliders);
      const Bitboard line = segment(king_, slider);
      const Bitboard blockers = (line & occupied_) ^ bit(slider);
      if (blockers == 0) add_check(line);
      lines |= !several(blockers) && (blockers & ours_) != 0 ? line : 0;
    }
    return lines;
  }

  static Move* add(Move* out, Square from, Bitboard targets, MoveKind kind) {
    while (targets != 0) *out++ = Move(from, pop_lowest(targets), kind);
    return out;
  }

  static Move* add_steps(Move* out, Bitboard targets, int step, MoveKind kind) {
    while (targets != 0) {
      const Square to = pop_lowest(targets);
      *out++ = Move(to - step, to, kind);
    }
    return out;
  }

  static Move* add_promotions(Move* out, Bitboard targets, int step) {
    using enum MoveKind;
    for (const auto kind :
         {promote_to_queen, promote_to_rook, promote_to_bishop, promote_to_knight}) {
      out = add_steps(out, targets, step, kind);
    }
    return out;
  }

  /// Where `pawns` land by `step`, if those on the lines `pinned` must stay on them.
  static Bitboard advance(Bitboard pawns, int step, Bitboard pinned) {
    return shifted(pawns & ~pinned, step) | (shifted(pawns & pinned, step) & pinned);
  }

  Move* pawn_moves(Move* out) const {
    const int up = forward(us_);
    const Bitboard pawns = board_.pieces(us_, PieceType::pawn);
    const Bitboard takers = pawns & ~straight_pins_;
    const Bitboard victims = board_.by_player[them_] & targets_;
    const Bitboard left = advance(takers & ~file_a, up - 1, diagonal_pins_) & victims;
    const Bitboard right = advance(takers & ~file_h, up + 1, diagonal_pins_) & victims;
    const Bitboard free = advance(pawns & ~diagonal_pins_, up, straight_pins_) & ~occupied_;
    const Bitboard once = free & targets_;
    const Bitboard twice = shifted(free & rank_mask(2 + 3 * us_), up) & ~occupied_ & targets_;
    const Bitboard last = back_rank(them_);
    if (((left | right | once) & last) != 0) {
      out = add_promotions(out, left & last, up - 1);
      out = add_promotions(out, right & last, up + 1);
      out = add_promotions(out, once & last, up);
    }
    out = add_steps(out, left & ~last, up - 1, MoveKind::pawn);
    out = add_steps(out, right & ~last, up + 1, MoveKind::pawn);
    out = add_steps(out, twice, 2 * up, MoveKind::double_step);
    out = add_steps(out, once & ~last, up, MoveKind::pawn);
    if (board_.en_passant == 0) return out;
    for (Bitboard rest = en_passant_takers(board_); rest != 0;) {
      *out++ = Move(pop_lowest(rest), board_.en_passant, MoveKind::en_passant);
    }
    return out;
  }

  Move* knight_moves(Move* out) const {
    for (Bitboard rest = board_.pieces(us_, PieceType::knight) & ~pins(); rest != 0;) {
      const Square from = pop_lowest(rest);
      out = add(out, from, geometry[from].knight & targets_, MoveKind::knight);
    }
    return out;
  }

  template <PieceType Type>
  Move* slider_moves(Move* out) const {
    for (Bitboard rest = board_.pieces(us_, Type); rest != 0;) {
      const Square from = pop_lowest(rest);
      Bitboard diagonal = Type == PieceType::rook ? 0 : bishop_attacks(from, occupied_);
      Bitboard straight = Type == PieceType::bishop ? 0 : rook_attacks(from, occupied_);
      if ((pins() & bit(from)) != 0) {
        const bool on_diagonal = (diagonal_pins_ & bit(from)) != 0;
        diagonal &= on_diagonal ? diagonal_pins_ : 0;
        straight &= on_diagonal ? 0 : straight_pins_;
      }
      out = add(out, from, (diagonal | straight) & targets_, static_cast<MoveKind>(Type));
    }
    return out;
  }

  [[nodiscard]] Bitboard king_steps() const {
    Bitboard steps = geometry[king_].king & ~ours_;
    if (steps == 0) return 0;
    const Bitboard blockers = occupied_ ^ bit(king_);  // The king cannot hide behind itself.
    Bitboard attacked = pawn_attacks(them_, board_.pieces(them_, PieceType::pawn)) |
                        geometry[board_.king(them_)].king;
    for (Bitboard rest = board_.pieces(them_, PieceType::knight); rest != 0;) {
      attacked |= geometry[pop_lowest(rest)].knight;
    }
    for (Bitboard rest = board_.diagonal_sliders(them_); rest != 0;) {
      attacked |= bishop_attacks(pop_lowest(rest), blockers);
    }
    for (Bitboard rest = board_.straight_sliders(them_); rest != 0;) {
      attacked |= rook_attacks(pop_lowest(rest), blockers);
    }
    return steps & ~attacked;
  }

  Move* castling_moves(Move* out) const {
    for (Bitboard rooks = in_check_ ? 0 : board_.castling_rooks & ours_; rooks != 0;) {
      const Move move(king_, pop_lowest(rooks), MoveKind::castling);
      if (can_castle(move)) *out++ = move;
    }
    return out;
  }

  [[nodiscard]] bool can_castle(Move move) const {
    // Without the rook, since in Chess960 it may be all that shields the king's new square.
    const Bitboard others = occupied_ ^ bit(king_) ^ bit(move.to());
    Bitboard path = span(king_, move.destination());
    if (((path | span(move.to(), castled_rook(move))) & others) != 0) return false;
    while (path != 0) {
      if (board_.attackers(them_, pop_lowest(path), others) != 0) return false;
    }
    return true;
  }

  const Board& board_;
  int us_;
  int them_;
  Square king_;
  Bitboard ours_;
  Bitboard occupied_;
  Bitboard targets_;  ///< Where a piece other than the king may land.
  Bitboard diagonal_pins_ = 0;
  Bitboard straight_pins_ = 0;
  bool in_check_ = false;
};

}  // namespace hornbeam::chess::detail
