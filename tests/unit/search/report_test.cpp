#include "hornbeam/search/report.hpp"

#include "../../../examples/own_game/connect_four.hpp"
#include "support/catch.hpp"

TEST_CASE("a preferred move leads the report, and the others keep their order") {
  hornbeam::Report<ConnectFour> report;
  for (const ConnectFour::Move move : {3, 1, 5, 0}) report.moves.emplace_back().move = move;
  report.prefer(5);
  CHECK(report.best_move == 5);
  CHECK(std::ranges::equal(report.moves, std::array{5, 3, 1, 0}, {},
                           &hornbeam::MoveReport<ConnectFour>::move));
  CHECK_THROWS_WITH(report.prefer(2), mentions("not among"));
}

TEST_CASE("counters add up, but for the greatest depth") {
  hornbeam::Counters total{.evaluations = 1, .max_depth = 9, .transpositions = 2};
  total += {.evaluations = 10, .cache_hits = 20, .max_depth = 4};
  CHECK(total.playouts() == 33);
  CHECK(total.max_depth == 9);
}
