// What a rule sees through its hooks, and what becomes of its mistakes.
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "hornbeam/search/tree_file.hpp"
#include "hornbeam/search/weighting.hpp"

#include "maze.hpp"
#include "support/temporary_folder.hpp"

namespace {

using hornbeam::ChildStats;
using hornbeam::ParentStats;

struct DrawishMaze : Maze {};

}  // namespace

template <>
struct hornbeam::GameTraits<DrawishMaze> {
  using Values = hornbeam::WdlValues;
};

namespace {

hornbeam::Wdl guess_wdl(const hornbeam::Leaf<DrawishMaze>& leaf) {
  const Maze& maze = leaf.position();
  for (std::size_t i = 0; i < 3; ++i)
    leaf.priors()[i] = static_cast<float>(1 + maze.hash(20 + i) % 5);
  return {static_cast<float>(maze.hash(14) % 101) / 100 - 0.5f,
          static_cast<float>(maze.hash(15) % 50) / 100, static_cast<float>(maze.hash(16) % 60)};
}

/// Uses every hook but the picker. It backs up the maximum, and counts playouts in its data.
struct Inspector : hornbeam::Puct {
  static constexpr hornbeam::RuleNeeds needs{.variance = true};

  struct EdgeData {
    hornbeam::Relaxed<std::uint32_t> playouts;
  };
  struct NodeData {
    hornbeam::Relaxed<std::uint16_t> playouts = 1;
  };
  struct Seen {
    ChildStats stats;
    hornbeam::Wdl value;
    float variance;
    std::uint32_t playouts;
  };
  struct Notes {
    std::map<int, Seen> root_moves;
    std::uint32_t deepest = 0;
    std::uint32_t root_playouts = 0;
    int faults = 0;
  };

  Notes* notes = nullptr;
  float lowered = 0;

  [[nodiscard]] auto scorer(const auto& node) const {
    notes->deepest = std::max(notes->deepest, node.depth);
    notes->faults += node.legal_moves != 3 || node.is_root != (node.depth == 0);
    notes->faults += node.children.size() != 3 - node.unopened + (node.unopened > 0 ? 1 : 0);
    for (std::uint32_t i = 0; i < node.children.size(); ++i) {
      const ChildStats& child = node.children[i];
      notes->faults += child.rank != i || node.move(child).has_value() != (i < 3 - node.unopened);
      if (!node.is_root || !node.move(child)) continue;
      notes->root_moves[*node.move(child)] = {child, node.value(child), node.variance(child),
                                              node.data(child).playouts};
    }
    if (node.is_root) notes->root_playouts = node.data().playouts;
    return Puct::scorer(node);
  }

  void update(const auto& node, const auto& playout) const {
    node.data().playouts += 1;
    notes->faults += playout.moves[0].player != node.to_move();
    for (const ChildStats& child : node.children) {
      if (node.move(child) == playout.moves[0].move) node.data(child).playouts += 1;
    }
  }

  [[nodiscard]] float back_up(const ParentStats& node) const {
    float best = -1;
    for (const ChildStats& child : node.children) {
      if (child.visits > 0) best = std::max(best, child.utility);
    }
    return best - lowered;
  }

  [[nodiscard]] static auto policy(const ParentStats& /*root*/) {
    return [](const ChildStats& child) { return 1 + child.rank; };
  }
  [[nodiscard]] static auto move_scorer(const ParentStats& root) { return policy(root); }
};

using Inspected = Search<DrawishMaze, Inspector>;

/// KataGo's weighting, as a user would write it.
struct Weighing : hornbeam::Puct {
  float factor = 1;

  void weigh(std::span<ChildStats> children) const {
    hornbeam::NoisePruning{0.15f}.weigh(children);
    hornbeam::ValueWeighting{0.25f}.weigh(children);
    for (ChildStats& child : children) child.weight *= factor;
    std::ranges::reverse(children);  // As any sorting would, this must change nothing.
  }
};

struct Picking {
  std::optional<std::size_t> pick = 0;

  [[nodiscard]] auto picker(const ParentStats& /*node*/) const {
    return [this] { return pick; };
  }
};

struct Spreading : hornbeam::Puct {
  static constexpr hornbeam::RuleNeeds needs{.variance = true};
  float* variance = nullptr;

