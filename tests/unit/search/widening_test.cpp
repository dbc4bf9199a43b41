#include <cmath>

#include "games.hpp"
#include "worlds.hpp"

namespace widening {
namespace {

using hornbeam::Widening;

/// The nodes that have tried more moves than their visits allow.
template <class View>
int too_wide(const View& node, const Widening& widening) {
  const auto children = node.children();
  const double most = std::ceil(widening.factor * std::pow(node.visits(), widening.exponent));
  int count = static_cast<double>(children.size()) > most ? 1 : 0;
  for (const View& child : children) count += too_wide(child, widening);
  return count;
}

TEST_CASE("progressive widening offers only so many moves, and so gets deep") {
  const Widening widening{.factor = 2, .exponent = 0.25f};
  const hornbeam::RunOptions<Corridor> limits{.visits = 2000, .batch = GENERATE(1U, 64U)};
  Search search{Corridor{2000}};
  search.set_rule({.first_play = {.absolute = 1}});
  CHECK(search.run(UniformEvaluator{}, limits).counters.max_depth == 1);
  search.reset(Corridor{2000});
  search.set_options({.widening = widening});
  CHECK(search.run(UniformEvaluator{}, limits).counters.max_depth >= 4);
  CHECK(search.root().children().size() == 14);
  CHECK(too_wide(search.root(), widening) == 0);
  CHECK_THROWS_WITH(search.set_options({.widening = Widening{0}}), mentions("widening.factor"));
}

TEST_CASE("widening makes room for the next move where one is excluded or lost") {
  const Widening one{.factor = 1, .exponent = 0};
  Search search{Nim{7}, {.proofs = hornbeam::Proofs::any, .widening = one}};
  const auto report = search.run(UniformEvaluator{}, {.visits = 2000, .threads = GENERATE(1, 4)});
  CHECK(report.proof == hornbeam::Proof::win);
  CHECK(report.best_move == 3);
  search.reset(Nim{100});
  search.restrict_root({2, 3});
  CHECK(search.run(UniformEvaluator{}, {.visits = 20}).moves.front().visits == 19);
  search.reset(Nim{100});
  search.set_root_priors({0, 0, 1});
  CHECK(visits_of(search.run(UniformEvaluator{}, {.visits = 20})).front() ==
        std::pair(3, std::uint64_t{19}));
}

TEST_CASE("widening leaves the root to Gumbel search, and chance alone unless it is asked") {
  const Widening one{.factor = 1, .exponent = 0, .outcomes = GENERATE(false, true)};
  Exact<RewardedGame> search({7, {.actions = 12, .outcomes = 12}},
                             {.gumbel = hornbeam::Gumbel{.considered = 4}, .widening = one});
  search.run(RewardedEvaluator{}, {.visits = 400});
  REQUIRE(search.root().children().size() == 4);
  for (const auto& event : search.root().children()) {
    CHECK((event.children().size() == 1) == one.outcomes);
    CHECK(event.children().front().children().size() == 1);
  }
}

}  // namespace
}  // namespace widening
