// Lock-freedom, shown by freezing one thread before each of its accesses to shared memory in turn.
// This is a program of its own because the hook must be the same in every translation unit.

#include <functional>

namespace {
thread_local std::function<void()> before_atomic;
}

#define HORNBEAM_BEFORE_ATOMIC() (before_atomic ? before_atomic() : void())

#include <atomic>
#include <cstdint>
#include <semaphore>
#include <thread>
#include <vector>

#include "hornbeam/core/threads.hpp"
#include "hornbeam/hornbeam.hpp"

#include "support/catch.hpp"
#include "support/synthetic_game.hpp"
#include "support/tree_checks.hpp"

namespace {

using Search = hornbeam::Search<SyntheticGame>;
using Batch = hornbeam::Batch<SyntheticGame>;

void step(Search& search, Batch& batch) {
  search.gather(batch);
  batch.evaluate();
  batch.apply();
}

/// Runs one batch on a thread of its own, and stands still before its `freeze_at`th atomic access.
class Victim {
 public:
  Victim(Search& search, std::size_t leaves, int freeze_at)
      : thread_([this, &search, leaves, freeze_at] { run(search, leaves, freeze_at); }) {
    settled_.acquire();
  }
  ~Victim() { thawed_.release(); }

  [[nodiscard]] bool frozen() const { return frozen_; }

 private:
  void run(Search& search, std::size_t leaves, int freeze_at) {
    Batch batch{SyntheticEvaluator{}, leaves};
    before_atomic = [this, left = freeze_at]() mutable {
      if (left-- != 0) return;
      frozen_ = true;
      settled_.release();
      thawed_.acquire();
    };
    step(search, batch);
    before_atomic = nullptr;
    if (!frozen_) settled_.release();
  }

  std::atomic<bool> frozen_ = false;
  std::binary_semaphore settled_{0};
  std::binary_semaphore thawed_{0};
  hornbeam::JoiningThread thread_;
};

/// The playouts that two other threads finish in a fixed number of calls. A lock would hang here,
/// and a leaf that cannot be passed would leave the count short. They take turns, so that the count
/// does not depend on the scheduler.
std::uint64_t playouts_by_others(Search& search, int calls) {
  const std::uint64_t before = search.root().visits();
  const auto work = [&] {
    Batch batch{SyntheticEvaluator{}, 1};
    for (int call = 0; call < calls; ++call) step(search, batch);
  };
  std::thread(work).join();
  std::thread(work).join();
  return search.root().visits() - before;
}

/// Returns the number of steps at which the victim could be frozen.
int freeze_at_every_step(const std::function<Search()>& prepare, std::size_t leaves) {
  for (int freeze_at = 0;; ++freeze_at) {
    INFO("frozen before access " << freeze_at);
    Search search = prepare();
    const std::uint64_t before = search.root().visits();
    std::uint64_t by_others = 0;
    {
      const Victim victim(search, leaves, freeze_at);
      if (!victim.frozen()) return freeze_at;
      by_others = playouts_by_others(search, 20);
      REQUIRE(by_others >= 30);
    }
    REQUIRE(search.root().visits() >= before + by_others);
    REQUIRE(std::abs(search.report().value) < 1);
    REQUIRE(inconsistent_nodes(search) == 0);
  }
}

Search searched(std::uint64_t visits, const hornbeam::Puct& rule = {}) {
  Search search{SyntheticGame{}, {}, rule};
  search.run(SyntheticEvaluator{}, {.visits = visits});
  return search;
}

}  // namespace

TEST_CASE("others go on while a thread is frozen in the first playout below the root") {
  CHECK(freeze_at_every_step([] { return searched(1); }, 1) > 40);
}

TEST_CASE("others go on while a thread is frozen on the only line that the rule likes") {
  const hornbeam::Puct greedy{.c_init = 0, .c_factor = 0, .first_play = {.absolute = -2}};
  CHECK(freeze_at_every_step([&] { return searched(6, greedy); }, 1) > 100);
}

TEST_CASE("others go on while a thread is frozen in a batch that recycles memory") {
  const auto with_retired_nodes = [] {
    Search search = searched(120);
    search.advance(search.report().best_move);
    return search;
  };
  CHECK(freeze_at_every_step(with_retired_nodes, 3) > 200);
}
