#include "maze.hpp"

namespace {

using hornbeam::Proof;
using hornbeam::Proofs;

/// By trying everything: 100 less the moves to a win, 0 for a draw, or the negative for a loss.
int minimax(const Maze& maze) {
  if (const auto outcome = maze.outcome()) {
    return static_cast<int>(100 * outcome->value_for(maze.to_move()));
  }
  int best = -100;
  for (int door = 0; door < 3; ++door) {
    Maze next = maze;
    next.play(door);
    const int score = minimax(next) * (next.to_move() == maze.to_move() ? 1 : -1);
    best = std::max(best, score - (score > 0) + (score < 0));
  }
  return best;
}

void check_proof(const Maze& maze, const hornbeam::SearchOptions& options, int threads) {
  // A wide search, or a sure draw would keep the visits from the other moves.
  Search search{maze, options, hornbeam::Puct{.c_init = 30}};
  auto report = search.run(guess, {.visits = 1500, .threads = threads});
  const int truth = minimax(maze);
  if (truth == 0 && report.proof == Proof::none) return;  // That takes every last line.
  // A thread may lose its core while it holds a leaf that the proof needs. The other does not wait,
  // and can spend every visit on finished games.
  if (threads > 1 && report.proof == Proof::none) {
    report = search.run(guess, {.visits = 3000, .threads = 1});
  }
  REQUIRE(report.proof == (truth > 0 ? Proof::win : truth < 0 ? Proof::loss : Proof::draw));
  CHECK_THAT(report.value, near((truth > 0) - (truth < 0), 1e-3));
  if (truth == 0) return;
  const auto& best = report.moves.front();
  if (options.proofs == Proofs::any) {
    CHECK(best.proof_moves >= 100 - std::abs(truth));
    return;
  }
  CHECK(best.proof_moves == 100 - std::abs(truth));
  Maze end = maze;
  for (const int door : best.line) end.play(door);
  REQUIRE(end.outcome());
  CHECK(end.outcome()->value_for(maze.to_move()) * truth > 0);
}

}  // namespace

TEST_CASE("proofs agree with minimax, in their result and their length") {
  for (std::uint64_t seed = 0; seed < (sanitized ? 12 : 60); ++seed) {
    INFO("maze " << seed);
    const Maze maze{.seed = seed, .last_move = 5, .endings = 35};
    check_proof(maze, {.proofs = Proofs::shortest}, 1 + seed % 2);
    check_proof(maze,
                {.proofs = seed % 4 < 2 ? Proofs::shortest : Proofs::any, .recompute = all_methods},
                1 + seed % 2);
  }
}

TEST_CASE("a draw is proven once every line is") {
  Search search{Maze{.last_move = 2, .endings = 0}, {.proofs = Proofs::any}};
  CHECK(search.run(guess, {.visits = 8, .batch = 1}).proof == Proof::none);
  CHECK(search.run(guess, {.visits = 2000}).proof == Proof::draw);
}

TEST_CASE("a proof corrects the means above it") {
  // From 9 stones, taking one wins. With the root held to the two losing moves, both get refuted.
  Search search{Nim{9}, {.proofs = Proofs::any}};
  search.restrict_root({2, 3});
  CHECK(search.run(UniformEvaluator{}, {.visits = 400, .batch = 1}).proof == Proof::loss);
  const auto visits = static_cast<double>(search.root().visits());
  CHECK_THAT(search.root().value(), near(-(visits - 1) / visits, 1e-4));
  search.restrict_root({});
  CHECK(search.report().proof == Proof::none);
  const auto report = search.run(UniformEvaluator{}, {.visits = 700});
  CHECK(report.proof == Proof::win);
  CHECK(report.best_move == 1);
  CHECK(search.sample_move(10) == 1);
  CHECK(inconsistent_nodes(search, false) == 0);
}

TEST_CASE("a proven win is played out to its end, and smart pruning stops at it") {
  Search search{Nim{14}, {.proofs = Proofs::shortest}};
  const auto first =
      search.run(UniformEvaluator{}, {.visits = 1'000'000, .batch = 8, .smart_pruning = 1.33f});
  CHECK(first.stop_reason == StopReason::decided);
  CHECK(first.visits < 10'000);
  int moves = 0;
  for (; !search.position().outcome(); ++moves) {
    const auto report = search.run(UniformEvaluator{}, {.visits = search.root().visits() + 20});
    CHECK(report.proof == (moves % 2 == 0 ? Proof::win : Proof::loss));
    search.advance(report.best_move);
  }
  CHECK(moves == 7);
}

TEST_CASE("a repetition is a draw only while its first occurrence is in the tree") {
  const auto false_draws = [](Search<Maze>& search) {
    auto& tree = hornbeam::detail::SearchAccess::core(search).tree;
    std::pair<int, int> found;  // All draws, and the false ones.
    for (std::vector stack{std::pair(&tree.root(), 0U)}; !stack.empty();) {
      const auto [edge, depth] = stack.back();
      stack.pop_back();
      const auto link = edge->link.load(hornbeam::detail::relaxed);
      found.first += hornbeam::detail::is_repetition(link);
      found.second +=
          hornbeam::detail::is_repetition(link) && !hornbeam::detail::is_repetition(link, depth);
      if (!hornbeam::detail::is_node(link)) continue;
      tree.for_each_child(tree.node(link), [&, below = depth + 1](auto& child, auto, auto) {
        stack.emplace_back(&child, below);
      });
    }
    return found;
  };
  Search search{Maze{.rooms = 9, .endings = 0}, {.twofold_draws = true}};
  for (int move = 0; move < 20; ++move) {
    const auto report = search.run(guess, {.visits = 250});
    REQUIRE(report.counters.max_depth <= 9);
    REQUIRE(false_draws(search).first > 0);
    search.advance(report.best_move);
    REQUIRE(false_draws(search).second == 0);
    REQUIRE(inconsistent_nodes(search) == 0);
    REQUIRE(std::abs(search.root().value()) <= 0.5f);
  }
  CHECK_THROWS_WITH(Search(Nim{}, {.twofold_draws = true}), mentions("repetition"));
}

TEST_CASE("the moves-left effect has Lc0's size and sign") {
  using hornbeam::Wdl;
  const hornbeam::WdlValues values{.moves_left = {.slope = 0.0027f}};
  const Wdl winning{.win_minus_loss = 0.9f, .moves_left = 40};
  CHECK(values.has_preference(winning));
  CHECK(!values.has_preference({.win_minus_loss = 0.7f}));
  CHECK(!hornbeam::WdlValues{}.has_preference(winning));
  const double factor = 1.6521 / 2 - 0.6521 / 4;
  CHECK_THAT(values.preference({0.9f, 0, 36}, winning), near(5 * 0.0027 * factor, 1e-6));
  CHECK_THAT(values.preference({-0.9f, 0, 141}, winning), near(0.0345 * factor, 1e-6));
}
