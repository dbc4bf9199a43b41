#pragma once

#include <cstddef>
#include <vector>

#include "hornbeam/games/go/rules.hpp"
#include "hornbeam/games/go/steps.hpp"

/// KataGo's two ways of counting handicap stones that were played as moves: while a game is played
/// or set up move by move, and in a whole record.
namespace hornbeam::go::detail {

/// One stone is just the first move.
constexpr int as_handicap(int stones) { return stones < 2 ? 0 : stones; }

/// White's points for a handicap of so many stones.
constexpr int handicap_points(const Rules& rules, int stones) {
  if (rules.handicap_bonus == HandicapBonus::zero || stones == 0) return 0;
  return rules.handicap_bonus == HandicapBonus::n ? stones : stones - 1;
}

/// The handicap of a game in progress. Each change is kept with its step, to be taken back with it.
class Handicap {
 public:
  explicit Handicap(const Board& board) : first_(count_on(board, 0)) {}

  [[nodiscard]] int stones() const { return as_handicap(last().stones); }

  /// After a change of turn, the board counts as a new setup.
  void recount(const Steps& steps, const Board& board) {
    changes_.push_back(count_on(board, steps.size() - 1));
  }

  /// The last step was a black stone, which counts unless White has had one.
  void add_stone(const Steps& steps) {
    if (last().is_open) set(steps, last().stones + (is_open(steps) ? 1 : 0));
  }

  void set(const Steps& steps, int stones) {
    changes_.push_back({steps.size() - 1, stones, is_open(steps)});
  }

  /// Drops the changes whose steps were taken back.
  void rewind(const Steps& steps) {
    while (!changes_.empty() && changes_.back().step >= steps.size()) changes_.pop_back();
  }

 private:
  struct Count {
    int step;
    int stones;
    bool is_open;  ///< White has had no stone up to that step.
  };

  static Count count_on(const Board& board, int step) {
    if (board.stones(Color::white).any()) return {step, 0, false};
    return {step, board.stones(Color::black).count(), true};
  }

  [[nodiscard]] const Count& last() const { return changes_.empty() ? first_ : changes_.back(); }

  [[nodiscard]] bool is_open(const Steps& steps) const {
    for (int i = last().step + 1; i < steps.size(); ++i) {
      if (steps[i].action == Action::stone && steps[i].turn.color == Color::white) return false;
    }
    return last().is_open;
  }

  Count first_;
  std::vector<Count> changes_;
};

/// The handicap of a record: Black's setup stones, and those played before White's first. If White
/// then moves twice in a row, the moves only set up a position, and do not count.
inline int recorded_handicap(const std::vector<Turn>& setup, const std::vector<Turn>& moves) {
  for (const Turn stone : setup) {
    if (stone.color == Color::white) return 0;
  }
  const auto set_up = static_cast<int>(setup.size());
  int played = 0;
  for (std::size_t i = 0; i < moves.size(); ++i) {
    const bool is_white = moves[i].color == Color::white;
    if (is_white && i + 1 < moves.size() && moves[i + 1].color == Color::white) {
      return as_handicap(set_up);
    }
    if (moves[i].move.is_pass()) continue;
    if (is_white) break;
    ++played;
  }
  return as_handicap(set_up + played);
}

}  // namespace hornbeam::go::detail
