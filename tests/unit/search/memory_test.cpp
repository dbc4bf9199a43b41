// Reuse, recycling, the budget and the range of the counts.

#include <algorithm>
#include <map>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "hornbeam/core/stop.hpp"

#include "games.hpp"

using hornbeam::detail::Arena;

namespace {

int take_freed_pieces(Search<SyntheticGame>& search) {
  auto& arena = hornbeam::detail::SearchAccess::core(search).tree.arena();
  int freed = 0;
  for (hornbeam::detail::Index units = 1; units <= 64; ++units) {
    while (arena.reuse(units) != 0) ++freed;
  }
  return freed;
}

}  // namespace

TEST_CASE("advance keeps the subtree of the move") {
  Search search{SyntheticGame{}};
  const auto before = search.run(SyntheticEvaluator{}, {.visits = 2000}).moves.front();
  search.advance(before.move);
  const auto after = search.report();
  CHECK(after.visits == before.visits);
  CHECK(after.value == -before.value);
  CHECK(after.best_move == before.line[1]);
  CHECK(search.run(SyntheticEvaluator{}, {.visits = 2000}).counters.evaluations ==
        2000 - before.visits);
  CHECK(inconsistent_nodes(search) == 0);
}

TEST_CASE("an illegal move changes nothing") {
  Search search{Nim{}};
  search.run(UniformEvaluator{}, {.visits = 100});
  CHECK_THROWS_WITH(search.advance(4), mentions("not legal"));
  CHECK(search.position().stones == 10);
  CHECK(search.root().visits() == 100);
}

