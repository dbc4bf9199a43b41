// A tree, a cache and a saved tree belong to one evaluator and one value model.
#include <functional>
#include <vector>

#include "hornbeam/search/picture.hpp"
#include "hornbeam/search/tree_file.hpp"

#include "support/temporary_folder.hpp"
#include "unit/search/games.hpp"

namespace identity {

struct MisereValues : hornbeam::ScalarValues {
  bool misere = false;

  [[nodiscard]] float of_outcome(const hornbeam::Outcome& outcome, int player) const {
    return misere ? -outcome.value_for(player) : outcome.value_for(player);
  }
};

struct EitherNim : Nim {};
struct DrawishNim : Nim {};

}  // namespace identity

template <>
struct hornbeam::GameTraits<identity::EitherNim> : hornbeam::Traits<{}, identity::MisereValues> {};
template <>
struct hornbeam::GameTraits<identity::DrawishNim> : hornbeam::Traits<{}, hornbeam::WdlValues> {};

namespace identity {
namespace {

using Leaf = hornbeam::Leaf<Nim>;

constexpr Nim far_from_the_end{.stones = 1000};

/// Thinks that the first player wins by taking `liked` stones at once.
float judge(const Leaf& leaf, int liked) {
  return leaf.depth() == 1 && leaf.position().stones == 1000 - liked ? -0.9f : 0;
}

/// The same at any depth, with its state on the heap.
struct Tabled {
  using Inputs = std::vector<int>;

  std::vector<int> liked;

