#include <algorithm>
#include <atomic>

#include "hornbeam/core/threads.hpp"

#include "unit/search/games.hpp"

TEST_CASE("a warm cache gives what no cache gives") {
  // Keys are salted anew in each process, so the cache must be too large for a bucket to overflow.
  const hornbeam::Cached cached{SyntheticEvaluator{}, 64 << 20};
  const auto search_with = [](const auto& evaluator) {
    return Search{SyntheticGame{.actions = 20}}.run(evaluator, {.visits = 1000, .batch = 1});
  };
  const auto plain = search_with(SyntheticEvaluator{});
  const auto cold = search_with(cached);
  const auto warm = search_with(cached);
  CHECK(cold.counters.cache_hits == 0);
  CHECK(warm.counters.cache_hits == cold.counters.evaluations);
  CHECK(visits_of(warm) == visits_of(plain));
  CHECK(warm.value == plain.value);
}

TEST_CASE("nothing stale comes from the tree or the cache after the weights change") {
  struct Swapping : SyntheticEvaluator {
    const float* weights = nullptr;
    [[nodiscard]] std::uint64_t fingerprint() const { return *weights > 0 ? 1 : 2; }
    void evaluate(Inputs& inputs, hornbeam::Results<SyntheticGame> results) const {
      SyntheticEvaluator::evaluate(inputs, results);
      for (std::size_t row = 0; row < results.size(); ++row) results[row].value() = *weights;
    }
  };
  float weights = 0.5f;
  const hornbeam::AnyEvaluator<SyntheticGame> evaluator =
      hornbeam::Cached{Swapping{{}, &weights}, 1 << 20};
  Search search{SyntheticGame{}};
  search.run(evaluator, {.visits = 100});
  weights = -0.5f;
  CHECK(search.run(evaluator, {.visits = 1}).value == -0.5f);
}

TEST_CASE("a cache too small for any entry only misses") {
  const hornbeam::Cached cached{SyntheticEvaluator{}, 0};
  for (int round = 0; round < 2; ++round) {
    CHECK(Search{SyntheticGame{}}.run(cached, {.visits = 50}).counters.evaluations == 50);
  }
}

TEST_CASE("threads that overwrite a small cache never read a wrong entry") {
  hornbeam::detail::ByteCache cache(4096);
  std::atomic<int> hits = 0;
  std::atomic<int> wrong = 0;
  const auto hammer = [&](std::uint64_t seed) {
    hornbeam::Random random(seed);
    for (int i = 0; i < 20'000; ++i) {
      const std::uint64_t key = random.below(200);
      const std::vector<std::byte> right(1 + key % 90, static_cast<std::byte>(key));
      std::vector<std::byte> bytes(right.size());
      if (cache.find(key, {bytes})) {
        ++(bytes == right ? hits : wrong);
      } else {
        bytes = right;
        cache.insert(key, {bytes});
      }
    }
  };
  {
    std::vector<hornbeam::JoiningThread> threads;
    threads.reserve(4);
    for (int seed = 0; seed < 4; ++seed) threads.emplace_back([&, seed] { hammer(seed); });
  }
  CHECK(hits > 1000);
  CHECK(wrong == 0);
}

TEST_CASE("evaluate mixes cached and fresh rows in order") {
  const hornbeam::Cached cached{SyntheticEvaluator{}, 1 << 20};
  const std::vector<SyntheticGame> positions{{5}, {6}, {7}, {8}};
  hornbeam::evaluate(cached, std::vector{positions[0], positions[2]});
  const auto mixed = hornbeam::evaluate(cached, positions);
  const auto plain = hornbeam::evaluate(SyntheticEvaluator{}, positions);
  for (std::size_t i = 0; i < positions.size(); ++i) {
    CHECK(mixed[i].value == plain[i].value);
    CHECK(mixed[i].priors == plain[i].priors);
  }
  CHECK(plain[0].value != plain[1].value);
  CHECK_THROWS_WITH(hornbeam::evaluate(UniformEvaluator{}, std::vector{Nim{1}, Nim{0}}),
                    mentions("position 1 has no legal move"));
}
