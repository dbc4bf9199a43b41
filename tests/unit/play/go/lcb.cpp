#include "hornbeam/search/lcb.hpp"

#include "hornbeam/play/go/rule.hpp"

#include "support/catch.hpp"

namespace lcb_tests {
using namespace hornbeam;

MoveReport<go::Position> move_with(int x, std::uint64_t visits, float utility, float stdev) {
  return {.move = go::Move::at(x, 0),
          .visits = visits,
          .value = {.utility = utility, .utility_sq = utility * utility + stdev * stdev},
          .utility = utility};
}

int preferred(std::vector<MoveReport<go::Position>> moves) {
  Report<go::Position> report{.best_move = moves[0].move, .moves = std::move(moves)};
  go::prefer_lcb(report, {});
  REQUIRE(report.best_move == report.moves[0].move);
  return report.best_move.x;
}

TEST_CASE("the bound lies five standard errors below the mean") {
  CHECK_THAT(lower_confidence_bound(move_with(0, 400, 0.3f, 0.2f), 0.13f), near(0.25, 1e-4));
  // Two visits that agree: the imagined one weighs 1/4, so the variance is 1/9 of 2.4545 samples.
  CHECK_THAT(lower_confidence_bound(move_with(0, 2, 0, 0), 0), near(-1.06381, 1e-4));
}

TEST_CASE("a better move leads before its visits catch up, but not on thin evidence") {
  const auto popular = move_with(0, 1000, 0.10f, 0.2f);
  CHECK(preferred({popular, move_with(1, 400, 0.20f, 0.2f)}) == 1);
  CHECK(preferred({popular, move_with(1, 400, 0.11f, 0.2f)}) == 0);
  CHECK(preferred({popular, move_with(1, 400, 0.20f, 0.9f)}) == 0);
  CHECK(preferred({popular, move_with(1, 149, 0.90f, 0.1f)}) == 0);
  CHECK(preferred({move_with(0, 0, 0, 0), move_with(1, 0, 0.5f, 0)}) == 0);
}

TEST_CASE("a sure loss does not win by the narrowness of its bound") {
  auto loss = move_with(1, 2, -1, 0);
  loss.game_over = true;
  CHECK(preferred({move_with(0, 2, -0.5f, 0.3f), loss}) == 0);
}

TEST_CASE("virtual loss makes a move less attractive in a lost game too") {
  const auto score = go::KatagoPuct{}.scorer({.visits = 20, .utility = -1.3f});
  CHECK(score({.utility = -1.3f, .visits = 5, .in_flight = 2}) <
        score({.utility = -1.3f, .visits = 5}));
  CHECK_THAT(score({.utility = -1.3f, .visits = 5}), near(-1.3, 1e-6));
}

TEST_CASE("a wide root favours unlikely moves at the root only") {
  const ChildStats unlikely{.prior = 0.001f};
  const auto gain = [&](bool is_root) {
    const ParentStats parent{.visits = 100, .is_root = is_root};
    return go::KatagoPuct{.wide_root = 0.04f}.scorer(parent)(unlikely) -
           go::KatagoPuct{}.scorer(parent)(unlikely);
  };
  CHECK(gain(true) > 0.01f);
  CHECK(gain(false) == 0);
}

}  // namespace lcb_tests
