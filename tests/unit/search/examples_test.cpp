// The rules of examples/, each against a naive twin that is written from its paper.
#include <cmath>
#include <cstdint>
#include <deque>
#include <set>
#include <utility>

#include "../../../examples/own_backup/power_mean.hpp"
#include "../../../examples/own_data/rave.hpp"
#include "../../../examples/own_game/connect_four.hpp"
#include "../../../examples/own_policy/regularised_policy.hpp"
#include "maze.hpp"
#include "naive_search.hpp"

namespace {

template <class G, class Rule>
using ExactSearch = Search<G, Rule, hornbeam::FloatPriors>;

/// Finer than `guess`, since floats and doubles would break near ties differently.
float judge(const hornbeam::Leaf<Maze>& leaf) {
  return guess(leaf) + static_cast<float>(leaf.position().hash(15) % 1000) * 1e-5f;
}

double evaluate_maze(naive::Node<Maze>& leaf) {
  const auto found = hornbeam::evaluate(judge, std::vector{leaf.position}).front();
  leaf.expand(found.priors);
  return found.value;
}

struct PowerMeanTwin {
  using Node = naive::Node<Maze>;
  double p;

  static double evaluate(Node& leaf) { return evaluate_maze(leaf); }

  static Node& select(Node& node) {
    return node.best([&](const Node& child) {
      if (child.visits == 0) return 1e30;
      return node.q(child) + 1.4 * std::sqrt(std::log(node.visits - 1) / child.visits);
    });
  }

  void backed_up(Node& node, const Node& /*child*/, double /*result*/) const {
    double sum = 0;
    double most = -1;
    for (const Node& child : node.children) {
      if (child.visits == 0) continue;
      sum += child.visits * std::pow((1 + node.q(child)) / 2, p) / (node.visits - 1);
      most = std::max(most, node.q(child));
    }
    node.value = std::isinf(p) ? most : 2 * std::pow(sum, 1 / p) - 1;
  }
};

struct RaveTwin {
  using Node = naive::Node<ConnectFour>;
  std::deque<std::uint64_t> seeds;       ///< Of the library's rollouts, in order.
  std::set<std::pair<int, int>> made{};  ///< Players and moves, below the node that is backed up.

  double evaluate(Node& leaf) {
    leaf.expand({});
    hornbeam::Random random(seeds.at(0));
    seeds.pop_front();
    ConnectFour position = leaf.position;
    while (!position.outcome()) {
      hornbeam::MoveList<ConnectFour::Move> moves;
      position.legal_moves(moves);
      const auto move = moves[random.below(moves.size())];
      made.emplace(position.to_move(), move);
      position.play(move);
    }
    return position.outcome()->value_for(leaf.position.to_move());
  }

  Node& select(Node& node) {
    made.clear();
    return node.best([&](const Node& child) {
      const double beta = std::sqrt(50 / (3.0 * child.visits + 50));
      const double amaf = child.amaf_count > 0 ? child.amaf_sum / child.amaf_count : 0;
      return static_cast<float>((1 - beta) * static_cast<float>(node.q(child)) + beta * amaf +
                                0.7f * std::sqrt(std::log(node.visits - 1) / (1 + child.visits)));
    });
  }

  void backed_up(Node& node, const Node& taken, double result) {
    node.value += (result - node.value) / node.visits;
    made.emplace(node.position.to_move(), taken.move);
    for (Node& child : node.children) {
      if (!made.contains({node.position.to_move(), child.move})) continue;
      child.amaf_sum += result;
      ++child.amaf_count;
    }
  }
};

struct RegularisedTwin {
  using Node = naive::Node<Maze>;
  std::deque<std::uint64_t> seeds;  ///< Of the library's choices, in order.

  /// Maximises  q.pi - lambda KL(prior, pi)  by repeated multiplicative steps, not by its solution.
  static std::vector<double> policy(const Node& node, int visits) {
    const double n = std::max(visits - 1, 1);
    const double lambda = 1.25 * std::sqrt(n) / (static_cast<double>(node.children.size()) + n);
    std::vector<double> pi;
    pi.reserve(node.children.size());
    for (const Node& child : node.children) pi.push_back(child.prior);
    for (double change = 1; change > 1e-10;) {
      const std::vector<double> before = pi;
      double sum = 0;
      for (std::size_t i = 0; i < pi.size(); ++i) {
        const Node& child = node.children[i];
        const double q = (1 + (child.visits > 0 ? node.q(child) : node.value)) / 2;
        sum += pi[i] = pi[i] * q + lambda * child.prior;  // pi times the gradient.
      }
      change = 0;
      for (std::size_t i = 0; i < pi.size(); ++i) change += std::abs((pi[i] /= sum) - before[i]);
    }
    return pi;
  }

  static double evaluate(Node& leaf) { return evaluate_maze(leaf); }

  Node& select(Node& node) {
    const std::vector<double> pi = policy(node, node.visits - 1);
    double left = hornbeam::Random(seeds.at(0)).uniform();
    seeds.pop_front();
    for (std::size_t i = 0; i < pi.size(); ++i) {
      left -= pi[i];
      if (left < 0) return node.children[i];
    }
    return node.children.back();
  }

  static void backed_up(Node& node, const Node& /*child*/, double result) {
    node.value += (result - node.value) / node.visits;
  }
};

/// Notes the seed of each choice, if it has somewhere to put them.
struct NotingPolicy : RegularisedPolicy {
  std::deque<std::uint64_t>* seeds = nullptr;

  [[nodiscard]] auto picker(const hornbeam::ParentStats& node) const {
    if (seeds != nullptr) seeds->push_back(node.seed);
    return RegularisedPolicy::picker(node);
  }
};

}  // namespace

