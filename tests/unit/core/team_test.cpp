// Threads that help with another's evaluation.

#include "hornbeam/core/team.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <numeric>
#include <optional>
#include <thread>
#include <vector>

#include "hornbeam/core/threads.hpp"
#include "hornbeam/eval/cached.hpp"
#include "hornbeam/search/search.hpp"

#include "support/catch.hpp"

namespace team_test {
namespace {

using hornbeam::detail::Team;

struct Endless {
  using Move = int;
  std::uint64_t path = 1;

  static void legal_moves(hornbeam::MoveList<Move>& moves) {
    for (const int move : {0, 1, 2}) moves.push_back(move);
  }
  void play(Move move) { path = 3 * path + move; }
  static int to_move() { return 0; }
  static std::optional<hornbeam::Outcome> outcome() { return {}; }
};

/// Waits in each batch for a helper, and counts the batches that got none.
struct NeedsHelp {
  struct Inputs {};
  std::atomic<int>* lonely;

  static std::size_t threads_per_batch() { return 4; }
  static std::uint64_t fingerprint() { return 1; }
  static std::uint64_t cache_key(const hornbeam::Leaf<Endless>& leaf) {
    return leaf.position().path;
  }
  static Inputs make_inputs(std::size_t /*rows*/) { return {}; }
  static void encode(const hornbeam::Leaf<Endless>& /*leaf*/, Inputs& /*inputs*/) {}

  void evaluate(Inputs& /*inputs*/, hornbeam::Results<Endless> results) const {
    Team::Leader leader(results.team());
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(10);
    while (leader.members() == 1 && *lonely == 0) {
      if (std::chrono::steady_clock::now() > deadline) ++*lonely;
      std::this_thread::yield();
    }
    leader.run(results.size(), [&](std::size_t row, std::size_t /*seat*/) {
      std::ranges::fill(results[row].priors(), 1.0f);
      results[row].value() = 0;
    });
  }
};

/// Each step reads what other parts wrote in the step before, with no atomics of its own.
bool counts_right(Team& team, std::size_t parts) {
  constexpr int steps = 20;
  std::vector<int> before(parts);
  std::vector<int> after(parts);
  std::vector<std::size_t> by_seat(Team::max_members);
  Team::Leader leader(&team);
  for (int step = 0; step < steps; ++step) {
    leader.run(parts, [&](std::size_t part, std::size_t seat) {
      after[part] = before[(part + 1) % parts] + 1;
      ++by_seat[seat];
      std::this_thread::yield();
    });
    std::swap(before, after);
  }
  return std::ranges::count(before, steps) == std::ssize(before) &&
         std::accumulate(by_seat.begin(), by_seat.end(), std::size_t{0}) == steps * parts;
}

}  // namespace

TEST_CASE("each part runs once, and after the step before, while threads lead and help in turn") {
  const std::size_t threads = GENERATE(1, 2, 5, 20);
  Team team(threads);
  std::atomic<int> wrong = 0;
  std::vector<hornbeam::JoiningThread> members;
  while (members.size() < threads) {
    members.emplace_back([&] {
      for (const std::size_t parts : {1, 2, 3, 17, 64}) {
        wrong += !counts_right(team, parts);
        team.help();
      }
    });
  }
  members.clear();
  CHECK(wrong == 0);
  CHECK_FALSE(team.help());
}

TEST_CASE("a thread with no leaf of its own helps with another's, the root's included") {
  const bool repeatable = GENERATE(false, true);
  std::atomic<int> lonely = 0;
  const hornbeam::Cached evaluator(NeedsHelp{&lonely}, 1 << 20);
  hornbeam::Search search(Endless{}, {.batch_growth = 0});
  CHECK(search.run(evaluator, {.visits = 20, .threads = 2, .repeatable = repeatable}).visits == 20);
  CHECK(lonely == 0);
}

}  // namespace team_test
