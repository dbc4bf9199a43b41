#include "hornbeam/play/clock.hpp"

#include <algorithm>

#include "hornbeam/core/random.hpp"

#include "support/catch.hpp"

namespace {

using hornbeam::Clock;
using hornbeam::Pace;
using hornbeam::Seconds;
using hornbeam::time_for_move;

/// Charges a move as a referee would. Returns false if the flag falls.
bool charge(Clock& clock, const Clock& start, Seconds used) {
  const Seconds from_main = clock.period_moves > 0 ? std::min(used, clock.main) : used;
  clock.main -= from_main;
  if (clock.main < Seconds(0)) return false;
  if (clock.period_moves > 0 && clock.main == Seconds(0)) {
    if (clock.period_moves_left == 0) {
      clock.period_left = clock.period;
      clock.period_moves_left = clock.period_moves;
    }
    clock.period_left -= used - from_main;
    --clock.period_moves_left;
    return clock.period_left >= Seconds(0);
  }
  clock.main += clock.increment;
  if (clock.moves_to_go == 1) {
    clock.main += start.main;
    clock.moves_to_go = start.moves_to_go;
  } else if (clock.moves_to_go > 1) {
    --clock.moves_to_go;
  }
  return true;
}

/// The time spent thinking in a game. Each move loses `lag`, and one in ten the whole overhead.
Seconds play_game(const Clock& start, int moves, Pace pace, Seconds lag, bool prunes) {
  hornbeam::Random random(7);
  Clock clock = start;
  Seconds total{};
  for (int move = 1; move <= moves; ++move) {
    const Seconds allowed = time_for_move(clock, pace);
    const Seconds used = prunes && random.uniform() < 0.5 ? allowed * random.uniform() : allowed;
    CAPTURE(move, start.main.count(), start.period.count(), pace.moves_left);
    REQUIRE(allowed >= Seconds(0));
    REQUIRE(charge(clock, start, used + (move % 10 == 0 ? pace.overhead : lag)));
    pace.saved = allowed - used;
    total += used;
  }
  return total;
}

}  // namespace

TEST_CASE("no kind of clock runs out, whatever the guess of the game's length") {
  const Clock clocks[] = {
      {.main = Seconds(300)},
      {.main = Seconds(10), .increment = Seconds(0.1)},
      {.main = Seconds(1), .increment = Seconds(5)},
      {.main = Seconds(60), .moves_to_go = 40},
      {.main = Seconds(1), .moves_to_go = 1},
      {.period = Seconds(1), .period_moves = 1},
      {.main = Seconds(30), .period = Seconds(5), .period_moves = 1},
      {.main = Seconds(60), .period = Seconds(30), .period_moves = 25},
  };
  for (const Clock& clock : clocks) {
    for (const double guess : {0.0, 25.0, 150.0}) {
      const Pace pace{.overhead = Seconds(0.1), .moves_left = guess};
      const int moves = clock.main == Seconds(300) && guess == 0 ? 100 : 150;
      play_game(clock, moves, pace, Seconds(0.002), false);
      play_game(clock, moves, pace, Seconds(0.002), true);
    }
  }
}

TEST_CASE("most of every kind of clock is used") {
  const auto used = [](const Clock& clock, int moves) {
    return play_game(clock, moves, {.overhead = Seconds(0.1), .moves_left = 30}, {}, false).count();
  };
  CHECK(used({.main = Seconds(300)}, 60) > 0.8 * 300);
  CHECK(used({.main = Seconds(10), .increment = Seconds(0.1)}, 60) > 0.75 * 16);
  CHECK(used({.main = Seconds(60), .moves_to_go = 40}, 40) > 0.9 * 60);
  CHECK(used({.period = Seconds(10), .period_moves = 1}, 10) > 0.9 * 100);
  CHECK(used({.period = Seconds(60), .period_moves = 10}, 20) > 0.9 * 120);
}

TEST_CASE("an empty or negative clock gives no time") {
  const Pace pace{.overhead = Seconds(0.2), .saved = Seconds(5)};
  for (const double left : {0.003, 0.0, -7.0}) {
    CHECK(time_for_move({.main = Seconds(left), .increment = Seconds(2)}, pace).count() == 0);
  }
}

TEST_CASE("a long main time before a short period is shared, not spent on one move") {
  const Clock clock{.main = Seconds(824), .period = Seconds(20), .period_moves = 1};
  CHECK(time_for_move(clock, {}) > Seconds(20));
  CHECK(time_for_move(clock, {}) < Seconds(60));
}

TEST_CASE("what smart pruning saved goes to the next move") {
  const Clock clock{.main = Seconds(100)};
  const Seconds extra = time_for_move(clock, {.saved = Seconds(2)}) - time_for_move(clock, {});
  CHECK_THAT(extra.count(), near(2, 0.1));
}
