#include "hornbeam/play/go/ending.hpp"
#include "hornbeam/play/go/resignation.hpp"

#include "boards.hpp"
#include "support/catch.hpp"

namespace counting_tests {
using namespace hornbeam::go;

// Black has 9 stones and 10 points, with a dead stone on one; White has 5 and 10; D3 is dame.
const std::vector<std::string> open_dame{"..XXO..",  //
                                         ".oXXO..",  //
                                         "..X.O..",  //
                                         "..XXO..",  //
                                         "..XXO.."};

float margin(const std::vector<std::string>& rows, const char* rules) {
  return count_by_agreement(board_from(rows, rules), ownership_of(rows)).white_margin;
}

TEST_CASE("dead stones come off and dame stay neutral under every kind of scoring") {
  const Position position = board_from(open_dame, "japanese");
  const Count count = count_by_agreement(position, ownership_of(open_dame));
  CHECK(names_of(position, count.dead) == "B4");
  CHECK(names_of(position, count.neutral) == "D3");
  CHECK(count.seki.empty());
  CHECK(count.white_margin == 10 - (10 + 1) + 0.5f);
  CHECK(margin(open_dame, "chinese") == 15 - 19 + 0.5f);
  CHECK(margin(open_dame, "aga-button") == 15 - 19 + 0.5f - 0.5f);
  CHECK(margin(open_dame, "stone-scoring") == 13 - 17 + 0.5f);
}

TEST_CASE("eyes in seki count only where the rules have no tax") {
  // The two groups on the left have an eye each and share C1.
  const std::vector<std::string> rows{".XXOO.OX..",  //
                                      "XXXOOOOX..",  //
                                      "XX.OOOOX.."};
  const Position position = board_from(rows, "chinese");
  const Count count = count_by_agreement(position, ownership_of(rows));
  CHECK(count.seki.size() == 7 + 11);
  CHECK(count.white_margin == (11 + 1) - (10 + 1 + 6) + 0.5f);
  // With a tax, Black's outer group pays for two eyes and those in seki own only their stones.
  CHECK(margin(rows, "stone-scoring") == 11 - (10 + 6 - 2) + 0.5f);
  CHECK(margin(rows, "japanese") == -6 + 0.5f);
  CHECK(detail::unfinished_moves(position, ownership_of(rows), true).empty());
}

TEST_CASE("a pass leaves dame undone, and dead stones where they must be captured") {
  const Position position = board_from(open_dame, "tromp-taylor");
  const auto ownership = ownership_of(open_dame);
  CHECK(names_of(position, detail::unfinished_moves(position, ownership, false)) == "D3");
  CHECK(names_of(position, detail::unfinished_moves(position, ownership, true)) == "B5 A4 B3 D3");
}

TEST_CASE("in pass-alive areas only the capture of dead stones is worth playing") {
  const Position position = board_from({".X.XO.O", "XXOXOOO", ".XXXO.O"}, "tromp-taylor");
  CHECK(names_of(position, playable_moves(position)) == "C3 pass");
}

TEST_CASE("resignation needs hopeless turns in a row, and not at the start") {
  Position position({.width = 5, .height = 5});
  Resignation resignation;
  std::string verdicts;
  for (const float value : {-1.f, -1.f, -1.f, -1.f, -0.5f, -1.f, -1.f, -1.f}) {
    verdicts += resignation.observe(position, {.win_minus_loss = value}) ? 'R' : '.';
    position.play(Move::pass());
    CHECK_FALSE(resignation.observe(position, {.win_minus_loss = 1}));
    position.play(Move::pass());
  }
  CHECK(verdicts == "...R...R");
  CHECK_FALSE(resignation.observe(position, {.win_minus_loss = -1}, {.threshold = -1}));
}

TEST_CASE("a close game is played on, and so is a handicap game that goes to plan") {
  const auto resigns = [](Position position, int moves, float lead, ResignOptions options = {}) {
    while (position.move_count() < moves) position.play(Move::pass());
    options.moves = 1;
    return Resignation().observe(position, {.win_minus_loss = -1, .lead = lead}, options);
  };
  CHECK(resigns(Position(), 100, -5));
  CHECK_FALSE(resigns(Position(), 100, -5, {.least_deficit = 10}));
  CHECK_FALSE(resigns(Position(), 100, -5, {.least_moves = 0.4f}));
  const Position handicap(
      {.komi = 0.5f, .stones = fixed_handicap(4, 19, 19), .to_move = Color::white});
  CHECK(head_start(handicap) == 51.5f);
  CHECK_FALSE(resigns(handicap, 60, -200, {.least_moves = 0}));
  CHECK_FALSE(resigns(handicap, 100, -40));
  CHECK(resigns(handicap, 100, -70));
  CHECK(resigns(handicap, 220, -40));
}

TEST_CASE("the dynamic advantage falls as White catches up, and comes back") {
  const Position handicap(
      {.komi = 0.5f, .stones = fixed_handicap(4, 19, 19), .to_move = Color::white});
  DynamicAdvantage advantage;
  CHECK(advantage.for_white(Position(), 0.045f) == 0);
  CHECK(advantage.for_white(Position({.komi = 40}), 0.045f) == -1.25f);
  std::vector<float> found;
  for (const float chances : {-1.0f, 0.0f, 0.0f, -0.7f, -1.0f}) {
    advantage.observe(handicap, {.win_minus_loss = chances}, 0.045f);
    found.push_back(advantage.for_white(handicap, 0.045f));
  }
  CHECK(found == std::vector{2.125f, 2.0f, 1.875f, 1.875f, 2.0f});
}

}  // namespace counting_tests
