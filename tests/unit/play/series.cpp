#include "hornbeam/play/series.hpp"

#include "hornbeam/play/match.hpp"

#include "support/catch.hpp"

namespace series {

/// Each player in turn names a stake of 1 or 2, and a coin that shows 1 one time in four multiplies
/// it. The last seat also gets 10 for nothing.
template <int Players>
struct Stakes {
  using Move = int;
  using Value = std::array<float, Players>;

  int moves = 0;
  int stake = 0;
  float heads = 0.25f;

  [[nodiscard]] int to_move() const { return moves / 2 % Players; }
  [[nodiscard]] bool is_chance() const { return moves % 2 == 1; }
  [[nodiscard]] float probability(Move face) const { return face == 1 ? heads : 0.75f; }
  void legal_moves(hornbeam::MoveList<Move>& list) const {
    list.push_back(1);
    list.push_back(is_chance() ? 0 : 2);
  }
  Value play(Move move) {
    Value reward{};
    reward[to_move()] = is_chance() ? static_cast<float>(stake * move) : 0;
    stake = move;
    ++moves;
    return reward;
  }
  [[nodiscard]] std::optional<Value> outcome() const {
    Value bonus{};
    bonus.back() = 10;
    return moves == 2 * Players ? std::optional(bonus) : std::nullopt;
  }
};

template <class G>
hornbeam::MakePlayer<G> staking(std::optional<int> stake) {
  return [stake](std::size_t) {
    return [stake](const G& position, std::span<const int> moves) {
      return !position.is_chance() && std::ssize(moves) == position.moves ? stake : -1;
    };
  };
}

}  // namespace series

template <int Players>
struct hornbeam::GameTraits<series::Stakes<Players>>
    : hornbeam::Traits<{.rewards = true, .chance = true}, hornbeam::PlayerReturns<Players>> {};

namespace series {
namespace {

using Three = Stakes<3>;

std::vector<hornbeam::MeanScore> play_three(const hornbeam::SeriesOptions& options,
                                            std::optional<int> third = 1, Three start = {}) {
  return hornbeam::play_series<Three>(
      {start}, {staking<Three>(2), staking<Three>(1), staking<Three>(third)}, options);
}

TEST_CASE("a series rotates the seats, and gives each entrant the same dice") {
  const auto scores = play_three({.games = 3000, .parallel = GENERATE(1, 3)});
  const double bonus = 10.0 / 3;
  CHECK_THAT(scores[0].mean - bonus, near(2 * (scores[1].mean - bonus), 1e-9));
  CHECK_THAT(scores[1].mean, near(scores[2].mean, 1e-9));
  CHECK_THAT(scores[1].mean, near(bonus + 0.25, 0.03));
  // The deviation of the mean of 3,000 coins.
  CHECK_THAT(scores[1].high - scores[1].mean, near(1.96 * std::sqrt(0.1875 / 3000), 0.001));
  CHECK(scores[0].games == 3000);
  CHECK(scores[0].wins == 1000);
  CHECK(play_three({.games = 3000, .seed = 1})[0].mean != scores[0].mean);
}

TEST_CASE("one player gets a mean score, whose interval holds the truth 95 times in 100") {
  using Solo = Stakes<1>;
  int covered = 0;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    const auto score =
        hornbeam::play_series<Solo>({{}}, {staking<Solo>(2)}, {.games = 100, .seed = seed}).at(0);
    covered += score.low < 10.5 && 10.5 < score.high ? 1 : 0;
  }
  CHECK(covered >= 180);
  CHECK(covered <= 198);
  const auto few = hornbeam::detail::mean_with_interval(std::vector{1.0, 2.0, 3.0, 6.0});
  CHECK_THAT(few.high, near(3 + 3.18245 * std::sqrt(14.0 / 12), 0.01));
}

TEST_CASE("a series counts whole rotations, and names what is wrong") {
  const hornbeam::StopSource source;
  const auto stop = [&](std::size_t game, auto) {
    if (game == 4) hornbeam::StopSource(source).request_stop();
  };
  const auto stopped = play_three({.progress = stop, .stop = source.get_token()});
  CHECK(stopped[0].games == 3);
  CHECK(std::isinf(stopped[0].high));
  CHECK(play_three({.max_moves = 5})[0].mean < 1);

  CHECK_THROWS_WITH(play_three({.games = 100}), mentions("a multiple of 3"));
  CHECK_THROWS_WITH(hornbeam::play_series<Three>({{}}, {staking<Three>(1)}), mentions("not 1"));
  CHECK_THROWS_WITH(play_three({}, 7), "game 0, move 5: the third player chose an illegal move");
  CHECK_THROWS_WITH(play_three({.parallel = 2}, std::nullopt), mentions("no player may resign"));
  CHECK_THROWS_WITH(play_three({}, 1, {.heads = 0.5f}),
                    "game 0, after 2: the probabilities of the outcomes sum to 1.25, not to 1");
}

TEST_CASE("a match of two rolls the dice, and the greater sum wins") {
  using Two = Stakes<2>;
  // Only the first seat gets to play, and both games of a pair have the same coin.
  const auto score = hornbeam::play_match<Two>({{}}, staking<Two>(2), staking<Two>(1),
                                               {.games = 2000, .max_moves = 2});
  CHECK(score.wins == score.losses);
  CHECK_THAT(score.wins, near(250, 45));
  CHECK(score.pairs[2] == 1000);
}

}  // namespace
}  // namespace series