  static Inputs make_inputs(std::size_t rows) { return Inputs(rows); }
  static std::uint64_t cache_key(const Leaf& leaf) { return leaf.position().stones; }
  static void encode(const Leaf& /*leaf*/, Inputs& /*inputs*/) {}
  void evaluate(Inputs& /*inputs*/, hornbeam::Results<Nim> results) const {
    for (std::size_t row = 0; row < results.size(); ++row) {
      std::ranges::fill(results[row].priors(), 1.0f);
      results[row].priors()[liked[0] - 1] = 50;
      results[row].value() = 0;
    }
  }
};

template <class E>
std::uint64_t evaluations_for(Search<Nim>& search, const E& evaluator, std::uint64_t visits = 20) {
  return search.run(evaluator, {.visits = visits}).counters.evaluations;
}

TEST_CASE("another function, or the same with other captures, gets a new tree") {
  Search search{far_from_the_end};
  CHECK(evaluations_for(search, [](const Leaf& leaf) { return judge(leaf, 1); }) == 20);
  CHECK(evaluations_for(search, [](const Leaf& leaf) { return judge(leaf, 2); }) == 20);
  for (const int liked : {1, 2, 3}) {
    const auto evaluator = [liked](const Leaf& leaf) { return judge(leaf, liked); };
    CHECK(evaluations_for(search, evaluator) == 20);
    CHECK(evaluations_for(search, evaluator, 30) == 10);
    CHECK(evaluations_for(search, hornbeam::AnyEvaluator<Nim>(evaluator), 35) == 5);
  }
}

TEST_CASE("an object keeps its tree, and its successor at the same address does not") {
  Search search{far_from_the_end};
  Tabled evaluator{{1}};
  for (const int liked : {1, 2, 3}) {
    evaluator.liked[0] = liked;  // Neither its address nor its bytes change.
    CHECK(search.run(evaluator, {.visits = 20}).best_move == liked);
    CHECK(evaluations_for(search, evaluator, 30) == 10);
    search.advance(liked);
    const std::uint64_t kept = search.root().visits();
    REQUIRE(kept > 1);
    CHECK(evaluations_for(search, evaluator, kept + 5) == 5);
  }
}

TEST_CASE("what a lambda refers to is part of it, also deep in the tree and beside chance") {
  int sign = 1;
  const auto evaluator = [&sign](const Leaf& leaf) {
    const auto noise = static_cast<float>(hornbeam::Random(leaf.seed()).uniform());
    return leaf.depth() < 3 ? noise : static_cast<float>(sign) * noise;
  };
  const TemporaryFolder folder;
  Search search{far_from_the_end};
  CHECK(evaluations_for(search, evaluator, 200) == 200);
  CHECK(evaluations_for(search, evaluator, 210) == 10);
  save_tree(search, folder.path / "a");
  load_tree(search, folder.path / "a", evaluator);
  sign = -1;
  CHECK_THROWS_WITH(load_tree(search, folder.path / "a", evaluator), mentions("another evaluator"));
  CHECK(evaluations_for(search, evaluator, 200) == 200);
  search.advance(search.report().best_move);
  const std::uint64_t kept = search.root().visits();
  CHECK(evaluations_for(search, evaluator, kept + 5) == 5);
}

TEST_CASE("counters and chance do not make an evaluator another") {
  struct Counting {
    mutable int calls = 0;
    float operator()(const Leaf& /*leaf*/) const { return ++calls, 0.0f; }
  };
  const Counting counting;
  const std::function<float(const Leaf&)> by_chance = [](const Leaf& leaf) {
    return static_cast<float>(hornbeam::Random(leaf.seed()).uniform());
  };
  Search search{far_from_the_end};
  CHECK(evaluations_for(search, counting) == 20);
  CHECK(evaluations_for(search, counting, 30) == 10);
  CHECK(evaluations_for(search, by_chance) == 20);
  CHECK(evaluations_for(search, by_chance, 30) == 10);
}

TEST_CASE("batches share a tree if they have copies of one evaluator, or one pool") {
  const Tabled one{{1}};
  const Tabled two{{2}};
  Search search{far_from_the_end};
  search.run(one, {.visits = 20});
  Batch<Nim> same{one};
  Batch<Nim> other{two};
  CHECK(search.gather(same) == Gathered::ready);
  CHECK_THROWS_WITH(search.gather(other), mentions("another evaluator built this tree"));
  same.drop();

  const hornbeam::DevicePool<Nim> pool({{.evaluator = Tabled{{3}}}, {.evaluator = Tabled{{3}}}});
  CHECK(search.run(pool, {.visits = 100, .threads = 2}).best_move == 3);
  CHECK(evaluations_for(search, pool, 110) == 10);
}

TEST_CASE("two objects of one type share a cache's memory, but not its results") {
  const hornbeam::Cached first{Tabled{{1}}, 1 << 20};
  const hornbeam::Cached second{Tabled{{2}}, first};
  Search search{far_from_the_end};
  CHECK(search.run(first, {.visits = 20}).best_move == 1);
  CHECK(search.run(second, {.visits = 20}).best_move == 2);
  CHECK(evaluations_for(search, first) == 0);
}

TEST_CASE("rollouts use the search's value model, and a new model a new tree") {
  const bool repeatable = GENERATE(false, true);
  Search search{EitherNim{{.stones = 7}}};
  const auto best = [&] {
    return search.run(hornbeam::RolloutEvaluator{}, {.visits = 2000, .repeatable = repeatable})
        .best_move;
  };
  CHECK(best() == 3);
  search.set_values({{}, true});
  CHECK(search.root().visits() == 0);
  CHECK(best() == 2);
  search.set_values({{}, true});
  CHECK(search.root().visits() >= 2000);
  search.reset({{.stones = 1}});
  CHECK(search.run(hornbeam::RolloutEvaluator{}, {.visits = 1}).own_utility == -1);
}

TEST_CASE("a saved tree is refused under another value model") {
  const TemporaryFolder folder;
  Search misere{EitherNim{}};
  misere.set_values({{}, true});
  misere.run(UniformEvaluator{}, {.visits = 50});
  save_tree(misere, folder.path / "a");
  Search normal{EitherNim{}};
  CHECK_THROWS_WITH(load_tree(normal, folder.path / "a", UniformEvaluator{}),
                    mentions("another value model"));
  normal.set_values({{}, true});
  load_tree(normal, folder.path / "a", UniformEvaluator{});
  CHECK(normal.root().visits() == 50);

  Search drawish{DrawishNim{}};
  drawish.run(UniformEvaluator{}, {.visits = 50});
  save_tree(drawish, folder.path / "b");
  drawish.set_values({.draw_score = 0.05f});
  CHECK_THROWS_WITH(load_tree(drawish, folder.path / "b", UniformEvaluator{}),
                    mentions("draw score"));
}

TEST_CASE("a saved tree knows an evaluator without a fingerprint by its results") {
  const TemporaryFolder folder;
  Search search{far_from_the_end};
  search.run(Tabled{{1}}, {.visits = 20});
  save_tree(search, folder.path / "a");
  Search later{far_from_the_end};
  CHECK_THROWS_WITH(load_tree(later, folder.path / "a", Tabled{{2}}),
                    mentions("another evaluator"));
  const Tabled same{{1}};
  load_tree(later, folder.path / "a", same);
  CHECK(evaluations_for(later, same, 30) == 10);
}

TEST_CASE("a saved tree grows on under the same network in another precision") {
  float rounding = 0;
  const auto evaluator = [&rounding](const Leaf& /*leaf*/) { return 0.5f + rounding; };
  const TemporaryFolder folder;
  Search search{far_from_the_end};
  search.run(evaluator, {.visits = 20});
  save_tree(search, folder.path / "a");
  rounding = 0.01f;
  CHECK(evaluations_for(search, evaluator, 30) == 30);
  load_tree(search, folder.path / "a", evaluator);
  CHECK(evaluations_for(search, evaluator, 30) == 10);
}

TEST_CASE("a picture has the utilities of the search's value model") {
  Search search{DrawishNim{{.stones = 1000}}};
  search.set_values({.draw_score = 0.5f});
  search.run([](const auto& /*leaf*/) { return hornbeam::Wdl{.draw = 1}; }, {.visits = 10});
  CHECK(make_picture(search).nodes.at(1).utility == 0.5f);
}

}  // namespace
}  // namespace identity
