#pragma once

#include <algorithm>

#include "hornbeam/games/chess/position.hpp"
#include "hornbeam/search/search.hpp"

/// Drawing the move to play, as Lc0's temperature options describe it.
namespace hornbeam::chess {

struct TemperatureDecay {
  int moves = 0;        ///< Over which the temperature falls to 0; no decay if 0.
  int delay_moves = 0;  ///< Before it begins to fall.
  float endgame = 0;    ///< The temperature from the cut-off on, and the least that it decays to.

  /// `cutoff_move` is 0 for none.
  [[nodiscard]] float at(int move_number, float initial, int cutoff_move) const {
    if (cutoff_move > 0 && move_number >= cutoff_move) return endgame;
    if (initial <= 0 || moves <= 0) return initial;
    const int left = std::clamp(delay_moves + moves - (move_number - 1), 0, moves);
    return std::max(initial * static_cast<float>(left) / static_cast<float>(moves), endgame);
  }
};

/// Which moves a temperature may draw.
struct MoveSampling {
  /// Leaves out moves whose expected score is so many percentage points below the best move's.
  float value_cutoff = 100;
  float visit_offset = 0;  ///< Is added to each move's visits; a move left with none is out.
};

namespace detail {

/// Like `Search::sample_move`, whose draw it repeats where `sampling` has its defaults.
template <class Search>
Move draw_move(const Search& search, Report<Position> report, float temperature,
               const MoveSampling& sampling) {
  if (temperature <= 0) return report.best_move;
  if (report.moves.front().visits > 0) {
    const float least = report.moves.front().utility - sampling.value_cutoff / 50;
    // Weights need not be whole numbers, so they go in as the priors of moves without visits.
    for (MoveReport<Position>& move : report.moves) {
      const float utility = move.visits > 0 ? move.utility : move.score - move.prior_bonus;
      const float weight = static_cast<float>(move.visits) + sampling.visit_offset;
      move.prior = utility < least ? 0 : std::max(weight, 0.0f);
      move.visits = 0;
    }
  }
  using namespace hornbeam::detail;
  return sample_move(report, temperature, Random(combine(SearchAccess::core(search).seed(), 't')));
}

}  // namespace detail
}  // namespace hornbeam::chess
