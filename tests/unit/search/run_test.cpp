// Limits, threads and failures of `run`.

#include <atomic>
#include <cmath>
#include <optional>
#include <stdexcept>
#include <thread>

#include "hornbeam/core/threads.hpp"

#include "games.hpp"

namespace {

/// Spoils one row of the first batch of at least 64.
struct Faulty : SyntheticEvaluator {
  enum Fault { throws, nan_value, nan_prior, logits, skips };

  Fault fault = throws;
  std::atomic<bool>* armed = nullptr;

  void evaluate(Inputs& inputs, hornbeam::Results<SyntheticGame> results) const {
    const bool strikes = results.size() > 17 && armed->exchange(false);
    for (std::size_t row = 0; row < results.size(); ++row) {
      if (!strikes || row != 17 || fault != skips) inputs[row].judge(results[row]);
    }
    if (!strikes) return;
    results[0].value() = 1;  // Valid, but it must be thrown away with the rest.
    if (fault == throws) throw std::runtime_error("lost the device at row 17");
    if (fault == nan_value) results[17].value() = NAN;
    if (fault == nan_prior) results[17].priors()[0] = NAN;
    if (fault == logits) results[17].priors()[0] = -0.5f;
  }
};

/// The synthetic evaluator never gives a value of 1.
int certain_nodes(const hornbeam::NodeView<SyntheticGame>& node) {
  int count = node.value() == 1 ? 1 : 0;
  for (const auto& child : node.children()) count += certain_nodes(child);
  return count;
}

float always_half(const hornbeam::Leaf<Nim>& /*leaf*/) { return 0.5f; }

}  // namespace

TEST_CASE("the limit on visits is exact at any thread count and batch size") {
  const int threads = GENERATE(1, 2, 7);
  const std::size_t batch = GENERATE(1, 5, 256);
  Search search{SyntheticGame{}};
  for (const std::uint64_t visits : {1, 2, 777}) {
    const auto report =
        search.run(SyntheticEvaluator{}, {.visits = visits, .threads = threads, .batch = batch});
    CHECK(report.visits == visits);
    CHECK(report.stop_reason == StopReason::visits);
  }
  CHECK(search.report().counters.playouts() == 775);
  CHECK(inconsistent_nodes(search) == 0);
}

