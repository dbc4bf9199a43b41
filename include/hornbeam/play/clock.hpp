#pragma once

#include <algorithm>

#include "hornbeam/core/seconds.hpp"

namespace hornbeam {

/// One player's clock. Fields left at 0 do not apply, so `main` alone is sudden death.
struct Clock {
  Seconds main{};       ///< What is left of the main time; may be negative.
  Seconds increment{};  ///< Added after each move.
  int moves_to_go = 0;  ///< Until the main time is topped up.

  /// Overtime, once the main time is gone: `period_moves` moves in each `period`. One move is
  /// byo-yomi, and more are Canadian overtime. Spare byo-yomi periods are never spent.
  Seconds period{};
  int period_moves = 0;
  /// While in overtime: what is left of the running period. At 0 moves, a whole period is.
  Seconds period_left{};
  int period_moves_left = 0;
};

/// What the engine knows beside the clock.
struct Pace {
  Seconds overhead{};      ///< The most that a move may lose between the engine and the clock.
  double moves_left = 40;  ///< This player's, as a guess.
  /// The last move's allowance less the time that it took: what smart pruning saved.
  Seconds saved{};
};

namespace detail {

/// A share of `time`, which must last for `moves` moves. `last` says that it then lapses.
inline Seconds share_of(Seconds time, Seconds increment, double moves, bool last,
                        const Pace& pace) {
  const Seconds usable = std::max(time - pace.overhead, Seconds(0));
  // The overhead is a worst case, so later moves do not reserve all of theirs on a short clock.
  const Seconds reserve = std::min(pace.overhead * (moves - 1), usable / 4);
  const Seconds saved = std::clamp(pace.saved, Seconds(0), usable / 4);
  const Seconds even = (usable - reserve - saved + increment * (moves - 1)) / moves;
  return std::min(even + std::min(saved, 2 * even), usable * (last ? 0.95 : 0.5));
}

inline Seconds share_of_period(Seconds time, int moves, const Pace& pace) {
  return share_of(time, Seconds(0), moves, moves == 1, pace);
}

}  // namespace detail

/// How long to think. Never negative, and leaves the overhead on the clock if there is that much.
inline Seconds time_for_move(const Clock& clock, const Pace& pace) {
  const bool overtime = clock.period > Seconds(0) && clock.period_moves > 0;
  if (overtime && clock.main <= Seconds(0) && clock.period_moves_left > 0) {
    return detail::share_of_period(clock.period_left, clock.period_moves_left, pace);
  }
  // A guess of the game's length can be far too short, and the end of the clock is fatal.
  double moves = std::max(pace.moves_left, overtime ? 5.0 : 15.0);
  if (clock.moves_to_go > 0) moves = std::min<double>(moves, clock.moves_to_go);
  const Seconds from_main = detail::share_of(clock.main, std::max(clock.increment, Seconds(0)),
                                             moves, clock.moves_to_go == 1, pace);
  // Main time that runs out during a move only starts the first period, so its pace is always safe.
  if (!overtime) return from_main;
  return from_main + detail::share_of_period(clock.period, clock.period_moves, pace);
}

}  // namespace hornbeam
