// Learned dynamics together with all else that a search does.
#include "hornbeam/search/tree_file.hpp"

#include "support/temporary_folder.hpp"
#include "worlds.hpp"

namespace dynamics {
namespace {

constexpr LatentGame start{{7, {.actions = 6, .outcomes = 5, .players = 2, .scale = 64}}};
constexpr hornbeam::SearchOptions with_state{.payload_bytes = sizeof(RewardedGame)};

/// The nodes whose state or reward is not the one that the true game has there.
template <class View>
int wrong_nodes(const View& node, const RewardedGame& truth) {
  RewardedGame kept;
  if (node.payload().empty()) return 0;  // It was recycled.
  std::memcpy(&kept, node.payload().data(), sizeof kept);
  int wrong = kept.state != truth.state || node.is_chance() != truth.chance ? 1 : 0;
  for (const View& child : node.children()) {
    RewardedGame next = truth;
    wrong += child.reward() != next.play(child.move()) ? 1 : 0;
    wrong += wrong_nodes(child, next);
  }
  return wrong;
}

TEST_CASE("each node gets the state that follows from its parent's, on any threads and budget") {
  hornbeam::SearchOptions options = with_state;
  options.memory_bytes = GENERATE(30'000, 10'000'000);
  Exact<LatentGame> search(start, options);
  const auto report = search.run(LatentEvaluator{}, {.visits = 3000, .threads = GENERATE(1, 8)});
  CHECK(report.visits == 3000);
  CHECK(report.memory_bytes <= options.memory_bytes);
  CHECK(report.memory_bytes > std::min<std::size_t>(3000 * sizeof(RewardedGame), 20'000));
  CHECK(wrong_nodes(search.root(), start.observed) == 0);
}

TEST_CASE("a recycled move keeps its learned reward while it waits for a new evaluation") {
  Exact<LatentGame> search(
      start, {.memory_bytes = 100'000, .payload_bytes = sizeof(RewardedGame), .recycle = false});
  REQUIRE(search.run(LatentEvaluator{}, {}).stop_reason == StopReason::memory);
  REQUIRE(search.recycle());
  const auto before = tree_of(search);
  Batch<LatentGame> batch{LatentEvaluator{}, 64};
  search.gather(batch);
  CHECK(batch.size() > 16);
  CHECK(tree_of(search) == before);
}

TEST_CASE("a changed model is noticed, and the same one is not mistaken for another") {
  float shift = 0;
  const auto evaluator = [&shift](const hornbeam::Leaf<LatentGame>& leaf) {
    LatentEvaluator{}.answer(LatentEvaluator::row_of(leaf), leaf);
    return leaf.value() + shift;
  };
  Exact<LatentGame> search(start, {.payload_bytes = sizeof(RewardedGame), .kept_moves = 2});
  const auto evaluations = [&](std::uint64_t more) {
    const hornbeam::RunOptions<LatentGame> limits{
        .visits = search.root().visits() + more, .batch = 1, .repeatable = true};
    return search.run(evaluator, limits).counters.evaluations;
  };
  evaluations(100);
  search.set_options({.seed = 1, .payload_bytes = sizeof(RewardedGame), .kept_moves = 2});
  CHECK(evaluations(10) == 10);
  shift = 5;
  CHECK(evaluations(10) == 120);

  search.advance(search.report().best_move);
  search.advance(
      std::ranges::min(search.report().moves, {}, [](auto& move) { return move.visits; }).move);
  REQUIRE(search.root().visits() == 0);
  evaluations(10);
  REQUIRE(search.take_back());
  CHECK(evaluations(10) == 10);
  CHECK_THROWS_WITH(search.set_options({}), mentions("payload_bytes"));
}

TEST_CASE("a kept subtree keeps its states, also through a file") {
  const TemporaryFolder folder;
  const LatentEvaluator model;
  const auto evaluator = [&model](const hornbeam::Leaf<LatentGame>& leaf) {
    model.answer(LatentEvaluator::row_of(leaf), leaf);
    return leaf.value();
  };
  Exact<LatentGame> search(start, with_state);
  RewardedGame truth = start.observed;
  for (int ply = 0; ply < 2; ++ply) {
    const auto move = search.run(evaluator, {.visits = 1000}).best_move;
    truth.play(move);
    search.advance(move);
    // The position still holds the first observation, which must not count against the tree.
    const std::uint64_t kept = search.root().visits();
    CHECK(search.run(evaluator, {.visits = kept + 10}).counters.evaluations == 10);
    CHECK(wrong_nodes(search.root(), truth) == 0);
  }
  save_tree(search, folder.path / "tree");
  Exact<LatentGame> loaded(search.position(), with_state);
  load_tree(loaded, folder.path / "tree", evaluator);
  CHECK(tree_of(loaded) == tree_of(search));
  CHECK(wrong_nodes(loaded.root(), truth) == 0);
}

TEST_CASE("a saved tree is refused for another observation, which only the model can tell") {
  struct Named : LatentEvaluator {
    static std::uint64_t fingerprint() { return 5; }
  };
  const TemporaryFolder folder;
  Exact<LatentGame> search(start, with_state);
  search.run(Named{}, {.visits = 50});
  save_tree(search, folder.path / "tree");
  CHECK_NOTHROW(load_tree(search, folder.path / "tree", Named{}));
  search.reset({{8, start.observed.rules}});
  CHECK_THROWS_WITH(load_tree(search, folder.path / "tree", Named{}),
                    mentions("saved for another"));
}

TEST_CASE("a cache and a repeatable run carry the states, rewards and discounts") {
  const auto tree_with = [](const auto& evaluator, int threads, float discount) {
    Exact<LatentGame> search(start, with_state);
    search.set_values({.discount = discount});
    search.run(evaluator, {.visits = 300, .threads = threads, .repeatable = true});
    CHECK(wrong_nodes(search.root(), start.observed) == 0);
    return tree_of(search);
  };
  const hornbeam::Cached cached{LatentEvaluator{true}, 1 << 20};
  for (const float discount : {0.9f, 0.9f, 0.5f})
    CHECK(tree_with(cached, 3, discount) == tree_with(LatentEvaluator{true}, 1, discount));
}

TEST_CASE("a model's fault names the moves leading there, and the search can go on") {
  struct Faulty : LatentEvaluator {
    const int* fault = nullptr;
    void evaluate(Inputs& inputs, hornbeam::Results<LatentGame> results) const {
      LatentEvaluator::evaluate(inputs, results);
      if (!inputs[0].move) return;
      if (*fault == 1) results[0].reward() = INFINITY;
      if (*fault == 2) results[0].discount() = 2;
      if (*fault == 3) results[0].priors()[0] = -1;
    }
  };
  auto [fault, cause] = GENERATE(std::pair(1, "a reward that is NaN or infinite"),
                                 std::pair(2, "the discount 2"), std::pair(3, "a negative prior"));
  Exact<LatentGame> search({{1, {.actions = 2, .outcomes = 2}}}, with_state);
  const Faulty faulty{{}, &fault};
  CHECK_THROWS_WITH(search.run(faulty, {.visits = 5}), mentions("after 1: ") && mentions(cause));
  const hornbeam::Cached cached{faulty, 1 << 16};
  CHECK_THROWS_WITH(search.run(cached, {.visits = 5, .repeatable = GENERATE(false, true)}),
                    mentions("after 1: "));
  fault = 0;
  CHECK(search.run(faulty, {.visits = 5}).visits == 5);
}

}  // namespace
}  // namespace dynamics
