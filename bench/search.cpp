// The tree by itself: selection, expansion, back-up and the cache, with evaluators that cost next
// to nothing.

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <benchmark/benchmark.h>

#include "hornbeam/games/chess/position.hpp"
#include "hornbeam/games/go/position.hpp"
#include "hornbeam/hornbeam.hpp"

#include "../examples/own_game/connect_four.hpp"
#include "../examples/pig/pig.hpp"
#include "../tests/support/synthetic_game.hpp"

/// With OpenSpiel's rules, in which a player may hold with nothing. Random games are then longer.
struct PatientPig : Pig {
  void legal_moves(hornbeam::MoveList<Move>& moves) const {
    if (rolling) return Pig::legal_moves(moves);
    if (banked[player] + sum < goal) moves.push_back(roll);
    moves.push_back(hold);
  }
};

template <>
struct hornbeam::GameTraits<PatientPig> : hornbeam::GameTraits<Pig> {};

namespace {

using hornbeam::Puct;

// The engines' settings, since the rule shapes the tree and so the cost of a visit.
constexpr Puct lc0_rule{.c_init = 1.745f,
                        .c_base = 38739,
                        .c_factor = 3.894f,
                        .first_play = {.reduction = 0.33f},
                        .count_own_visit = false};
constexpr Puct katago_rule{.c_init = 1,
                           .c_base = 500,
                           .c_factor = 0.45f,
                           .first_play = {.reduction = 0.2f},
                           .count_own_visit = false,
                           .virtual_loss = 1};

/// A fresh tree each time, so that page faults count. The arguments are visits, threads and batch.
template <class G, class Rule, class Evaluator>
void grow(benchmark::State& state, const G& start, const Rule& rule, const Evaluator& evaluator) {
  const hornbeam::RunOptions<G> options{.visits = static_cast<std::uint64_t>(state.range(0)),
                                        .threads = static_cast<int>(state.range(1)),
                                        .batch = static_cast<std::size_t>(state.range(2))};
  hornbeam::Report<G> report;
  for (auto _ : state) {
    report = hornbeam::Search{start, {.memory_bytes = std::size_t{16} << 30}, rule}.run(evaluator,
                                                                                        options);
  }
  const auto visits = static_cast<double>(report.visits);
  state.counters["visits"] = {visits, benchmark::Counter::kIsIterationInvariantRate};
  state.counters["bytes_per_visit"] = static_cast<double>(report.memory_bytes) / visits;
  state.counters["root_utility"] = report.utility;
  state.counters["mean_depth"] = report.counters.mean_depth();
  state.counters["collisions_per_visit"] = static_cast<double>(report.counters.collisions) / visits;
}

#define GROW(...)                                \
  BENCHMARK_CAPTURE(grow, __VA_ARGS__)           \
      ->ArgNames({"visits", "threads", "batch"}) \
      ->UseRealTime()                            \
      ->Unit(benchmark::kMillisecond)

GROW(chess, hornbeam::chess::Position{}, lc0_rule, hornbeam::UniformEvaluator{})
    ->ArgsProduct({{200'000, 2'000'000}, {1, 2}, {1, 16, 4096}})
    ->Args({20'000'000, 1, 4096});
GROW(go, hornbeam::go::Position{}, katago_rule, hornbeam::UniformEvaluator{})
    ->ArgsProduct({{200'000}, {1, 2}, {1, 16, 4096}});
GROW(connect_four, ConnectFour{}, hornbeam::Uct{}, hornbeam::RolloutEvaluator{})
    ->ArgsProduct({{100'000}, {1, 2}, {1, 16}});
// bench/libraries/compare_open_spiel.py runs these.
GROW(pig, PatientPig{}, hornbeam::Uct{}, hornbeam::RolloutEvaluator{.max_moves = 1'000'000})
    ->ArgsProduct({{1000, 100'000}, {1}, {1}});
GROW(short_pig, PatientPig{{.goal = 10}}, hornbeam::Uct{},
     hornbeam::RolloutEvaluator{.max_moves = 1'000'000})
    ->ArgsProduct({{1000, 100'000}, {1}, {1}});
GROW(synthetic, SyntheticGame{.actions = 32}, Puct{.first_play = {.absolute = 0}},
     SyntheticEvaluator{})
    ->ArgsProduct({{800, 100'000}, {1}, {1, 16}});

/// Selection and its release without the back-up, in a tree that does not grow.
void select_and_drop(benchmark::State& state) {
  hornbeam::Search search{SyntheticGame{.actions = 32}};
  search.run(SyntheticEvaluator{}, {.visits = static_cast<std::uint64_t>(state.range(0))});
  hornbeam::Batch<SyntheticGame> batch{SyntheticEvaluator{}, 16};
  for (auto _ : state) {
    search.gather(batch);
    state.SetItemsProcessed(state.items_processed() + static_cast<std::int64_t>(batch.size()));
    batch.drop();
  }
}
BENCHMARK(select_and_drop)->Arg(1000)->Arg(1'000'000);

/// Expansion and back-up alone.
void apply_batch(benchmark::State& state) {
  hornbeam::Search search{SyntheticGame{.actions = 32}};
  hornbeam::Batch<SyntheticGame> batch{SyntheticEvaluator{}, 256};
  search.run(SyntheticEvaluator{}, {.visits = 100'000});
  for (auto _ : state) {
    state.PauseTiming();
    search.gather(batch);
    batch.evaluate();
    state.SetItemsProcessed(state.items_processed() + static_cast<std::int64_t>(batch.size()));
    state.ResumeTiming();
    batch.apply();
  }
}
BENCHMARK(apply_batch)->Iterations(2000);

/// Giving up all but a small subtree: the time must not follow the size of the tree.
void advance_past_tree(benchmark::State& state) {
  for (auto _ : state) {
    hornbeam::Search search{hornbeam::chess::Position{}, {}, lc0_rule};
    const auto report = search.run(hornbeam::UniformEvaluator{},
                                   {.visits = static_cast<std::uint64_t>(state.range(0))});
    const auto start = std::chrono::steady_clock::now();
    search.advance(report.moves.back().move);
    search.run(hornbeam::UniformEvaluator{}, {.visits = search.root().visits() + 100});
    state.SetIterationTime(hornbeam::Seconds(std::chrono::steady_clock::now() - start).count());
  }
}
BENCHMARK(advance_past_tree)
    ->Arg(100'000)
    ->Arg(10'000'000)
    ->Iterations(1)
    ->UseManualTime()
    ->Unit(benchmark::kMicrosecond);

/// A miss, an insertion and a hit, for an entry with this many priors.
void cache_round_trip(benchmark::State& state) {
  hornbeam::detail::ByteCache cache(64 << 20);
  std::vector<std::byte> entry(state.range(0) * sizeof(float));
  hornbeam::Random random(1);
  for (auto _ : state) {
    const std::uint64_t key = random.next();
    if (!cache.find(key, {entry})) cache.insert(key, {entry});
    benchmark::DoNotOptimize(cache.find(key, {entry}));
  }
}
BENCHMARK(cache_round_trip)->Arg(32)->Arg(362);

}  // namespace
