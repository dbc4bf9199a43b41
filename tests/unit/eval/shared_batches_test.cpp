#include "hornbeam/eval/shared_batches.hpp"

#include <atomic>
#include <cmath>
#include <stdexcept>

#include "hornbeam/core/threads.hpp"
#include "hornbeam/eval/exact.hpp"
#include "hornbeam/eval/tempered.hpp"

#include "unit/search/games.hpp"

namespace shared_batches_test {

using hornbeam::Batch;
using hornbeam::SharedBatches;
using hornbeam::Tempered;

/// Notes the batches that it gets. It throws while `fails` is set.
struct Watched : SyntheticEvaluator {
  struct Log {
    std::atomic<std::size_t> rows = 0;
    std::atomic<std::size_t> batches = 0;
    std::atomic<int> running = 0;
    std::atomic<bool> overlapped = false;
    std::atomic<bool> fails = false;
  };
  Log* log = nullptr;

  static std::uint64_t fingerprint() { return 1; }
  void evaluate(Inputs& inputs, hornbeam::Results<SyntheticGame> results) const {
    if (log->fails) throw std::runtime_error("the device is gone");
    if (++log->running > 1) log->overlapped = true;
    SyntheticEvaluator::evaluate(inputs, results);
    log->rows += results.size();
    ++log->batches;
    --log->running;
  }
};

SyntheticGame game_of(int number) { return {.state = 1U + number / 2, .actions = 12}; }

TEST_CASE("searches that share batches and a cache give what each gives alone") {
  Watched::Log log;
  const SharedBatches<SyntheticGame> shared(hornbeam::Cached{Watched{{}, &log}, 16 << 20},
                                            {.batch = GENERATE(1U, 7U)});
  std::vector<hornbeam::Report<SyntheticGame>> reports(8);
  {
    std::vector<hornbeam::JoiningThread> threads;
    threads.reserve(reports.size());
    for (int i = 0; i < 8; ++i)
      threads.emplace_back(
          [&, i] { reports[i] = Search{game_of(i)}.run(shared, {.visits = 300}); });
  }
  for (int i = 0; i < 8; ++i) {
    const auto alone = Search{game_of(i)}.run(SyntheticEvaluator{}, {.visits = 300});
    CHECK(visits_of(reports[i]) == visits_of(alone));
    CHECK(reports[i].value == alone.value);
  }
  CHECK_FALSE(log.overlapped);
  const std::size_t rows = log.rows;
  Search{game_of(0)}.run(shared, {.visits = 300});
  CHECK(log.rows == rows);
}

TEST_CASE("the leaves of several searches are one batch, also if one of them is dropped") {
  Watched::Log log;
  const SharedBatches<SyntheticGame> shared(Watched{{}, &log}, {.batch = 3});
  Search first{game_of(0)};
  Search second{game_of(2)};
  Batch<SyntheticGame> one(shared);
  Batch<SyntheticGame> two(shared);
  {
    Search gone{game_of(4)};
    Batch<SyntheticGame> dropped(shared);
    gone.gather(dropped);
  }
  first.gather(one);
  second.gather(two);
  log.fails = GENERATE(false, true);
  for (Batch<SyntheticGame>* batch : {&two, &one}) {
    if (log.fails) CHECK_THROWS_WITH(batch->evaluate(), "the device is gone");
    batch->evaluate();
    batch->apply();
  }
  CHECK(log.batches == (log.fails ? 0 : 1));
  CHECK(log.rows == (log.fails ? 0 : 3));
  log.fails = false;
  // Two batches are idle meanwhile, and are not waited for for ever.
  CHECK(second.run(shared, {.visits = 2}).value ==
        Search{game_of(2)}.run(SyntheticEvaluator{}, {.visits = 2}).value);
  CHECK_THROWS_WITH(SharedBatches<SyntheticGame>(Watched{}, {.threads = 0}), mentions("threads"));
}

TEST_CASE("an exact answer comes through shared batches") {
  const auto solved = [](const Nim& nim) {
    const int winner = nim.stones % 4 == 0 ? nim.player ^ 1 : nim.player;
    return std::optional(hornbeam::ExactAnswer<Nim>{hornbeam::Outcome::won_by(winner)});
  };
  const SharedBatches<Nim> shared(hornbeam::with_exact_answers<Nim>(UniformEvaluator{}, solved));
  const auto report =
      Search{Nim{102}, {.proofs = hornbeam::Proofs::any}}.run(shared, {.visits = 9});
  CHECK(report.proof == hornbeam::Proof::win);
  CHECK(report.best_move == 2);
}

TEST_CASE("a temperature outside a cache changes only the priors, of hits and misses alike") {
  const hornbeam::Cached cached{SyntheticEvaluator{}, 1 << 20};
  const auto plain = hornbeam::evaluate(SyntheticEvaluator{}, std::vector{game_of(0)}).front();
  for (const float temperature : {2.0f, 0.5f}) {
    const Tempered<SyntheticGame> tempered(cached, temperature);
    const auto found = hornbeam::evaluate(tempered, std::vector{game_of(0)}).front();
    CHECK(found.value == plain.value);
    CHECK_THAT(found.priors[3] / found.priors[0],
               near(std::pow(plain.priors[3] / plain.priors[0], 1 / temperature), 1e-4));
  }
  const hornbeam::AnyEvaluator<SyntheticGame> inner = Watched{};
  CHECK(Tempered(inner, 2).fingerprint() != Tempered(inner, 3).fingerprint());
  CHECK_THROWS_WITH(Tempered(inner, 0), mentions("above 0"));
}

}  // namespace shared_batches_test
