#include "hornbeam/play/tune.hpp"

#include <cmath>
#include <set>

#include "support/catch.hpp"

namespace tune_tests {
using namespace hornbeam;

/// Each player names a number, and the greater wins.
struct Duel {
  using Move = int;

  int opening = 0;
  std::vector<int> named{};

  [[nodiscard]] int to_move() const { return static_cast<int>(named.size() % 2); }
  static void legal_moves(MoveList<Move>& moves) {
    for (int number = 0; number < 100; ++number) moves.push_back(number);
  }
  void play(Move number) { named.push_back(number); }
  [[nodiscard]] std::optional<Outcome> outcome() const {
    if (named.size() < 2) return std::nullopt;
    return named[0] == named[1] ? Outcome::draw() : Outcome::won_by(named[0] > named[1] ? 0 : 1);
  }
};

/// It is best at 3 and -1, and otherwise down to luck. The third value does nothing.
MatchPlayer<Duel> player(const std::vector<double>& values, std::size_t game) {
  const double loss = std::pow(values[0] - 3, 2) + 4 * std::pow(values[1] + 1, 2);
  return [loss, game](const Duel& duel, std::span<const int>) {
    const double luck = Random(combined_hash(game, duel.to_move())).normal();
    return std::optional(static_cast<int>(std::clamp(70 + 10 * luck - loss, 0.0, 99.0)));
  };
}

std::vector<Tunable> tunables() {
  return {{"a", 6, 0, 8}, {"b <&>", 0.5, -3, 1}, {"idle", 0, 0, 1}};
}

Tuned tuned(const TuneOptions& options) {
  return tune_strength<Duel>({{1}}, {{2}}, tunables(), player, options);
}

TEST_CASE("tuning finds the best constants, and confirms them on other openings") {
  std::mutex mutex;
  std::set<std::pair<bool, int>> seen;  // Whether it has the start's values, and the opening.
  const auto watched = [&](const std::vector<double>& values, std::size_t game) {
    return [&, values, game](const Duel& duel, std::span<const int> moves) {
      const std::scoped_lock lock(mutex);
      seen.emplace(values == std::vector{6.0, 0.5, 0.0}, duel.opening);
      if (values[2] < 0 || values[2] > 1) seen.emplace(false, -1);
      return player(values, game)(duel, moves);
    };
  };
  const Tuned result = tune_strength<Duel>({{1}}, {{2}}, tunables(), watched,
                                           {.tuning = {.games = 4000, .parallel = GENERATE(1, 3)}});
  CHECK_THAT(result.spsa.estimate()[0], near(3, 0.7));
  CHECK_THAT(result.spsa.estimate()[1], near(-1, 0.35));
  CHECK(result.confirmation.games() == 400);
  CHECK(estimate_elo(result.confirmation).low > 200);
  CHECK(seen == std::set<std::pair<bool, int>>{{false, 1}, {false, 2}, {true, 2}});
}

TEST_CASE("a tuning that was stopped resumes to the same values") {
  StopSource stop;
  std::vector<PlayedGame> played;
  TuneOptions options{.tuning = {.games = 200, .stop = stop.get_token()}};
  options.tuning.progress = [&](const PlayedGame& game, const MatchScore&) {
    played.push_back(game);
  };
  options.progress = [&](const Spsa& spsa) {
    if (spsa.games() == 77) stop.request_stop();
  };
  CHECK(tuned(options).confirmation.games() == 0);
  REQUIRE(played.size() == 77);
  CHECK(tuned({.tuning = {.games = 200, .played = played}}).spsa.path() ==
        tuned({.tuning = {.games = 200}}).spsa.path());
}

TEST_CASE("a tuning's chart keeps names as text, and bad plans are refused before any game") {
  const std::string chart = to_svg(Spsa(tunables()));
  CHECK_THAT(chart, mentions("b &lt;&amp;&gt;: 0.500 to 0.500"));
  CHECK_THAT(chart, !mentions("nan"));
  CHECK_THROWS_WITH(Spsa({}), mentions("nothing"));
  CHECK_THROWS_WITH(Spsa({{"c", 2, 0, 1}}), mentions("c: starts at 2, outside"));
  CHECK_THROWS_WITH(Spsa({{"c", 1, 1, 1}}), mentions("c: needs a finite range"));
  CHECK_THROWS_WITH(Spsa({{"c", 1, 0, 1, 0}}), mentions("c: needs a step"));
  CHECK_THROWS_WITH(tuned({.tuning = {.sprt = Sprt{}}}), mentions("SPRT"));
  CHECK_THROWS_WITH(tuned({.confirmation = {.games = 3}, .progress = [](const Spsa&) { FAIL(); }}),
                    mentions("even"));
}

}  // namespace tune_tests