  [[nodiscard]] auto scorer(const auto& node) const {
    if (node.is_root) *variance = node.variance(node.children[0]);
    return Puct::scorer(node);
  }
};

/// Sees all moves, and its back-up throws at the root while `fails` is set.
struct Fragile : hornbeam::Puct {
  static constexpr hornbeam::RuleNeeds needs{.all_moves = true};
  const bool* fails = nullptr;

  [[nodiscard]] float back_up(const ParentStats& node) const {
    return *fails && node.is_root ? NAN : node.utility;
  }
  [[nodiscard]] auto move_scorer(const ParentStats& root) const { return scorer(root); }
};

}  // namespace

TEST_CASE("a rule sees each move's identity, rank, whole value and data, and the node's depth") {
  Inspector::Notes notes;
  Inspected search{{{.seed = 2, .rooms = 500}}, {}, {{}, &notes}};
  const auto report = search.run(guess_wdl, {.visits = 300, .batch = 8});
  CHECK(notes.faults == 0);
  CHECK(notes.deepest == report.counters.max_depth - 1);
  CHECK(notes.root_playouts == 300);
  REQUIRE(notes.root_moves.size() == 3);
  for (const auto& move : report.moves) {
    const Inspector::Seen& seen = notes.root_moves.at(move.move);
    CHECK(seen.playouts == move.visits);
    if (move.visits > 0) CHECK(seen.value.draw == move.value.draw);
    CHECK_THAT(move.policy, near((1 + seen.stats.rank) / 6.0, 1e-6));
    CHECK((move.move == report.best_move) == (seen.stats.rank == 2));
  }
}

TEST_CASE("a back-up of the maximum gives a node the whole value of its best child") {
  Inspector::Notes notes;
  Inspected search{{{.seed = 2, .rooms = 500}}, {}, {{}, &notes}};
  const auto report = search.run(guess_wdl, {.visits = 100});
  const auto best = std::ranges::max(report.moves, {}, &hornbeam::MoveReport<DrawishMaze>::utility);
  CHECK_THAT(report.value.win_minus_loss, near(best.value.win_minus_loss, 1e-6));
  CHECK_THAT(report.value.draw, near(best.value.draw, 1e-6));
  CHECK_THAT(report.value.moves_left, near(best.value.moves_left, 1e-4));
}

TEST_CASE("a move's variance is that of the evaluations below it") {
  float variance = 0;
  double sum = 0;
  double squares = 0;
  const auto noting = [&](const hornbeam::Leaf<Corridor>& leaf) {
    const float value = static_cast<float>(leaf.depth() % 5) / 8;
    sum += leaf.is_root() ? 0 : leaf.depth() % 2 == 0 ? value : -value;
    squares += value * value;
    return value;
  };
  Search{Corridor{}, {}, Spreading{{}, &variance}}.run(noting, {.visits = 41});
  CHECK_THAT(variance, near(squares / 40 - sum / 40 * sum / 40, 1e-5));
}

TEST_CASE("a rule's data is saved, and its values are made again by the rule that loads them") {
  const TemporaryFolder folder;
  Inspector::Notes notes;
  const DrawishMaze maze{{.seed = 2, .rooms = 500}};
  Inspected search{maze, {}, {{}, &notes}};
  const float value = search.run(guess_wdl, {.visits = 100}).utility;
  save_tree(search, folder.path / "rule.tree");

  Inspected loaded{maze, {}, {{}, &notes}};
  load_tree(loaded, folder.path / "rule.tree", guess_wdl);
  CHECK(visits_of(loaded.run(guess_wdl, {.visits = 200})) ==
        visits_of(search.run(guess_wdl, {.visits = 200})));
  notes = {};
  for (const auto& move : loaded.report().moves)
    CHECK(notes.root_moves.at(move.move).playouts == move.visits);
  CHECK(notes.root_playouts == 200);

  loaded.set_rule({{}, &notes, 0.01f});
  load_tree(loaded, folder.path / "rule.tree", guess_wdl);
  CHECK(loaded.report().utility != value);
  loaded.set_rule({{}, &notes});
  CHECK(loaded.report().utility == value);
  CHECK(loaded.root().visits() == 100);

  Search plain{maze, {.recompute = hornbeam::Recompute{}}};
  CHECK_THROWS_WITH(load_tree(plain, folder.path / "rule.tree", guess_wdl),
                    mentions("a rule that keeps other things"));
}

