// `batch_growth` bounds the leaves of all batches together.
#include <atomic>
#include <chrono>
#include <thread>
#include <vector>

#include "unit/search/games.hpp"

namespace in_flight {
namespace {

/// Counts the leaves between `encode` and the end of `evaluate`.
struct Watching : SyntheticEvaluator {
  const Search<SyntheticGame>& search;
  mutable std::atomic<std::uint64_t> out = 0;
  mutable std::atomic<int> excesses = 0;
  mutable std::atomic<int> overlaps = 0;

  void encode(const Leaf& leaf, Inputs& inputs) const {
    const std::uint64_t leaves = ++out;
    excesses += leaves > 1 + search.root().visits() / 8 ? 1 : 0;
    SyntheticEvaluator::encode(leaf, inputs);
  }
  void evaluate(Inputs& inputs, hornbeam::Results<SyntheticGame> results) const {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));  // So that the others get ahead.
    SyntheticEvaluator::evaluate(inputs, results);
    overlaps += (out -= results.size()) > 0 ? 1 : 0;
  }
};

TEST_CASE("the threads of a run share one bound on the leaves in flight") {
  Search search{SyntheticGame{}};
  const Watching evaluator{{}, search};
  CHECK(search.run(evaluator, {.visits = 800, .threads = 16, .batch = 256}).visits == 800);
  CHECK(evaluator.excesses == 0);
  CHECK(evaluator.overlaps > 0);
}

TEST_CASE("so do batches of one's own, but for one leaf in an empty batch") {
  Search search{SyntheticGame{}};
  search.run(SyntheticEvaluator{}, {.visits = 160});
  Batch<SyntheticGame> first{SyntheticEvaluator{}, 256};
  Batch<SyntheticGame> second{SyntheticEvaluator{}, 256};
  while (search.gather(first) == Gathered::ready) continue;
  while (search.gather(second) == Gathered::ready) continue;
  CHECK(first.size() == 21);
  CHECK(second.size() == 1);
}

}  // namespace
}  // namespace in_flight
