#include "engines/go/gtp/game_clock.hpp"

#include "engines/common/cli/words.hpp"
#include "support/catch.hpp"

namespace clock_tests {
using namespace hornbeam;
using go_engine::GameClock;

GameClock clock_of(std::string_view words) { return GameClock::parse(tools::split_words(words)); }

double allowed(const GameClock& clock) {
  return clock.allowance(go::Position(), Seconds(0.1)).value().count();
}

TEST_CASE("main time that KGS reports with a stone is not spent on one move") {
  GameClock clock = clock_of("canadian 1780 20 1");
  clock.set_left(Seconds(824), 1);
  CHECK(allowed(clock) > 10);
  CHECK(allowed(clock) < 19.9);
}

TEST_CASE("a clock may be absent, or known only from time_left") {
  CHECK_FALSE(GameClock().allowance({}, {}));
  CHECK_FALSE(clock_of("none").allowance({}, {}));
  CHECK_FALSE(clock_of("canadian 0 1 0").allowance({}, {}));
  GameClock clock;
  clock.set_left(Seconds(-3), 0);
  CHECK(allowed(clock) == 0);
  clock.set_left(Seconds(50), 10);
  CHECK_THAT(allowed(clock), near(4.9, 0.1));
  clock.restart();
  CHECK_FALSE(clock.allowance({}, {}));
}

TEST_CASE("a period is mostly used, and the lag buffer is kept") {
  CHECK_THAT(allowed(clock_of("canadian 0 1 1")), near(0.85, 0.05));
  GameClock clock = clock_of("byoyomi 600 30 5");
  clock.set_left(Seconds(30), 3);
  CHECK_THAT(allowed(clock), near(28.4, 1.5));
  CHECK(allowed(clock_of("fischer-capped 6000 10 -1 2")) <= 1.9);
}

TEST_CASE("no kind of clock runs out in a long game without time_left") {
  struct Case {
    const char* words;
    double main, increment, period;
    int stones;
  };
  const Case rules =
      GENERATE(Case{"absolute 300", 300, 0, 0, 0}, Case{"byoyomi 60 5 3", 60, 0, 5, 1},
               Case{"canadian 60 30 10", 60, 0, 30, 10}, Case{"fischer 30 2", 30, 2, 0, 0},
               Case{"fischer-capped 30 2 30 -1", 30, 2, 0, 0});
  CAPTURE(rules.words);
  GameClock clock = clock_of(rules.words);
  double left = rules.main;
  double total = 0;
  int stones_left = 0;
  for (int move = 0; move < 300; ++move) {
    const double spent = allowed(clock) + 0.05;
    clock.spend(Seconds(spent));
    total += spent;
    left -= spent;
    if (left < 0 && stones_left == 0) {
      stones_left = rules.stones;
      left += rules.period;
    }
    REQUIRE(left >= 0);
    if (stones_left == 1) left = 0;
    stones_left = std::max(stones_left - 1, 0);
    left += rules.increment;
  }
  CHECK(total >
        0.7 * (rules.main + 300 * (rules.increment + rules.period / std::max(rules.stones, 1))));
}

TEST_CASE("a bad clock is named") {
  CHECK_THROWS_WITH(clock_of("hourglass 5"), mentions("hourglass"));
  CHECK_THROWS_WITH(clock_of("byoyomi 5 5"), mentions("takes 3 numbers"));
  CHECK_THROWS_WITH(clock_of("absolute nan"), mentions("nan"));
}

}  // namespace clock_tests
