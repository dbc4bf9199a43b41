#include "hornbeam/play/chess/score.hpp"

#include <array>

#include "support/catch.hpp"

TEST_CASE("scores follow Lc0's formulas") {
  using enum hornbeam::chess::ScoreType;
  using hornbeam::chess::centipawns;
  const hornbeam::MoveReport<hornbeam::chess::Position> move{
      .value = {.win_minus_loss = 0.5f, .draw = 0.3f}, .utility = 0.25f};
  CHECK(centipawns(move, centipawn) == 89);
  CHECK(centipawns(move, centipawn_2019) == 147);
  CHECK(centipawns(move, centipawn_2018) == 284);
  CHECK(centipawns(move, win_percentage) == 7500);
  CHECK(centipawns(move, q) == 2500);
  CHECK(centipawns(move) == 145);
  CHECK(centipawns({.value = {.win_minus_loss = -0.5f}}) == -44);  // No draws: the plain curve.
  CHECK(centipawns({.value = {.win_minus_loss = 1}}) > 10000);
}

TEST_CASE("thousandths sum to 1000 despite rounding") {
  using hornbeam::chess::thousandths;
  CHECK(thousandths({.draw = 1 / 3.0f}) == std::array{333, 334, 333});
  CHECK(thousandths({.win_minus_loss = 1.002f, .draw = 0.01f}) == std::array{996, 4, 0});
}
