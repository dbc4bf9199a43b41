// Driving the search by hand, with `gather` and `apply`.

#include <thread>

#include "unit/search/games.hpp"

TEST_CASE("gather is ready, then blocked while its leaf is out, then done") {
  Search search{SyntheticGame{}};
  Batch<SyntheticGame> first{SyntheticEvaluator{}, 8};
  Batch<SyntheticGame> second{SyntheticEvaluator{}, 8};
  CHECK(search.gather(first) == Gathered::ready);
  CHECK(first.size() == 1);
  CHECK(search.gather(second) == Gathered::blocked);
  CHECK(second.empty());
  first.evaluate();
  first.apply();
  CHECK(first.empty());
  CHECK(search.gather(second, {.visits = 1}) == Gathered::done);
  CHECK(search.gather(second, {.visits = 2}) == Gathered::ready);
  CHECK(search.gather(first, {.visits = 2}) == Gathered::blocked);
}

TEST_CASE("the batch grows with the tree") {
  Search search{SyntheticGame{.actions = 30}};
  Batch<SyntheticGame> batch{SyntheticEvaluator{}, 128};
  std::size_t largest = 0;
  while (search.gather(batch, {.visits = 3000}) == Gathered::ready) {
    REQUIRE(batch.size() <= 1 + search.root().visits() / 8);
    largest = std::max(largest, batch.size());
    batch.evaluate();
    batch.apply();
  }
  CHECK(largest == 128);
  CHECK(search.root().visits() == 3000);
}

TEST_CASE("searches that share a batch get what each gets alone") {
  std::vector<Search<SyntheticGame>> searches;
  searches.reserve(20);
  for (std::uint32_t state = 0; state < 20; ++state) searches.emplace_back(SyntheticGame{state});
  Batch<SyntheticGame> batch{SyntheticEvaluator{}, 20};
  for (int round = 0; round < 100; ++round) {
    for (auto& search : searches) search.gather(batch, {.leaves = 1});
    REQUIRE(batch.full());
    batch.evaluate();
    batch.apply();
  }
  for (const auto& search : searches) {
    Search alone{search.position()};
    CHECK(visits_of(search.report()) ==
          visits_of(alone.run(SyntheticEvaluator{}, {.visits = 100, .batch = 1})));
  }
}

TEST_CASE("a dropped, overwritten or destroyed batch gives its leaves back") {
  Search search{SyntheticGame{}};
  search.run(SyntheticEvaluator{}, {.visits = 200});
  {
    Batch<SyntheticGame> batch{SyntheticEvaluator{}};
    search.gather(batch);
    CHECK(search.root().in_flight() >= batch.size());
    CHECK_THROWS_WITH(search.advance(search.report().best_move), mentions("a batch is out"));
    batch.drop();
    CHECK(inconsistent_nodes(search) == 0);
    search.gather(batch);
    batch = Batch<SyntheticGame>{SyntheticEvaluator{}};
    CHECK(inconsistent_nodes(search) == 0);
    search.gather(batch);
  }
  CHECK(inconsistent_nodes(search) == 0);
  CHECK(search.root().visits() == 200);
  CHECK(search.run(SyntheticEvaluator{}, {.visits = 201}).visits == 201);
}

TEST_CASE("applying a batch that was never evaluated is an error") {
  Search search{SyntheticGame{}};
  Batch<SyntheticGame> batch{SyntheticEvaluator{}};
  search.gather(batch);
  CHECK_THROWS_WITH(batch.apply(), mentions("unset"));
  CHECK(inconsistent_nodes(search) == 0);
}

TEST_CASE("a batch may be filled by hand on another thread, and may outlive its search") {
  Batch<SyntheticGame> batch{SyntheticEvaluator{}};
  {
    Search search{SyntheticGame{}};
    search.gather(batch);
    std::thread([&] {
      batch.results()[0].priors().back() = 1;
      batch.results()[0].value() =
          2.0f / static_cast<float>(batch.inputs<SyntheticEvaluator>()[0].actions);
      batch.apply();
    }).join();
    CHECK(search.report().value == 0.25f);
    CHECK(search.report().moves.front().prior == 1);
    search.gather(batch);
  }
  batch.evaluate();
  batch.apply();
  CHECK(batch.empty());
}

TEST_CASE("virtual loss spreads a batch over the root's moves") {
  const auto moves_taken = [](float virtual_loss) {
    Search search{Corridor{.width = 8},
                  {.batch_growth = 100},
                  hornbeam::Puct{.first_play = {.absolute = 0}, .virtual_loss = virtual_loss}};
    const auto favours_one = [](const hornbeam::Leaf<Corridor>& leaf) {
      leaf.priors()[0] = 1000;
      return 0.0f;
    };
    search.run(favours_one, {.visits = 9, .batch = 8});
    return search.root().children().size();
  };
  CHECK(moves_taken(0) == 1);
  CHECK(moves_taken(3) > 4);
}