TEST_CASE("KataGo's weighting and Gumbel's selection are the same as a user's rules") {
  const Maze maze{.rooms = 500};
  Search by_options{
      maze, {.recompute = hornbeam::Recompute{.value_weighting = 0.25f, .noise_pruning = 0.15f}}};
  Search by_rule{maze, {}, Weighing{}};
  const auto expected = by_options.run(guess, {.visits = 300});
  const auto found = by_rule.run(guess, {.visits = 300});
  CHECK(visits_of(found) == visits_of(expected));
  CHECK(found.value == expected.value);

  Search built_in{maze, {.gumbel = hornbeam::Gumbel{}}};
  Search as_rule{
      maze, {.gumbel = hornbeam::Gumbel{.below_root = false}}, hornbeam::ImprovedPolicy{}};
  CHECK(as_rule.run(guess, {.visits = 200}).value == built_in.run(guess, {.visits = 200}).value);
}

TEST_CASE("a hook's mistake is named, and the search can go on") {
  Inspector::Notes notes;
  Inspected backs_up{{}, {}, {{}, &notes, NAN}};
  CHECK_THROWS_WITH(backs_up.run(guess_wdl, {.visits = 50}),
                    mentions("`back_up` gave a value that is NaN"));
  CHECK(inconsistent_nodes(backs_up) == 0);

  Search weighs{Maze{}, {}, Weighing{{}, -1}};
  CHECK_THROWS_WITH(weighs.run(guess, {.visits = 50}),
                    mentions("`weigh` gave a weight that is negative"));
  CHECK(inconsistent_nodes(weighs) == 0);

  Search picks{Maze{}, {}, Picking{7}};
  CHECK_THROWS_WITH(picks.run(guess, {.visits = 50}), mentions("does not exist"));
  picks.set_rule({std::nullopt});
  CHECK_THROWS_WITH(picks.run(guess, {.visits = 50}), mentions("picked no child"));
  picks.set_rule({0});
  CHECK(picks.run(guess, {.visits = 20}).moves.front().visits == 19);
  CHECK(inconsistent_nodes(picks) == 0);
}

TEST_CASE("a back-up that throws leaves the limit exact, and the tree that of its position") {
  bool fails = false;
  const hornbeam::SearchOptions options{.kept_moves = 1, .twofold_draws = true};
  Search search{Maze{.rooms = 9, .endings = 0}, options, Fragile{{}, &fails}};
  search.run(guess, {.visits = 200});
  fails = true;
  CHECK_THROWS(search.run(guess, {.visits = 300}));
  fails = false;
  CHECK(search.run(guess, {.visits = 300, .smart_pruning = 100}).visits == 300);

  const auto before = search.report();
  search.advance(before.best_move);
  fails = true;
  CHECK_THROWS(search.take_back());
  CHECK(search.position().path.size() == 1);
  CHECK(search.root().visits() == 300);

  int thrown = 0;
  for (int move = 0; move < 10; ++move) {
    fails = false;
    const auto report = search.run(guess, {.visits = search.root().visits() + 100});
    fails = true;
    try {
      search.advance(std::ranges::max(report.moves, {}, &hornbeam::MoveReport<Maze>::visits).move);
    } catch (const hornbeam::Error&) {
      ++thrown;
      CHECK(search.root().visits() == 0);
    }
    CHECK(std::cmp_equal(search.position().path.size(), move + 2));
  }
  CHECK(thrown > 0);
}

TEST_CASE(
    "a position that was won without an evaluation gets one as the root, with all moves open") {
  const bool fails = false;
  int roots = 0;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    for (int door = 0; door < 3; ++door) {
      const Maze maze{.seed = seed, .endings = 40};
      Search search{maze, {.proofs = hornbeam::Proofs::any}, Fragile{{}, &fails}};
      search.run(guess, {.visits = 40, .batch = 1});
      search.advance(door);
      if (search.position().outcome()) continue;
      ++roots;
      const float expected = hornbeam::evaluate(guess, std::vector{search.position()})[0].value;
      CHECK(search.run(guess, {.visits = 1}).own_utility == expected);
    }
  }
  CHECK(roots > 10);
}
