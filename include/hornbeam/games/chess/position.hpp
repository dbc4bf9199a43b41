#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hornbeam/core/error.hpp"
#include "hornbeam/core/game.hpp"
#include "hornbeam/core/random.hpp"
#include "hornbeam/games/chess/board.hpp"
#include "hornbeam/games/chess/move.hpp"
#include "hornbeam/games/chess/move_generator.hpp"

namespace hornbeam::chess {

/// Why a game is over. Where several apply, it is the first of these.
enum class Ending { checkmate, stalemate, dead_position, fifty_moves, repetition };

class Position;

namespace detail {

/// Every board of the game, from the first to the current one.
inline std::span<const Board> boards_of(const Position& position);

}  // namespace detail

/// A game of chess or Chess960 so far: the current position and those that led to it. Draws that a
/// player could claim count as claimed. `parse_fen` makes one that starts elsewhere.
class Position {
 public:
  using Move = chess::Move;

  /// The standard starting position.
  Position() : boards_{detail::start_board} {}
  Position(const detail::Board& start, int move_number, bool chess960)
      : boards_{start}, first_move_number_(move_number), chess960_(chess960) {}

  [[nodiscard]] int to_move() const { return board().side; }

  /// Also lists the moves of a position that is drawn by rule, since games do go on from those.
  void legal_moves(MoveList<Move>& moves) const {
    // Not `max_moves`: room for the moves of 16 pieces needs no allocation.
    const std::size_t room =
        detail::max_moves_of_piece * std::popcount(board().by_player[board().side]);
    const Move* end = detail::MoveGenerator(board()).generate(moves.extend(room));
    moves.truncate(static_cast<std::size_t>(end - moves.data()));
  }

  /// `move` must be legal; or null, if the side to move is not in check.
  void play(Move move) {
    boards_.push_back(boards_.back());
    detail::Board& next = boards_.back();
    next.play(move);
    next.last_move = move;
    next.repetitions = 0;
    next.seen_before = false;
    if (next.halfmove_clock >= 4) count_repetitions();
  }

  void undo() {
    if (boards_.size() == 1) throw_nothing_to_undo();
    boards_.pop_back();
  }

  [[nodiscard]] std::optional<Ending> ending() const {
    if (!detail::MoveGenerator(board()).any()) {
      return in_check() ? Ending::checkmate : Ending::stalemate;
    }
    if (board().is_dead()) return Ending::dead_position;
    if (board().halfmove_clock >= 100) return Ending::fifty_moves;
    if (board().repetitions >= 2) return Ending::repetition;
    return std::nullopt;
  }

  [[nodiscard]] std::optional<Outcome> outcome() const {
    const std::optional<Ending> why = ending();
    if (!why) return std::nullopt;
    return why == Ending::checkmate ? Outcome::won_by(to_move() ^ 1) : Outcome::draw();
  }

  /// Covers the clock, and the earlier positions that could still recur, in any order.
  [[nodiscard]] std::uint64_t transposition_key() const {
    std::uint64_t past = 0;
    for (std::size_t back = 1, last = reversible_plies(); back <= last; ++back) {
      const detail::Board& earlier = boards_[move_count() - back];
      if (earlier.castling_rooks != board().castling_rooks) break;
      past += hornbeam::detail::mix(earlier.key());
    }
    return hornbeam::detail::combine(board().key() + past, board().halfmove_clock);
  }

  /// How many single moves ago this position last stood; 0 if never.
  [[nodiscard]] std::size_t repetition_distance() const {
    std::size_t back = board().repetitions > 0 ? 4 : 0;
    while (boards_[move_count() - back].placement_key != board().placement_key) back += 2;
    return back;
  }

  /// The last two moves, with their pieces and the player.
  [[nodiscard]] std::uint64_t pattern_key() const {
    if (move_count() < 2) return 0;
    const auto bits = [](const detail::Board& after) -> std::uint64_t {
      return std::bit_cast<std::uint16_t>(after.last_move);
    };
    return hornbeam::detail::combine(bits(board()) << 16 | bits(boards_[move_count() - 1]),
                                     to_move());
  }

  /// As UCI writes it.
  [[nodiscard]] std::string move_text(Move move) const { return to_uci(move, chess960_); }

  [[nodiscard]] std::optional<Piece> piece_at(Square square) const {
    return board().piece_at(square);
  }
  [[nodiscard]] Bitboard pieces(int player, PieceType type) const {
    return board().pieces(player, type);
  }
  [[nodiscard]] bool in_check() const { return board().checkers() != 0; }
  /// Affects only how castling is written.
  [[nodiscard]] bool chess960() const { return chess960_; }
  /// Single moves since the last capture or pawn move.
  [[nodiscard]] int halfmove_clock() const { return board().halfmove_clock; }
  /// As in a FEN: from 1, and one more after each move of Black.
  [[nodiscard]] int move_number() const {
    return first_move_number_ + static_cast<int>((move_count() + boards_.front().side) / 2);
  }
  /// How often this position has occurred before.
  [[nodiscard]] int repetitions() const { return board().repetitions; }

  /// Where the game started, and the moves played from there.
  [[nodiscard]] Position start() const { return {boards_.front(), first_move_number_, chess960_}; }
  [[nodiscard]] std::size_t move_count() const { return boards_.size() - 1; }
  [[nodiscard]] std::vector<Move> moves() const {
    std::vector<Move> played(move_count());
    for (std::size_t i = 0; i < played.size(); ++i) played[i] = boards_[i + 1].last_move;
    return played;
  }

  /// The same start, clocks included, and the same moves.
  friend bool operator==(const Position& a, const Position& b) {
    const auto same = [](const detail::Board& x, const detail::Board& y) {
      return x.key() == y.key() && x.halfmove_clock == y.halfmove_clock;
    };
    return a.first_move_number_ == b.first_move_number_ &&
           std::equal(a.boards_.begin(), a.boards_.end(), b.boards_.begin(), b.boards_.end(), same);
  }

 private:
  friend std::span<const detail::Board> detail::boards_of(const Position& position);

  [[noreturn]] static void throw_nothing_to_undo() { throw Error("undo: no move has been played"); }

  [[nodiscard]] const detail::Board& board() const { return boards_.back(); }
  [[nodiscard]] std::size_t reversible_plies() const {
    return std::min(move_count(), static_cast<std::size_t>(board().halfmove_clock));
  }

  void count_repetitions() {
    detail::Board& now = boards_.back();
    for (std::size_t back = 4, last = reversible_plies(); back <= last; back += 2) {
      const detail::Board& earlier = *(&now - back);
      if (earlier.placement_key != now.placement_key) continue;
      // By the laws, a skipped square matters only if the capture was possible.
      if (earlier.castling_rooks == now.castling_rooks && detail::en_passant_takers(earlier) == 0) {
        now.repetitions = static_cast<std::uint16_t>(std::min(earlier.repetitions + 1, 0xFFFF));
        now.seen_before = earlier.en_passant == 0;
      }
      return;
    }
  }

  std::vector<detail::Board> boards_;
  int first_move_number_ = 1;
  bool chess960_ = false;
};

inline std::span<const detail::Board> detail::boards_of(const Position& position) {
  return position.boards_;
}

}  // namespace hornbeam::chess

template <>
struct hornbeam::GameTraits<hornbeam::chess::Position>
    : hornbeam::Traits<hornbeam::TraitFlags{.undo = true,
                                            .move_text = true,
                                            .transposition_key = true,
                                            .repetition = true,
                                            .pattern_key = true,
                                            .mover_wins = true},
                       hornbeam::WdlValues> {};
