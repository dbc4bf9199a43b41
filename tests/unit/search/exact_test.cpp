// Exact answers from an evaluator, as from a tablebase.
#include "hornbeam/search/tree_file.hpp"

#include "games.hpp"
#include "support/temporary_folder.hpp"
#include "worlds.hpp"

namespace exact {
namespace {

using hornbeam::Outcome;
using hornbeam::Proof;
using hornbeam::Proofs;

/// Knows the heaps of at most 40 stones. The winner moves last, and each round takes four.
struct Table {
  bool knows_length = true;

  std::optional<hornbeam::ExactAnswer<Nim>> operator()(const Nim& nim) const {
    if (nim.stones > 40) return std::nullopt;
    const int wins = nim.stones % 4 != 0 ? 1 : 0;
    const int length = nim.stones / 4 * 2 + wins;
    return {{Outcome::won_by(nim.player ^ wins ^ 1),
             knows_length ? std::optional(length) : std::nullopt}};
  }
};

auto with_table(bool knows_length = true) {
  return hornbeam::with_exact_answers<Nim>(UniformEvaluator{}, Table{knows_length});
}

TEST_CASE("exact answers prove a result that the search could not reach") {
  const auto [threads, repeatable] =
      GENERATE(std::pair(1, false), std::pair(8, false), std::pair(2, true));
  const hornbeam::RunOptions<Nim> limits{
      .visits = 3000, .threads = threads, .batch = 8, .repeatable = repeatable};
  Search search{Nim{46}, {.proofs = Proofs::shortest}};
  CHECK(search.run(UniformEvaluator{}, limits).proof == Proof::none);
  const auto report = search.run(with_table(), limits);
  CHECK(report.proof == Proof::win);
  CHECK(report.best_move == 2);
  CHECK(report.value == 1);
  CHECK(report.moves.front().proof_moves == 23);
  CHECK(report.counters.evaluations < 200);
}

TEST_CASE("exact answers carry a game to its end, with or without lengths, proofs and Gumbel") {
  const Proofs proofs = GENERATE(Proofs::none, Proofs::any, Proofs::shortest);
  const bool knows_length = GENERATE(false, true);
  hornbeam::SearchOptions options{.proofs = proofs};
  if (GENERATE(false, true)) options.gumbel = {.noise_scale = 0};
  Search search{Nim{42}, options};
  const auto evaluator = with_table(knows_length);
  const auto first = search.run(evaluator, {.visits = 200}).moves.front();
  CHECK(first.value == 1);
  CHECK(first.proof == (proofs == Proofs::none ? Proof::none : Proof::win));
  if (proofs == Proofs::any)
    CHECK(first.proof_moves == (knows_length ? 21 : hornbeam::unknown_proof_moves));
  while (!search.position().outcome())
    search.advance(search.run(evaluator, {.visits = 40}).best_move);
  CHECK(search.position().outcome() == Outcome::won_by(0));
}

TEST_CASE("a function may answer exactly, and the answer outlasts a cache and a file") {
  const Proofs proofs = GENERATE(Proofs::none, Proofs::any);
  struct Solver {
    using Inputs = std::vector<Nim>;
    static Inputs make_inputs(std::size_t rows) { return Inputs(rows); }
    static std::uint64_t cache_key(const hornbeam::Leaf<Nim>& leaf) {
      return 2 * leaf.position().stones + leaf.position().player;
    }
    static void encode(const hornbeam::Leaf<Nim>& leaf, Inputs& in) {
      in[leaf.row()] = leaf.position();
    }
    static void evaluate(Inputs& in, hornbeam::Results<Nim> results) {
      for (std::size_t row = 0; row < results.size(); ++row)
        results[row].set_exact(Table{}(in[row])->outcome);
    }
  };
  const hornbeam::Cached cached{Solver{}, 1 << 16};
  Search search{Nim{30}, {.proofs = proofs}};
  for (int round = 0; round < 2; ++round) {
    search.reset(Nim{30});
    CHECK(search.run(cached, {.visits = 100}).counters.max_depth == 1);
  }
  const TemporaryFolder folder;
  save_tree(search, folder.path / "tree");
  load_tree(search, folder.path / "tree", cached);
  const auto report = search.run(cached, {.visits = 200});
  CHECK(report.counters.max_depth == 1);
  CHECK(report.best_move == 2);

  const auto endless = [](const auto& leaf) { return leaf.answer_exact(Outcome::draw(), 30'000); };
  CHECK_THROWS_WITH(search.run(endless, {.visits = 5}), mentions("from 1 to 20000"));
}

TEST_CASE("in a game with rewards and chance, an exact answer is the rest of the return") {
  const auto evaluator = [](const hornbeam::Leaf<RewardedGame>& leaf) {
    return leaf.depth() < 2 ? 0.0f : leaf.answer_exact({0, 1000});
  };
  Exact<RewardedGame> search({7, {.outcomes = 4}},
                             {.recompute = hornbeam::Recompute{.transpositions = true}});
  search.set_values({.discount = 0.5f});
  const auto report = search.run(evaluator, {.visits = 4000});
  CHECK(report.counters.max_depth == 2);
  CHECK_THAT(report.moves.front().value, near(500, 1.5));
}

}  // namespace
}  // namespace exact
