#include "hornbeam/play/match.hpp"

#include <algorithm>
#include <stdexcept>

#include "support/catch.hpp"

namespace {

/// Players take one or two stones, and whoever takes the last wins. Multiples of three are lost.
struct Heap {
  using Move = int;

  int stones = 0;
  int player = 0;

  [[nodiscard]] int to_move() const { return player; }
  void legal_moves(hornbeam::MoveList<Move>& moves) const {
    for (int taken = 1; taken <= std::min(stones, 2); ++taken) moves.push_back(taken);
  }
  void play(Move taken) { *this = {stones - taken, player ^ 1}; }
  [[nodiscard]] std::optional<hornbeam::Outcome> outcome() const {
    if (stones > 0) return std::nullopt;
    return hornbeam::Outcome::won_by(player ^ 1);
  }
};

hornbeam::MakePlayer<Heap> taking(std::optional<int> (*rule)(int stones)) {
  return [rule](std::size_t) {
    return [rule](const Heap& heap, std::span<const int>) { return rule(heap.stones); };
  };
}

std::optional<int> wisely(int stones) { return std::max(stones % 3, 1); }
std::optional<int> singly(int /*stones*/) { return 1; }

using Pairs = std::array<std::size_t, 5>;

}  // namespace

TEST_CASE("a match plays each opening from both sides") {
  // Whoever starts wins at 1 stone, and only the wise player at 5, from either side.
  const std::vector<Heap> openings{{1}, {5, 1}, {5}};
  std::vector<int> results(12, 9);
  const hornbeam::MatchScore score = hornbeam::play_match(
      openings, taking(wisely), taking(singly),
      {.games = 12, .parallel = GENERATE(1, 3), .progress = [&](const auto& game, const auto&) {
         results.at(game.number) = game.result;
       }});
  CHECK(results == std::vector{1, -1, 1, 1, 1, 1, 1, -1, 1, 1, 1, 1});
  CHECK(score.pairs == Pairs{0, 0, 2, 0, 4});
  CHECK(score.wins == 10);
  CHECK(score.losses == 2);
}

TEST_CASE("a match resumes, and ends by resignation, move cap, test or request") {
  const auto play = [](const hornbeam::MatchOptions& options) {
    return hornbeam::play_match<Heap>({{5}}, taking(wisely), taking(singly), options);
  };
  CHECK(play({.games = 6, .played = {{1, -1}, {4, 0}}}).pairs == Pairs{0, 0, 1, 1, 1});
  CHECK(play({.games = 2, .max_moves = 2}).draws == 2);
  // Each sweep adds log(2 / (1 + 10^(-1/4))) = 0.247, and the bound is 2.944.
  CHECK(play({.games = 1000, .sprt = hornbeam::Sprt{0, 100}}).games() == 24);
  const hornbeam::StopSource source;
  const auto stop = [&](const auto&, const auto& score) {
    if (score.games() == 3) hornbeam::StopSource(source).request_stop();
  };
  CHECK(play({.progress = stop, .stop = source.get_token()}).games() == 3);
  const auto resigns = taking([](int) { return std::optional<int>(); });
  CHECK(hornbeam::play_match<Heap>({{5}}, resigns, taking(singly), {.games = 2}).losses == 2);

  CHECK_THROWS_WITH(play({.games = 3}), mentions("even"));
  CHECK_THROWS_WITH(play({.played = {{1, 0}, {1, 0}}}), mentions("game 1 is given twice"));
}

TEST_CASE("a player sees the moves so far, and its faults reach the caller") {
  const auto counting = [](std::size_t) {
    return [](const Heap& heap, std::span<const int> moves) {
      return heap.stones + moves.size() == 4 ? std::optional(1) : std::nullopt;
    };
  };
  CHECK(hornbeam::play_match<Heap>({{4}}, counting, taking(singly), {.games = 2}).wins == 1);

  const auto greedy = taking([](int) { return std::optional(3); });
  CHECK_THROWS_WITH(hornbeam::play_match<Heap>({{5}}, taking(singly), greedy),
                    "game 0, move 2: the second player chose an illegal move");
  const auto broken = taking([](int) -> std::optional<int> { throw std::range_error("broken"); });
  CHECK_THROWS_AS(hornbeam::play_match<Heap>({{5}}, broken, broken, {.parallel = 3}),
                  std::range_error);
}
