#include "maze.hpp"

namespace {

using hornbeam::Recompute;

}  // namespace

TEST_CASE("with no method on, recomputed values are the running means") {
  Search plain{SyntheticGame{}};
  Search recomputed{SyntheticGame{}, {.recompute = Recompute{}}};
  const auto expected = plain.run(SyntheticEvaluator{}, {.visits = 300});
  const auto report = recomputed.run(SyntheticEvaluator{}, {.visits = 300});
  CHECK(visits_of(report) == visits_of(expected));
  CHECK_THAT(report.value, near(expected.value, 1e-5));
}

TEST_CASE("a graph evaluates each position once") {
  const Maze maze{.rooms = 12, .last_move = 8, .endings = 0};
  Search tree{maze};
  Search graph{maze, {.recompute = Recompute{.transpositions = true}}};
  const auto report = graph.run(guess, {.visits = 3000, .batch = 4});
  CHECK(report.visits == 3000);
  CHECK(report.counters.playouts() == 3000);
  CHECK(report.counters.transpositions > 0);
  CHECK(report.counters.evaluations <= 12 * 8);
  CHECK(tree.run(guess, {.visits = 3000, .batch = 4}).counters.evaluations > 5 * 12 * 8);
  CHECK_THROWS_WITH(Search(Nim{}, {.recompute = Recompute{.transpositions = true}}),
                    mentions("transposition_key"));
}

TEST_CASE("a graph plays no illegal move where histories that shared a key part again") {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    Search search{Maze{.seed = seed, .rooms = 25, .endings = 0, .bans_returns = true},
                  {.kept_moves = 1, .recompute = all_methods}};
    for (int move = 0; move < 8; ++move) {
      const std::uint64_t visits = search.root().visits() + 300;
      const auto report = search.run(guess, {.visits = visits, .threads = 3, .batch = 4});
      REQUIRE(report.visits == visits);
      search.advance(report.best_move);
    }
    CHECK(inconsistent_nodes(search, false) == 0);
  }
}

TEST_CASE("a graph gives its memory back over a long game", "[serial]") {
  Search search{Maze{.rooms = 200, .endings = 0}, {.recompute = all_methods}};
  std::size_t early = 0;
  for (int move = 0; move < 150; ++move) {
    const auto report = search.run(guess, {.visits = 300});
    if (move < 30) early = std::max(early, report.memory_bytes);
    REQUIRE(report.memory_bytes <= 2 * early);
    search.advance(report.best_move);
  }
}

TEST_CASE("the weights follow KataGo's formulas") {
  std::vector<hornbeam::ChildStats> noisy{{0.8f, 0.5f, 10}, {0.1f, 0.35f, 20}, {0.1f, 0.9f, 20}};
  hornbeam::NoisePruning{0.15f}.weigh(noisy);
  CHECK(noisy[0].weight == 10);
  CHECK_THAT(noisy[1].weight, near(2.5 + 17.5 / std::exp(1), 1e-4));
  CHECK(noisy[2].weight == 20);

  // Each is z = +-sqrt(3) from the mean, where the distribution is 1/2 +- (1/4 + 1/(2 pi)).
  std::vector<hornbeam::ChildStats> pair{{0.5f, 1, 4}, {0.5f, -1, 4}};
  hornbeam::ValueWeighting{1}.weigh(pair);
  CHECK_THAT(pair[0].weight, near(8 * (0.75 + 0.5 / std::numbers::pi), 2e-3));
  CHECK_THAT(pair[0].weight + pair[1].weight, near(8, 1e-5));
}

TEST_CASE("weighting raises a node's value towards that of its best moves") {
  const auto value = [](const Recompute& recompute) {
    Search search{
        SyntheticGame{.actions = 20}, {.recompute = recompute}, hornbeam::Puct{.c_init = 50}};
    return search.run(SyntheticEvaluator{}, {.visits = 12, .batch = 1}).value;
  };
  CHECK(value({.value_weighting = 1}) > value({}) + 0.02f);
}

TEST_CASE("subtree value bias learns an error that goes with a pattern") {
  // Every room is even, but those of one pattern look good.
  const auto misled = [](const hornbeam::Leaf<Maze>& leaf) {
    return leaf.position().pattern_key() == 3 ? 0.5f : 0.0f;
  };
  Search search{Maze{.rooms = 700, .endings = 0}, {.recompute = Recompute{.subtree_bias = 1}}};
  search.run(misled, {.visits = 2000});
  auto& biases = hornbeam::detail::SearchAccess::core(search).biases;
  CHECK_THAT(biases.peek(3).mean(), near(-0.5, 0.1));
  CHECK_THAT(biases.peek(4).mean(), near(0, 0.1));
}

TEST_CASE("exploration grows with the variance") {
  const hornbeam::Puct rule{.c_init = 1, .c_factor = 0, .variance_scaling = 0.85f};
  const auto bonus = [&](std::optional<float> utility_sq) {
    return rule.scorer({.visits = 100, .utility_sq = utility_sq})({.prior = 0.1f, .visits = 9});
  };
  CHECK_THAT(bonus(std::nullopt), near(0.1, 1e-6));
  CHECK_THAT(bonus(0.64f), near(0.1 * (1 + 0.85 * (std::sqrt(64.32 / 101) / 0.4 - 1)), 1e-5));
  CHECK(bonus(0) < 0.03f);
}
