#pragma once

#include <algorithm>
#include <array>

#include "hornbeam/play/go/head_start.hpp"

namespace hornbeam::go {

struct ResignOptions {
  float threshold = -0.9f;  ///< Of win less loss; at -1 or below, a player never resigns.
  int moves = 3;            ///< In a row below the threshold.
  float least_deficit = 0;  ///< In points; a player who is behind by less plays on. 0 for no limit.
  float least_moves = 0.2f;  ///< Of the game, for each point of the board.
};

/// Decides when to give up, for either colour. A new game or a move taken back needs no reset.
class Resignation {
 public:
  /// Takes what a search found for the player to move, once for each of that player's turns.
  bool observe(const Position& position, const Value& value, const ResignOptions& options = {}) {
    Streak& streak = streaks_[position.to_move()];
    const int move = position.move_count();
    const bool goes_on = move > streak.last_move && move <= streak.last_move + 2;
    const int earlier = goes_on ? streak.turns : 0;
    const bool hopeless = options.threshold > -1 && value.win_minus_loss < options.threshold;
    streak = {.last_move = move, .turns = hopeless ? earlier + 1 : 0};
    const auto points = static_cast<float>(position.width() * position.height());
    const bool is_close = options.least_deficit > 0 && value.lead > -options.least_deficit;
    return streak.turns >= std::max(options.moves, 1) && !is_close &&
           static_cast<float>(move) >= options.least_moves * points &&
           !is_catching_up(position, value.lead);
  }

 private:
  /// White starts a handicap game lost, and needs time for Black's mistakes. As in KataGo, it plays
  /// on while it is near to a schedule that makes up the head start between 20% and 60% of the
  /// board.
  static bool is_catching_up(const Position& position, float lead) {
    const float start = head_start(position);
    if (position.color_to_move() != Color::white || start <= 0.9f) return false;
    const float filled = static_cast<float>(position.move_count()) /
                         static_cast<float>(position.width() * position.height());
    const float still_due = std::clamp((0.6f - filled) / 0.4f, 0.0f, 1.0f);
    return filled <= 0.2f || lead > -start * (still_due + 0.15f) - 5;
  }

  struct Streak {
    int last_move = 0;
    int turns = 0;
  };

  std::array<Streak, 2> streaks_{};
};

}  // namespace hornbeam::go
