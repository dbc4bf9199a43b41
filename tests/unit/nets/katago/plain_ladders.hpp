#pragma once

#include <algorithm>
#include <utility>

#include "hornbeam/nets/katago/chains.hpp"

/// Chains and ladders from scratch, on sets of points and with a copy of the board for each move.
namespace plain_ladders {

using hornbeam::go::Color;
using hornbeam::go::detail::Board;
using hornbeam::go::detail::Effect;
using hornbeam::go::detail::neighbours;
using hornbeam::go::detail::no_point;
using hornbeam::go::detail::Point;
using hornbeam::go::detail::Points;
using hornbeam::katago::detail::Chains;

/// It keeps to the limits on depth and moves, and so to the order of the moves.
class LadderReader {
 public:
  LadderReader(Color defender, int max_depth, int max_moves)
      : defender_(defender),
        attacker_(opponent(defender)),
        max_depth_(max_depth),
        max_moves_(max_moves) {}

  /// Whether `target`, a chain in atari whose owner is to move, cannot get away.
  bool is_caught(const Board& board, const Points& target) {
    moves_ = 0;
    return defend(board, target, 0) && moves_ < max_moves_;
  }

  /// The same once the attacker has played on one of its two liberties.
  bool is_caught_by(Board board, const Points& target, Point point) {
    const Effect effect = board.preview(attacker_, point);
    if (effect.suicide) return false;
    board.place(attacker_, point, effect);
    return is_caught(board, target);
  }

 private:
  /// Bounds on the liberties of a defender's stone, from its neighbours alone.
  struct Prospect {
    int least = 0;
    int most = 0;
  };

  [[nodiscard]] Prospect prospect(const Board& board, const Points& target, Point point) const {
    int empty = 0;
    int captures = 0;
    int best_link = 0;
    int gains = 0;
    for (const Point next : neighbours[point]) {
      empty += board.empty().has(next) ? 1 : 0;
      if (board.stones(attacker_).has(next)) {
        if (Board::count_neighbours(next, board.empty()) > 1) continue;
        const int size = board.in_atari(attacker_, Points::of(next)).count();
        captures += size > 0 ? 1 : 0;
        gains += size;
      } else if (board.stones(defender_).has(next) && !target.has(next)) {
        const int link = board.liberties(board.chain(defender_, next)).count() - 1;
        best_link = std::max(best_link, link);
        gains += link;
      }
    }
    return {captures + std::max(empty, best_link), empty + gains};
  }

  bool defend(const Board& board, const Points& target, int depth) {
    if (depth >= max_depth_) return true;
    const Points beside = target.around();
    Points liberties = beside & board.empty();
    const Point liberty = liberties.first();
    liberties.remove(liberty);
    if (liberties.any()) return false;
    const Prospect extension = prospect(board, target, liberty);
    if (extension.least >= 3) return false;
    Points captures = board.liberties(board.in_atari(attacker_, beside));
    captures.remove(liberty);
    if (!captures.any() && extension.most <= 1) return true;
    for (Point point = captures.first(); point != no_point; point = captures.first()) {
      if (escapes_by(board, target, point, depth)) return false;
      captures.remove(point);
    }
    return !escapes_by(board, target, liberty, depth);
  }

  bool escapes_by(const Board& before, const Points& target, Point point, int depth) {
    const Effect effect = before.preview(defender_, point);
    if (effect.suicide) return false;
    if (++moves_ >= max_moves_) return true;
    Board board = before;
    board.place(defender_, point, effect);
    return !attack(board, target.flood(board.stones(defender_)), effect.ko, depth + 1);
  }

  bool attack(const Board& board, const Points& target, Point ko, int depth) {
    if (depth >= max_depth_) return true;
    Points liberties = board.liberties(target);
    Point a = liberties.first();
    liberties.remove(a);
    if (!liberties.is_single()) return !liberties.any();
    Point b = liberties.first();
    const int room_a = Board::count_neighbours(a, board.empty());
    const int room_b = Board::count_neighbours(b, board.empty());
    if (room_a + room_b == 0 && is_double_ko(board, target, a, b)) return true;
    const auto captures_by = [&](Point point) {
      return point != ko && catches_by(board, target, point, depth);
    };
    if (Board::count_neighbours(a, liberties) == 0 && std::max(room_a, room_b) >= 3) {
      return std::min(room_a, room_b) < 3 && captures_by(room_a >= 3 ? a : b);
    }
    if (2 * room_b + links(board, target, b) > 2 * room_a + links(board, target, a))
      std::swap(a, b);
    return captures_by(a) || captures_by(b);
  }

  bool catches_by(const Board& before, const Points& target, Point point, int depth) {
    const Effect effect = before.preview(attacker_, point);
    if (effect.suicide || ++moves_ >= max_moves_) return false;
    if (effect.ko != no_point) return depth + 1 >= max_depth_;
    Board board = before;
    board.place(attacker_, point, effect);
    return defend(board, target, depth + 1);
  }

  /// Both liberties are kos that the defender cannot afford to fill.
  [[nodiscard]] bool is_double_ko(const Board& board, const Points& target, Point a,
                                  Point b) const {
    for (const Point point : {a, b}) {
      if (board.preview(attacker_, point).ko == no_point) return false;
      Board filled = board;
      filled.place(defender_, point, board.preview(defender_, point));
      if (filled.liberties(filled.chain(defender_, point)).count() > 2) return false;
    }
    return !board.in_atari(attacker_, target.around()).any();
  }

  /// How much the defender would gain by connecting at `point`, in half liberties.
  [[nodiscard]] int links(const Board& board, const Points& target, Point point) const {
    int sum = 0;
    for (const Point next : neighbours[point]) {
      if (!board.stones(defender_).has(next)) continue;
      const int count =
          target.has(next) ? 2 : board.liberties(board.chain(defender_, next)).count();
      sum += count > 1 ? 2 * count - 3 : 0;
    }
    return sum;
  }

  Color defender_;
  Color attacker_;
  int max_depth_;
  int max_moves_;
  int moves_ = 0;
};

inline Chains read_chains(const Board& board, Point ko) {
  Chains chains;
  for (const Color color : {Color::black, Color::white}) {
    LadderReader reader(color, 3 * board.all().count() / 2, 25'000);
    board.stones(color).for_each_part(board.stones(color), [&](const Points& chain) {
      const int count = board.liberties(chain).count();
      if (count <= 3) chains.by_liberties[count - 1] |= chain;
      if (count == 1 && reader.is_caught(board, chain)) chains.laddered |= chain;
      if (count != 2) return;
      board.liberties(chain).for_each([&](Point point) {
        if (point == ko || !reader.is_caught_by(board, chain, point)) return;
        chains.laddered |= chain;
        chains.ladder_starts[hornbeam::go::player_of(color)].add(point);
      });
    });
  }
  return chains;
}

}  // namespace plain_ladders