TEST_CASE("the power mean equals its naive twin, with the maximum as its limit", "[serial]") {
  for (const std::uint64_t seed : {1, 2, 3}) {
    const Maze maze{.seed = seed, .rooms = 500};
    const auto root_value = [&](float p) {
      ExactSearch<Maze, PowerMean> search{maze, {}, {.p = p}};
      const float value = search.run(judge, {.visits = 200, .batch = 1}).value;
      CHECK(naive::differences(naive::search(maze, PowerMeanTwin{p}, 200), search.root()) == 0);
      return value;
    };
    CHECK(root_value(1) != root_value(5));
    CHECK(root_value(INFINITY) != root_value(5));
  }
  const std::vector<hornbeam::ChildStats> children{{.utility = 0.5f, .visits = 1},
                                                   {.utility = -0.5f, .visits = 3}};
  CHECK(PowerMean{.p = 1}.back_up({.children = children}) == -0.25f);
  CHECK_THAT(PowerMean{.p = 1e5f}.back_up({.children = children}), near(0.5, 1e-4));
}

TEST_CASE("the maximum finds a game's exact value on many threads, which the mean only nears") {
  const Maze maze{.seed = 4, .rooms = 500, .last_move = 4, .endings = 30};
  const auto minimax = [](const auto& self, const Maze& here) -> float {
    if (const auto outcome = here.outcome()) return outcome->value_for(here.to_move());
    float best = -1;
    for (int door = 0; door < 3; ++door) {
      Maze next = here;
      next.play(door);
      best = std::max(best, (next.to_move() == here.to_move() ? 1 : -1) * self(self, next));
    }
    return best;
  };
  const auto value = [&](float p) {
    ExactSearch<Maze, PowerMean> search{maze, {}, {.p = p, .selection = {.c = 20}}};
    search.run(judge, {.visits = 600, .threads = 3});
    const float found = search.run(judge, {.visits = 900}).value;  // Ends any thread's stale write.
    CHECK(inconsistent_nodes(search) == 0);
    return found;
  };
  CHECK_THAT(value(INFINITY), near(minimax(minimax, maze), 1e-6));
  CHECK(std::abs(value(1) - minimax(minimax, maze)) > 0.1);
}

TEST_CASE("RAVE equals its naive twin", "[serial]") {
  ConnectFour late;
  for (const int column : {3, 3, 2, 4, 2, 2, 4, 4, 1, 0, 3, 5}) late.play(column);
  for (const ConnectFour& start : {ConnectFour{}, late}) {
    RaveTwin twin;
    const auto rollout = [&](const hornbeam::Leaf<ConnectFour>& leaf) {
      twin.seeds.push_back(leaf.seed());
      return rave_rollout(leaf);
    };
    Search search{start, {.payload_bytes = sizeof(MovesMade)}, Rave{}};
    search.run(rollout, {.visits = 400, .batch = 1});
    const auto root = naive::search(start, twin, 400);
    CHECK(naive::differences(root, search.root()) == 0);
    for (const auto& child : search.root().children()) {
      const auto& expected = *std::ranges::find(root.children, child.move(), &RaveTwin::Node::move);
      CHECK(child.data().sum == expected.amaf_sum);
      CHECK(child.data().count == expected.amaf_count);
      CHECK(child.data().count >= static_cast<double>(child.visits()));
    }
  }
}

TEST_CASE("RAVE loses no update on many threads") {
  Search search{ConnectFour{}, {.payload_bytes = sizeof(MovesMade)}, Rave{}};
  const auto plays_everything = [](const hornbeam::Leaf<ConnectFour>& leaf) {
    std::ranges::fill(leaf.payload(), std::byte{0xFF});
    return 0.0f;
  };
  const auto report = search.run(plays_everything, {.visits = 500, .threads = 4});
  REQUIRE(report.counters.finished_games == 0);
  for (const auto& child : search.root().children()) CHECK(child.data().count == 499);
}

TEST_CASE("the regularised policy selects, acts and teaches as its naive twin does", "[serial]") {
  for (const std::uint64_t seed : {1, 2, 3}) {
    const Maze maze{.seed = seed, .rooms = 500};
    RegularisedTwin twin;
    ExactSearch<Maze, NotingPolicy> search{maze, {.seed = seed}, {{}, &twin.seeds}};
    const auto report = search.run(judge, {.visits = 80, .batch = 1});
    CHECK(std::set(twin.seeds.begin(), twin.seeds.end()).size() == twin.seeds.size());
    const auto root = naive::search(maze, twin, 80);
    CHECK(naive::differences(root, search.root()) == 0);
    const std::vector<double> pi = RegularisedTwin::policy(root, 80);
    CHECK(report.best_move == root.children[std::ranges::max_element(pi) - pi.begin()].move);
    for (std::size_t i = 0; i < pi.size(); ++i) {
      const auto move =
          std::ranges::find(report.moves, root.children[i].move, &hornbeam::MoveReport<Maze>::move);
      CHECK_THAT(move->policy, near(pi[i], 1e-5));
    }
  }
}

TEST_CASE("a move is drawn from the rule's policy, and not from the visits") {
  const Maze maze{.seed = 1, .rooms = 500};
  ExactSearch<Maze, NotingPolicy> search{maze};
  const auto report = search.run(judge, {.visits = 2});
  const auto unvisited = std::ranges::find(report.moves, 0, &hornbeam::MoveReport<Maze>::visits);
  int drawn = 0;
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    search.set_options({.seed = seed});
    drawn += search.sample_move(1) == unvisited->move;
  }
  REQUIRE(unvisited->policy > 0.1);
  CHECK_THAT(drawn / 400.0, near(unvisited->policy, 0.07));

  search.run(judge, {.visits = 300, .threads = 3});
  CHECK(inconsistent_nodes(search) == 0);
}