TEST_CASE("advance leaves the recycling to later playouts, a little each") {
  Search search{SyntheticGame{.actions = 20}};
  const auto report = search.run(SyntheticEvaluator{}, {.visits = 50'000});
  search.advance(report.moves[1].move);
  search.run(SyntheticEvaluator{}, {.visits = search.root().visits() + 1});
  const int freed = take_freed_pieces(search);
  CHECK(freed > 0);
  CHECK(freed < 200);
}

TEST_CASE("an unexplored move is answered without taking the old tree apart") {
  Search search{SyntheticGame{.actions = 20}, {.kept_moves = GENERATE(0U, 1U)}};
  const auto moves = search.run(SyntheticEvaluator{}, {.visits = 1}).moves;
  search.restrict_root({moves[0].move, moves[1].move});
  search.run(SyntheticEvaluator{}, {.visits = 20'000});
  search.advance(moves[2].move);
  REQUIRE(search.root().visits() == 0);
  CHECK(search.run(SyntheticEvaluator{}, {.visits = 2}).moves.front().visits == 1);
  CHECK(take_freed_pieces(search) < 200);
}

TEST_CASE("a pause frees no more of the kept trees than it needs", "[serial]") {
  Search search{SyntheticGame{.actions = 20},
                {.memory_bytes = 2 << 20, .recycle = false, .kept_moves = 1}};
  const std::uint64_t room = search.run(SyntheticEvaluator{}, {}).visits;
  search.reset(search.position());
  search.advance(search.run(SyntheticEvaluator{}, {.visits = room * 9 / 10}).moves.back().move);
  REQUIRE(search.run(SyntheticEvaluator{}, {}).stop_reason == StopReason::memory);
  REQUIRE(search.recycle());
  CHECK(hornbeam::detail::SearchAccess::core(search).tree.recycle_one() > 0);
  CHECK(search.run(SyntheticEvaluator{}, {}).visits > room / 2);
  CHECK(inconsistent_nodes(search) == 0);
}

TEST_CASE("a run can be stopped while it recycles", "[serial]") {
  Search search{SyntheticGame{.actions = 60}, {.memory_bytes = 2 << 20}};
  const auto& tree = hornbeam::detail::SearchAccess::core(search).tree;
  hornbeam::StopSource source;
  int steps = 0;
  const auto progress = [&](const auto&) {
    if (tree.full() && ++steps == 3) source.request_stop();
  };
  const auto stopped =
      search.run(SyntheticEvaluator{}, {.stop = source.get_token(),
                                        .progress = progress,
                                        .progress_interval = hornbeam::Seconds(0)});
  CHECK(stopped.stop_reason == StopReason::requested);
  CHECK(tree.full());
  CHECK(search.run(SyntheticEvaluator{}, {.visits = stopped.visits + 2000}).visits ==
        stopped.visits + 2000);
  CHECK(inconsistent_nodes(search, false) == 0);
}

// The sanitizers have a heap of their own.
#if defined(__GLIBC__) && !defined(HORNBEAM_SANITIZED)
TEST_CASE("at the budget nothing beside the tree grows either", "[serial]") {
  Search search{SyntheticGame{.actions = 20}, {.memory_bytes = 64 << 10, .kept_moves = 2}};
  const auto heap_after = [&](std::uint32_t games) {
    for (std::uint32_t game = 0; game < games; ++game) {
      search.reset({.state = game, .actions = 20});
      for (int move = 0; move < 4; ++move)
        search.advance(search.run(SyntheticEvaluator{}, {.visits = 1500}).best_move);
    }
    const auto heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
  };
  const std::size_t early = heap_after(10);
  CHECK(heap_after(100) < early + (128 << 10));  // Under a byte for four visits.
}
#endif

TEST_CASE("memory stays flat over a long game", "[serial]") {
  Search search{SyntheticGame{.actions = 20}};
  std::size_t early = 0;
  for (int move = 0; move < (sanitized ? 100 : 600); ++move) {
    const auto report = search.run(SyntheticEvaluator{}, {.visits = 500});
    if (move < 60) early = std::max(early, report.memory_bytes);
    REQUIRE(report.memory_bytes < early * 3 / 2);
    search.advance(report.best_move);
  }
}

namespace {

void play_at_the_budget(std::uint32_t games, int threads) {
  constexpr std::size_t budget = 32 << 10;
  Search search{SyntheticGame{}, {.memory_bytes = budget, .recycle = false}};
  for (std::uint32_t game = 0; game < games; ++game) {
    search.reset({.state = game, .actions = 4 + game % 60});
    for (int move = 0; move < 3; ++move) {
      const auto report = search.run(SyntheticEvaluator{}, {.threads = threads});
      REQUIRE(report.stop_reason == StopReason::memory);
      REQUIRE(report.memory_bytes <= budget);
      REQUIRE(report.visits > 40);
      search.advance(report.best_move);
    }
  }
  CHECK(inconsistent_nodes(search) == 0);
}

}  // namespace

TEST_CASE("at the budget a search ends with a legal move, game after game", "[serial]") {
  play_at_the_budget(sanitized ? 100 : 1000, 1);
}

TEST_CASE("recycling keeps a thousand games within the budget", "[serial]") {
  constexpr std::size_t budget = 16 << 10;
  Search search{SyntheticGame{}, {.memory_bytes = budget}};
  for (std::uint32_t game = 0; game < (sanitized ? 50 : 1000); ++game) {
    search.reset({.state = game, .actions = 20 + game % 40});
    const auto report = search.run(SyntheticEvaluator{}, {.visits = 250});
    REQUIRE(report.visits == 250);
    REQUIRE(report.memory_bytes <= budget);
    search.advance(report.best_move);
  }
}

TEST_CASE("threads share a budget") { play_at_the_budget(60, 3); }

TEST_CASE("a long game at the budget does not splinter the memory", "[serial]") {
  Search search{SyntheticGame{.actions = 40}, {.memory_bytes = 256 << 10, .recycle = false}};
  const std::uint64_t first = search.run(SyntheticEvaluator{}, {}).visits;
  for (int move = 0; move < (sanitized ? 20 : 100); ++move) {
    search.advance(search.report().best_move);
    REQUIRE(search.run(SyntheticEvaluator{}, {}).visits > first / 4);
  }
}

TEST_CASE("with no memory at all the root is still evaluated") {
  Search search{SyntheticGame{}, {.memory_bytes = 0, .noise = {.fraction = 0.25f}}};
  const auto report = search.run(SyntheticEvaluator{}, {});
  CHECK(report.stop_reason == StopReason::memory);
  CHECK(report.visits == 1);
  search.set_options({});
  CHECK(search.run(SyntheticEvaluator{}, {.visits = 100}).visits == 100);
}

TEST_CASE("a lower budget starts the tree again within it") {
  Search search{Corridor{.width = 20}, {.payload_bytes = 4000}};
  REQUIRE(search.run(UniformEvaluator{}, {.visits = 3000}).memory_bytes > 8 << 20);
  search.set_options({.memory_bytes = 1 << 20, .payload_bytes = 4000, .recycle = false});
  CHECK(search.run(UniformEvaluator{}, {}).memory_bytes <= 1 << 20);
  search.set_options({.payload_bytes = 4000});
  CHECK(search.run(UniformEvaluator{}, {.visits = 3000}).visits == 3000);
}

TEST_CASE("pieces of the arena never overlap") {
  const auto arena = std::make_unique<Arena>();
  arena->set_budget(6 << 20);
  Arena::Block block;
  hornbeam::Random random(3);
  std::map<std::uint32_t, std::uint32_t> live;
  for (int round = 0; round < 20'000; ++round) {
    const std::size_t bytes = 1 + random.below(std::size_t{1} << random.below(18));
    const auto units = Arena::units_for(bytes);
    REQUIRE(units * Arena::unit_bytes >= bytes);
    auto index = arena->carve(units, block);
    if (index == 0) index = arena->split(units);
    if (index != 0) {
      const auto piece = live.emplace(index, units).first;
      REQUIRE(index / Arena::chunk_units == (index + units - 1) / Arena::chunk_units);
      if (piece != live.begin())
        REQUIRE(std::prev(piece)->first + std::prev(piece)->second <= index);
      if (std::next(piece) != live.end()) REQUIRE(index + units <= std::next(piece)->first);
    }
    if (const auto victim = live.lower_bound(random.below(2 << 20)); victim != live.end()) {
      arena->free(victim->first, victim->second);
      live.erase(victim);
    }
  }
  CHECK(arena->used_bytes() <= 6 << 20);
}

TEST_CASE("an endless search of a win in one stops at the greatest count") {
  using hornbeam::max_visits;
  Search search{Nim{1}};
  search.run(UniformEvaluator{}, {.visits = 10});
  auto& core = hornbeam::detail::SearchAccess::core(search);
  const std::uint64_t skipped = max_visits - 5000;
  core.tree.root().add_visits(1, skipped, 0);
  const auto& node = core.tree.node(core.tree.root().link.load(hornbeam::detail::acquire));
  core.tree.for_each_child(node,
                           [&](auto& child, auto, auto) { child.add_visits(-1, skipped, 0); });
  core.budget.restart(search.root().visits());

  const auto report = search.run(UniformEvaluator{}, {.threads = 4});
  CHECK(report.stop_reason == StopReason::visits);
  CHECK(report.visits == max_visits);
  CHECK(report.best_move == 1);
  CHECK(inconsistent_nodes(search) == 0);
}

TEST_CASE("compact priors keep their order and three digits") {
  using hornbeam::CompactPriors;
  CompactPriors::Bits last = CompactPriors::pack(1);
  CHECK(CompactPriors::unpack(last) == 1);
  for (int step = 1; step < 2000; ++step) {
    const auto prior = static_cast<float>(std::pow(0.99, step));
    const auto bits = CompactPriors::pack(prior);
    REQUIRE(bits < last);
    REQUIRE_THAT(CompactPriors::unpack(bits) / prior, near(1, 5e-4));
    last = bits;
  }
  CHECK(CompactPriors::pack(0) == 0);
  CHECK(CompactPriors::pack(-0.0f) == 0);
}