TEST_CASE("96 threads leave one tree consistent while it is read and recycled") {
  Search search{SyntheticGame{.actions = 12}, {.noise = {.fraction = 0.25f}}};
  const hornbeam::Cached evaluator{SyntheticEvaluator{}, 1 << 16};
  for (int move = 0; move < 3; ++move) {
    std::atomic<bool> in_range = true;
    std::optional<hornbeam::JoiningThread> reader([&](const hornbeam::StopToken& stop) {
      while (!stop.stop_requested()) {
        if (std::abs(search.report().value) > 1) in_range = false;
        std::this_thread::yield();
      }
    });
    const std::uint64_t kept = search.root().visits();
    const auto report = search.run(evaluator, {.visits = kept + 20'000, .threads = 96, .batch = 4});
    reader.reset();
    CHECK(in_range);
    CHECK(report.visits == kept + 20'000);
    CHECK(report.counters.playouts() == 20'000);
    CHECK(inconsistent_nodes(search) == 0);
    search.advance(report.best_move);
  }
}

TEST_CASE("threads agree on a game that is mostly finished positions") {
  Search search{NimWithUndo{{9}}};
  const auto report = search.run(hornbeam::RolloutEvaluator{}, {.visits = 50'000, .threads = 16});
  CHECK(report.best_move == 1);
  CHECK(report.counters.finished_games > 40'000);
  CHECK(inconsistent_nodes(search) == 0);
}

TEST_CASE("one legal move, a large batch and random stops leave nothing in flight") {
  hornbeam::Random random(1);
  for (int round = 0; round < 30; ++round) {
    Search search{Corridor{}};
    hornbeam::StopSource source;
    std::atomic<int> left = 1 + static_cast<int>(random.below(200));
    const auto stops = [&](const hornbeam::Leaf<Corridor>&) {
      if (--left == 0) source.request_stop();
      return 0.0f;
    };
    const auto report = search.run(stops, {.threads = 3, .batch = 256, .stop = source.get_token()});
    CHECK(report.stop_reason == StopReason::requested);
    CHECK(report.visits == report.counters.evaluations);
    CHECK(inconsistent_nodes(search) == 0);
  }
}

namespace {

struct DividesByVisits {
  static auto scorer(const hornbeam::ParentStats& /*parent*/) {
    return [](const hornbeam::ChildStats& child) { return child.utility / child.weight; };
  }
};

}  // namespace

TEST_CASE("a rule that gives NaN for untried moves is named") {
  Search search{Nim{}, {}, DividesByVisits{}};
  CHECK_THROWS_WITH(search.run(UniformEvaluator{}, {.visits = 50}), mentions("selection rule"));
}

TEST_CASE("a run that is over before it starts still evaluates the root") {
  Search search{SyntheticGame{.actions = 20}};
  const auto report =
      search.run(SyntheticEvaluator{}, {.time = hornbeam::Seconds(-1), .threads = 4});
  CHECK(report.stop_reason == StopReason::time);
  CHECK(report.visits == 1);
  for (const auto& move : report.moves) CHECK(move.prior <= report.moves.front().prior);
}

TEST_CASE("under a limit on time, batches start small even on a kept tree") {
  struct Recording : SyntheticEvaluator {
    mutable std::vector<std::size_t> sizes;
    static std::uint64_t fingerprint() { return 5; }
    void evaluate(Inputs& inputs, hornbeam::Results<SyntheticGame> results) const {
      sizes.push_back(results.size());
      SyntheticEvaluator::evaluate(inputs, results);
    }
  };
  Search search{SyntheticGame{.actions = 30}};
  const Recording evaluator;
  search.run(evaluator, {.visits = 5000});
  evaluator.sizes.clear();
  search.run(evaluator, {.visits = 6000, .time = std::chrono::hours(1), .batch = 64});
  REQUIRE(evaluator.sizes.size() > 8);
  CHECK(std::vector(evaluator.sizes.begin(), evaluator.sizes.begin() + 6) ==
        std::vector<std::size_t>{1, 2, 4, 8, 16, 32});
}

TEST_CASE("a game after a reset is not the same game again") {
  Search search{Nim{40}};
  const auto first = visits_of(search.run(hornbeam::RolloutEvaluator{}, {.visits = 1000}));
  search.reset(Nim{40});
  CHECK(visits_of(search.run(hornbeam::RolloutEvaluator{}, {.visits = 1000})) != first);
}

TEST_CASE("an evaluator is copied when kept, and may be a plain function") {
  const auto make = [] {
    const auto local = [values = std::vector{0.25f}](const hornbeam::Leaf<Nim>&) {
      return values[0];
    };
    return hornbeam::AnyEvaluator<Nim>(local);
  };
  CHECK(Search{Nim{}}.run(make(), {.visits = 1}).value == 0.25f);
  CHECK(Search{Nim{}}.run(always_half, {.visits = 1}).value == 0.5f);
}

TEST_CASE("progress is reported on the caller's thread, and may stop the run") {
  Search search{SyntheticGame{}};
  hornbeam::StopSource source;
  std::uint64_t seen = 0;
  const auto progress = [&, caller = std::this_thread::get_id()](const auto& report) {
    REQUIRE(std::this_thread::get_id() == caller);
    REQUIRE(report.visits >= seen);
    seen = report.visits;
    if (seen > 300) source.request_stop();
  };
  const auto report = search.run(
      SyntheticEvaluator{},
      {.threads = 2, .stop = source.get_token(), .progress = progress, .progress_interval = {}});
  CHECK(seen > 300);
  CHECK(report.stop_reason == StopReason::requested);
}

TEST_CASE("smart pruning stops once the best move is safe") {
  Search search{Nim{5}};
  const auto report =
      search.run(UniformEvaluator{}, {.visits = 10'000, .batch = 8, .smart_pruning = 1});
  CHECK(report.stop_reason == StopReason::decided);
  CHECK(report.best_move == 1);
  CHECK(report.moves[0].visits - report.moves[1].visits > 10'000 - report.visits);
  CHECK(report.visits < 6000);

  Search forced{Corridor{}};
  CHECK(forced.run(UniformEvaluator{}, {.visits = 1000, .smart_pruning = 1}).visits < 5);
}

TEST_CASE("the same seed gives the same search") {
  const auto search_with = [](std::uint64_t seed) {
    Search search{Nim{40}, {.seed = seed}};
    return visits_of(search.run(hornbeam::RolloutEvaluator{}, {.visits = 1000}));
  };
  CHECK(search_with(1) == search_with(1));
  CHECK(search_with(1) != search_with(2));
}

TEST_CASE("a failing evaluator leaves nothing in the tree or the cache") {
  const auto fault =
      GENERATE(Faulty::throws, Faulty::nan_value, Faulty::nan_prior, Faulty::logits, Faulty::skips);
  const int threads = GENERATE(1, 4);
  std::atomic<bool> armed = true;
  const hornbeam::Cached evaluator{Faulty{{}, fault, &armed}, 1 << 22};
  Search search{SyntheticGame{.actions = 20}};
  const hornbeam::RunOptions<SyntheticGame> options{
      .visits = 5000, .threads = threads, .batch = 64};
  CHECK_THROWS_WITH(search.run(evaluator, options), mentions("row 17"));
  CHECK(inconsistent_nodes(search) == 0);

  const auto report = search.run(evaluator, options);
  CHECK(report.visits == 5000);
  CHECK(certain_nodes(search.root()) == 0);
  search.reset(search.position());
  search.run(evaluator, {.visits = 600, .batch = 64});  // Mostly from the cache.
  CHECK(certain_nodes(search.root()) == 0);
  CHECK(inconsistent_nodes(search) == 0);
}

TEST_CASE("an exception in the middle of a descent leaves the search usable") {
  Search search{NimWithUndo{{40}}};
  int calls = 0;
  const auto sometimes_throws = [&](const hornbeam::Leaf<NimWithUndo>& leaf) {
    if (++calls % 100 == 1) throw std::runtime_error("not now");
    REQUIRE(leaf.position().taken.size() == leaf.depth());
    return 0.0f;
  };
  for (int attempt = 0; attempt < 5; ++attempt) {
    CHECK_THROWS_WITH(search.run(sometimes_throws, {}), "not now");
    CHECK(inconsistent_nodes(search) == 0);
  }
  const std::uint64_t visits = search.root().visits() + 10;
  CHECK(search.run(sometimes_throws, {.visits = visits}).visits == visits);
}

TEST_CASE("a tree that another evaluator built is not reused") {
  Search search{Nim{30}};
  search.run(hornbeam::RolloutEvaluator{}, {.visits = 500});
  Batch<Nim> batch{UniformEvaluator{}};
  CHECK_THROWS_WITH(search.gather(batch), mentions("another evaluator"));
  const auto report = search.run(UniformEvaluator{}, {.visits = 10});
  CHECK(report.visits == 10);
  CHECK(report.value == 0);
}

TEST_CASE("bad options and a broken game are named") {
  CHECK_THROWS_WITH(Search(Nim{}, {.noise = {.fraction = 2}}), mentions("noise.fraction"));
  Search search{Nim{}};
  CHECK_THROWS_WITH(search.run(UniformEvaluator{}, {.threads = 0}), mentions("threads"));
  CHECK_THROWS_WITH(search.sample_move(-1), mentions("temperature"));
  CHECK_THROWS_WITH(Search{Corridor{.player = -1}}.run(UniformEvaluator{}, {}),
                    mentions("to_move gave -1"));
  Search stuck{Corridor{.width = 0}};
  CHECK_THROWS_WITH(stuck.run(UniformEvaluator{}, {}), mentions("neither a legal move nor"));
}
