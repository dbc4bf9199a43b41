#include <algorithm>
#include <functional>

#include "games.hpp"

namespace {

std::vector<std::uint64_t> sorted_visits(const hornbeam::Report<SyntheticGame>& report) {
  std::vector<std::uint64_t> visits;
  for (const auto& move : report.moves) {
    if (move.visits > 0) visits.push_back(move.visits);
  }
  std::sort(visits.begin(), visits.end(), std::greater());
  return visits;
}

}  // namespace

TEST_CASE("sequential halving keeps to its schedule in batches and on threads") {
  // Three phases of 32 visits: 8 moves get 4 each, 4 get 8 more, and 2 get 16 more.
  const std::vector<std::uint64_t> schedule{28, 28, 12, 12, 4, 4, 4, 4};
  for (const std::size_t batch : {1, 5, 64}) {
    for (const int threads : {1, 3}) {
      INFO("batch " << batch << ", threads " << threads);
      Search search{SyntheticGame{.actions = 30}, {.gumbel = hornbeam::Gumbel{.considered = 8}}};
      const auto report =
          search.run(SyntheticEvaluator{}, {.visits = 97, .threads = threads, .batch = batch});
      CHECK(sorted_visits(report) == schedule);
      CHECK(report.moves.front().visits == 28);
      CHECK(inconsistent_nodes(search) == 0);
      if (batch == 64 && threads == 1) CHECK(report.counters.mean_batch() > 3);
    }
  }
}

TEST_CASE("the halving does not count the visits that a tree has kept") {
  Search search{SyntheticGame{.actions = 30}, {.gumbel = hornbeam::Gumbel{.considered = 4}}};
  search.advance(search.run(SyntheticEvaluator{}, {.visits = 400}).best_move);
  const auto kept = search.report();
  REQUIRE(kept.visits > 50);
  auto report = search.run(SyntheticEvaluator{}, {.visits = kept.visits + 16});
  for (auto& move : report.moves) {
    move.visits -= std::ranges::find(kept.moves, move.move, [](auto& m) { return m.move; })->visits;
  }
  CHECK(sorted_visits(report) == std::vector<std::uint64_t>{6, 6, 2, 2});
}

TEST_CASE("Gumbel noise samples the first move from the priors") {
  constexpr int draws = 1500;
  const SyntheticGame game{.actions = 5};
  Search search{game, {.gumbel = hornbeam::Gumbel{.considered = 1}}};
  std::vector<double> shares(game.actions);
  for (int draw = 0; draw < draws; ++draw) {
    search.reset(game);
    shares[search.run(SyntheticEvaluator{}, {.visits = 2}).best_move] += 1.0 / draws;
  }
  for (const auto& move : search.report().moves)
    CHECK_THAT(shares[move.move], near(move.prior, 0.04));
}

TEST_CASE("Gumbel search keeps to a restriction, and its policy sums to one") {
  Search search{Nim{}, {.gumbel = hornbeam::Gumbel{}}};
  search.restrict_root({1, 3});
  const auto report = search.run(hornbeam::RolloutEvaluator{}, {.visits = 41});
  REQUIRE(report.moves.size() == 2);
  CHECK(report.moves[0].visits == 20);
  CHECK_THAT(report.moves[0].policy + report.moves[1].policy, near(1, 1e-5));
  CHECK_THROWS_WITH(search.set_options({.gumbel = hornbeam::Gumbel{.considered = 0}}),
                    mentions("gumbel.considered"));
}

namespace {

/// One move ends it, and only the last of them wins.
struct SparseActions {
  using Move = int;

  int played = 0;

  [[nodiscard]] static int to_move() { return 0; }
  static void legal_moves(hornbeam::MoveList<Move>& moves) {
    for (const Move action : {3, 17, 35}) moves.push_back(action);
  }
  void play(Move action) { played = action; }
  [[nodiscard]] std::optional<hornbeam::Outcome> outcome() const {
    if (played == 0) return std::nullopt;
    return hornbeam::Outcome::won_by(played == 35 ? 0 : 1);
  }
};

}  // namespace

TEST_CASE("Gumbel search does not take an action's number for its place") {
  Search search{SparseActions{}, {.gumbel = hornbeam::Gumbel{.noise_scale = 0}}};
  const auto report = search.run(UniformEvaluator{}, {.visits = 13, .batch = 1});
  // Two rounds of three moves, and then three of the better two.
  CHECK(visits_of(report) == decltype(visits_of(report)){{35, 5}, {3, 5}, {17, 2}});
  CHECK(report.moves.front().policy > 0.99f);
}

TEST_CASE("the improved policy sums to one where all moves are level, and below the evaluation") {
  Search search{SparseActions{}, {.gumbel = hornbeam::Gumbel{}}};
  search.restrict_root({3, 17});
  const auto report = search.run(UniformEvaluator{}, {.visits = 10'001});
  CHECK_THAT(report.moves[0].policy, near(0.5, 1e-5));
  CHECK_THAT(report.moves[1].policy, near(0.5, 1e-5));
}
