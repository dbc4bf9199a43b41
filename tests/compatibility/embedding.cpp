// What the listings in manual/ do not show: the methods, and a tree that an earlier release saved.
#include <cmath>
#include <optional>
#include <vector>

#include <hornbeam/hornbeam.hpp>
#include <hornbeam/search/tree_file.hpp>

#include "support/catch.hpp"

namespace embedding {

/// Add one or two; whoever reaches the goal wins. The mover loses if a multiple of three is left.
struct Count {
  using Move = int;

  int left = 8;
  int player = 0;

  [[nodiscard]] int to_move() const { return player; }
  void legal_moves(hornbeam::MoveList<Move>& moves) const {
    for (int step = 1; step <= 2 && step <= left; ++step) moves.push_back(step);
  }
  void play(Move step) {
    left -= step;
    player ^= 1;
  }
  [[nodiscard]] std::optional<hornbeam::Outcome> outcome() const {
    if (left > 0) return std::nullopt;
    return hornbeam::Outcome::won_by(player ^ 1);
  }
};

struct Optimist {
  [[nodiscard]] static auto scorer(const hornbeam::ParentStats& parent) {
    return
        [scale = std::sqrt(static_cast<float>(parent.visits))](const hornbeam::ChildStats& move) {
          return move.utility +
                 scale * move.prior / static_cast<float>(1 + move.visits + move.in_flight);
        };
  }
};

struct Oracle {
  using Inputs = std::vector<int>;

  static Inputs make_inputs(std::size_t rows) { return Inputs(rows); }
  static std::uint64_t fingerprint() { return 7; }
  static void encode(const hornbeam::Leaf<Count>& leaf, Inputs& left) {
    left[leaf.row()] = leaf.position().left;
  }
  static void evaluate(Inputs& left, hornbeam::Results<Count> results) {
    for (std::size_t row = 0; row < results.size(); ++row) {
      for (float& prior : results[row].priors()) prior = 1;
      results[row].value() = left[row] % 3 == 0 ? -0.9f : 0.9f;
    }
  }
};

TEST_CASE("a client uses the methods with its own game, rule and evaluator") {
  hornbeam::Search search{Count{}, {.proofs = hornbeam::Proofs::any}, Optimist{}};
  CHECK(search.run(Oracle{}, {.visits = 500, .threads = 2}).moves.front().value > 0.99f);
  search.set_options({.gumbel = hornbeam::Gumbel{.considered = 2}});
  search.reset(Count{.left = 7});
  CHECK(search.run(Oracle{}, {.visits = 20}).best_move == 1);
}

TEST_CASE("a tree of version 1 opens, and grows on") {
  hornbeam::Search search{Count{}, {.proofs = hornbeam::Proofs::any}, Optimist{}};
  load_tree(search, HORNBEAM_SAMPLES "/1/count.tree", Oracle{});
  CHECK(search.root().visits() == 12);
  CHECK(search.run(Oracle{}, {.visits = 16}).best_move == 2);
}

}  // namespace embedding
