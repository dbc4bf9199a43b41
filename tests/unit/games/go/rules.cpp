#include <cmath>
#include <numbers>

#include "hornbeam/games/go/ownership.hpp"
#include "hornbeam/games/go/passing.hpp"

#include "support/catch.hpp"
#include "unit/games/go/games.hpp"

using namespace go_games;

namespace {

/// Black can take the ko at C3.
Position ko_shape(const std::string& rules) {
  return diagram({".XO..", "XO.O.", ".XO..", "....."}, rules);
}

Position triple_ko(const std::string& rules) {
  return diagram({".XO.", "XO.O", "XXOO", "X.XO", "XXOO", "XO.O", ".XO."}, rules);
}

/// Pairs such as "b C3 w pass".
std::vector<Turn> turns_of(const std::string& text, int size) {
  std::vector<Turn> turns;
  std::istringstream words(text);
  for (std::string color, vertex; words >> color >> vertex;)
    turns.push_back({parse_color(color), parse_vertex(vertex, size, size)});
  return turns;
}

/// A 9x9 game under Chinese rules with no komi, as GTP would give it.
Position given(const std::string& moves, const std::string& stones = "") {
  Position position({9, 9, parse_rules("chinese"), 0, turns_of(stones, 9)});
  for (const Turn turn : turns_of(moves, 9))
    position.play_checked(turn, {.black_run_is_handicap = true});
  return position;
}

/// Each side has two eyes, and a white stone lies dead in one of Black's.
Position settled(const std::string& rules) { return diagram({"O.XO.", "XXXOO", "..XO."}, rules); }

}  // namespace

TEST_CASE("rules are read by name, as JSON and in the compact form") {
  CHECK(parse_rules(" New Zealand ") == parse_rules("nz"));
  CHECK(parse_rules("stone_scoring").tax == Tax::all);
  CHECK(parse_rules("TrompTaylor") == Rules{});
  CHECK(usual_komi(parse_rules("Korean")) == 6.5f);
  CHECK(parse_rules(R"({"ko": "simple", "whiteHandicapBonus": "N-1"})") ==
        Rules{.ko = Ko::simple, .handicap_bonus = HandicapBonus::n_minus_one});
  CHECK(parse_rules(R"({"scoring": "TERRITORY"})").tax == Tax::seki);
  CHECK(parse_rules(R"({"tax": "NONE", "scoring": "TERRITORY"})").tax == Tax::none);
  CHECK(parse_rules(R"({"komi": 5.5})") == Rules{});
  CHECK(komi_in_rules(R"({"komi": 5.5})") == 5.5f);
  CHECK(komi_in_rules("japanese") == std::nullopt);
  CHECK_THROWS_WITH(komi_in_rules(R"({"komi": 5.2})"), mentions("komi 5.2"));
  CHECK_THROWS_WITH(komi_in_rules(R"({"komi": "fair"})"), mentions("'fair'"));
  Random random(1);
  for (int i = 0; i < 200; ++i) {
    Rules rules = random_start(random, 2, 2).rules();
    rules.handicap_bonus = static_cast<HandicapBonus>(i % 3);
    REQUIRE(parse_rules(rules_json(rules)) == rules);
    REQUIRE(parse_rules(rules_text(rules)) == rules);
  }
  CHECK_THROWS_WITH(parse_rules("klingon"), mentions("'klingon'") && mentions("japanese"));
  CHECK_THROWS_WITH(parse_rules(""), mentions("unknown rules"));
  CHECK_THROWS_WITH(with_rule({}, "tax", "some"), mentions("NONE, SEKI, ALL"));
  CHECK_THROWS_WITH(with_rule({}, "colour", "red"), mentions("no rule 'colour'"));
  CHECK_THROWS_WITH(with_rule(parse_rules("japanese"), "hasButton", "true"), mentions("area"));
}

TEST_CASE("vertices skip the letter I and count rows from the bottom") {
  CHECK(parse_vertex("j1", 12, 7) == Move::at(8, 6));
  CHECK(parse_vertex("Pass", 9, 9).is_pass());
  CHECK(to_vertex(Move::at(18, 0), 19) == "T19");
  CHECK_THROWS_WITH(parse_vertex("K5", 9, 9), mentions("off the 9x9 board"));
  CHECK_THROWS_WITH(parse_vertex("A0", 9, 9), mentions("off the 9x9 board"));
  for (const char* text : {"I5", "", "D", "D4x", "A99999999999"}) {
    CHECK_THROWS_WITH(parse_vertex(text, 19, 19), mentions("not a vertex"));
  }
}

TEST_CASE("fixed handicaps are GTP's") {
  const auto text = [](int stones, int size) {
    std::string all;
    for (const Turn stone : fixed_handicap(stones, size, size))
      all += to_vertex(stone.move, size) + " ";
    return all;
  };
  CHECK(text(3, 19) == "D4 Q16 D16 ");
  CHECK(text(7, 19) == "D4 Q16 D16 Q4 D10 Q10 K10 ");
  CHECK(text(5, 9) == "C3 G7 C7 G3 E5 ");
  CHECK_THROWS_WITH(text(5, 8), mentions("2 to 4"));
  CHECK_THROWS_AS(text(2, 6), Error);
}

TEST_CASE("bad setups are refused by name") {
  CHECK_THROWS_WITH(Position({.width = 20}), mentions("20x19"));
  CHECK_THROWS_WITH(Position({.komi = 6.25f}), mentions("komi 6.25"));
  CHECK_THROWS_WITH(Position({.komi = std::nanf("")}), mentions("komi"));
  CHECK_THROWS_WITH(diagram({"XO", "O."}, "chinese"), mentions("A2 has no liberty"));
  const Turn stone{Color::black, Move::at(9, 0)};
  CHECK_THROWS_WITH(Position({.stones = {stone, stone}}), mentions("K19 is given twice"));
  CHECK_THROWS_WITH(Position({.width = 9, .stones = {stone}}), mentions("off the 9x19 board"));
  CHECK_THROWS_WITH(Position().undo(), mentions("no move"));
}

TEST_CASE("a lenient setup has the stones that KataGo makes of a list") {
  using Rows = std::vector<std::string>;
  const auto made = [](const std::string& stones) {
    return Position(lenient_setup({3, 3, parse_rules("japanese"), 0, turns_of(stones, 3)}));
  };
  CHECK(rows_of(made("b A1 b C3 b A1 w C3")) == Rows{"..O", "...", "X.."});
  const Position captured = made("b A1 w A2 w B1");
  const Position left_out = made("w A2 w B1 b A1");
  CHECK(rows_of(captured) == Rows{"...", "O..", ".O."});
  CHECK(rows_of(left_out) == rows_of(captured));
  CHECK(captured.lost_stones(Color::black) == 1);
  CHECK(captured.effective_komi() == left_out.effective_komi() + 1);
  CHECK(rows_of(made("w A2 w B2 w C1 b A1 b B1")) == Rows{"...", "OO.", "..O"});
  CHECK(rows_of(made("w A1 w B1 b A2 b B2 b B1")) == Rows{"...", "XX.", ".X."});
  CHECK_THROWS_WITH(made("b pass"), mentions("off the 3x3 board"));
}

TEST_CASE("an illegal move is named and changes nothing") {
  Position position = after(ko_shape("chinese"), "C3");
  const std::uint64_t key = position.transposition_key();
  const auto play = [&](Color color, Move move) { position.play_checked({color, move}); };
  CHECK_THROWS_WITH(play(Color::white, Move::at(1, 1)),
                    "move 2, White B3, is illegal: it retakes a ko at once");
  CHECK_THROWS_WITH(play(Color::black, Move::at(2, 1)), mentions("occupied"));
  CHECK_THROWS_WITH(play(Color::white, Move::at(0, 0)), mentions("suicide"));
  CHECK_THROWS_WITH(play(Color::black, Move::at(200, 3)), mentions("off the 5x4 board"));
  CHECK(position.transposition_key() == key);
  CHECK(after(position, "B3", {.lenient = true}).lost_stones(Color::black) == 1);
  CHECK(after(position, "E1 D1 B3").at(Move::at(2, 1)) == Color::none);
}

TEST_CASE("several stones may commit suicide only where the rules say so") {
  const std::vector<std::string> rows{"X.O", "OO.", "..."};
  CHECK_THROWS_WITH(after(diagram(rows, "chinese"), "B3"), mentions("suicide"));
  const Position position = after(diagram(rows, "new-zealand"), "B3");
  CHECK(rows_of(position)[0] == "..O");
  CHECK(position.lost_stones(Color::black) == 2);
}

TEST_CASE("a triple ko is forbidden by superko and void under simple ko") {
  const std::string five = "C6 B4 C2 B6 C4 ";
  CHECK_THROWS_WITH(after(triple_ko("aga"), five + "B2"), mentions("superko"));
  CHECK_FALSE(after(triple_ko("chinese"), five + "B2 " + five).game_over());
  CHECK(after(triple_ko("chinese"), five + "B2 " + five + "B2").outcome() ==
        go::Outcome{.no_result = true});
}

TEST_CASE("after a tolerated move the rules hold again") {
  const MoveOptions lenient{.lenient = true};
  const Position cycle = after(triple_ko("aga"), "C6 B4 C2 B6 C4 B2", lenient);
  CHECK(rows_of(cycle) == rows_of(triple_ko("aga")));
  CHECK_FALSE(cycle.is_legal(parse_move(cycle, "C6")));
  CHECK_FALSE(cycle.game_over());
  CHECK_FALSE(after(ko_shape("chinese"), "C3 B3 C3", lenient).game_over());
  CHECK(after(ko_shape("chinese"), "C3 B3 C3 B3", lenient).no_result());

  const Position start = diagram({"X.O", "OO.", "..."}, "japanese");
  Position suicide = after(start, "B3", lenient);
  CHECK(suicide.lost_stones(Color::black) == 2);
  suicide.undo();
  CHECK(suicide.transposition_key() == start.transposition_key());
  CHECK_FALSE(suicide.is_legal(Move::at(1, 0)));
  CHECK_THROWS_WITH(after(ko_shape("chinese"), "C3 A4", lenient), mentions("suicide"));
}

TEST_CASE("each kind of scoring counts a settled board") {
  CHECK(after(settled("tromp-taylor"), "pass pass").outcome()->white_margin == 6 - 9);
  // Black has four points and a prisoner, White two points.
  const Position japanese = after(settled("japanese"), "pass pass pass pass pass pass");
  CHECK(japanese.outcome()->white_margin == 2 - 5);
  CHECK(after(settled("aga-button"), "pass pass").outcome() == std::nullopt);
  CHECK(after(settled("aga-button"), "pass pass pass").outcome()->white_margin == -3.5f);
  CHECK(settled("chinese").pass_alive_map()[0] == Color::black);
  CHECK(settled("chinese").scoring_map()[4] == Color::white);
}

TEST_CASE("the encore follows two passes unless it is prevented") {
  CHECK(after(ko_shape("japanese"), "pass pass").phase() == 1);
  const Position held = after(ko_shape("japanese"), "pass pass", {.prevent_cleanup = true});
  CHECK((held.phase() == 0 && held.play_has_stopped() && !held.game_over()));
  CHECK(after(held, "pass").phase() == 1);

  const Position taken = after(ko_shape("japanese"), "pass pass C3");
  for (const std::string pass_for_ko : {"B3", "C3"}) {
    CHECK(rows_of(after(taken, pass_for_ko)) == rows_of(taken));
    CHECK(after(taken, pass_for_ko + " E1 B3").at(Move::at(2, 1)) == Color::none);
  }
  Position fought = after(taken, "C3");
  CHECK_THROWS_WITH(fought.set_rules(parse_rules("chinese")), mentions("move 4"));
  CHECK(fought.rules() == parse_rules("japanese"));
}

TEST_CASE("handicap earns White its bonus, from setup stones or an opening run") {
  Position position(
      {.rules = parse_rules("aga"), .komi = 0.5f, .stones = fixed_handicap(4, 19, 19)});
  CHECK(position.effective_komi() == 3.5f);
  position.set_rules(parse_rules("chinese"));
  position.set_komi(1.5f);
  CHECK(position.effective_komi() == 5.5f);

  Position run = empty_board(9, "chinese", 0);
  for (const int x : {1, 3, 5})
    run.play_checked({Color::black, Move::at(x, 2)}, {.black_run_is_handicap = true});
  CHECK(after(run, "A1 B1", {.black_run_is_handicap = true}).effective_komi() == 3);
  run.undo();
  CHECK(run.handicap() == 2);
  CHECK(run.color_to_move() == Color::white);
  CHECK(after(empty_board(9, "chinese"), "C3 pass D4").handicap() == 0);
}

TEST_CASE("a handicap that is played as moves is counted as by KataGo") {
  CHECK(given("b A1 w pass b B1 w pass b C1 w D4 b D1").handicap() == 3);
  CHECK(given("b A1 b pass b B1").handicap() == 2);
  CHECK(given("b A1 b B1 w pass w pass").handicap() == 2);
  CHECK(given("b A1", "b C3 b G7").handicap() == 3);
  CHECK(given("b A1 b B1", "w C3").handicap() == 0);
  CHECK(given("w A1 w B1", "b C3 b G7").handicap() == 0);
  CHECK(given("b A1 b B1 w D4 b C1 b D1").handicap() == 0);

  Position position = given("b A1 b B1 b C1 w A9 w B9");
  CHECK(position.effective_komi() == 0);
  position.set_rules(parse_rules("aga"));
  CHECK(position.effective_komi() == 0);
  position.undo();
  CHECK(position.effective_komi() == 2);
  position.set_to_move(Color::white);
  CHECK(position.handicap() == 0);
  position.set_to_move(Color::black);
  CHECK(position.handicap() == 3);

  position.set_handicap(7);
  position.set_rules(parse_rules("chinese"));
  CHECK(position.effective_komi() == 7);
  position.undo();
  CHECK(position.handicap() == 3);
  CHECK_THROWS_WITH(position.set_handicap(82), mentions("9x9"));
}

TEST_CASE("a move out of turn lifts the ko and keeps the prisoners") {
  Position position = after(ko_shape("japanese"), "C3");
  const float komi = position.effective_komi();
  position.play_checked({Color::black, Move::at(4, 3)});
  CHECK(position.is_legal(Move::at(1, 1)));
  CHECK(position.effective_komi() == komi + 1);
  position.undo();
  CHECK_FALSE(position.is_legal(Move::at(1, 1)));
}

TEST_CASE("a finished game can be played on, and searched on") {
  const Position over = after(settled("chinese"), "pass pass");
  CHECK(legal_moves(over).size() > 1);
  CHECK_FALSE(after(over, "B3").game_over());

  Position friendly = settled("chinese");
  friendly.open_for_search({.conservative_pass = true});
  CHECK(after(friendly, "pass pass").outcome() == std::nullopt);
  CHECK(after(friendly, "pass pass").transposition_key() != over.transposition_key());
  CHECK(after(friendly, "pass pass pass").outcome() == over.outcome());

  Position strict = after(settled("tromp-taylor"), "pass");
  strict.open_for_search();
  CHECK(after(strict, "pass").outcome().has_value());
  strict.open_for_search({.conservative_pass = true});
  CHECK(after(strict, "pass").outcome() == std::nullopt);
  CHECK(after(strict, "A1 pass pass").outcome().has_value());
}

TEST_CASE("two orders of the same opening transpose") {
  for (const char* rules : {"tromp-taylor", "japanese"}) {
    const std::uint64_t key = after(empty_board(9, rules), "C3 G7 E5").transposition_key();
    CHECK(after(empty_board(9, rules), "E5 G7 C3").transposition_key() == key);
    CHECK(after(empty_board(9, rules, 0.5f), "E5 G7 C3").transposition_key() != key);
  }
}

TEST_CASE("settled areas are not worth a move, and their dead stones are found") {
  const Position position = settled("chinese");
  std::vector<float> ownership(15);
  for (int i = 0; i < 15; ++i) ownership[i] = i % 5 < 3 ? 1 : -1;
  const std::vector<float> penalties = hornbeam::go::detail::ending_penalties(position, ownership);
  CHECK_THAT(penalties[10], near(0.5, 1e-5));
  CHECK(penalties[1] == 0);  // It touches the white stone.
  CHECK(penalties.back() == 0);
  CHECK_THAT(hornbeam::go::detail::ending_penalties(settled("japanese"), ownership).back(),
             near(1.0 / 3, 1e-6));
  CHECK(hornbeam::go::detail::dead_stones(position, ownership) == std::vector{Move::at(0, 0)});
  CHECK(hornbeam::go::detail::dead_stones(diagram({"O..X", "...X"}, "chinese"),
                                          std::vector<float>(8, 0.9f)) ==
        std::vector{Move::at(0, 0)});
  CHECK_THROWS_WITH(hornbeam::go::detail::dead_stones(position, {}), mentions("5x3"));

  for (const float share : {-1.0f, -0.3f, 0.0f, 0.77f, 1.0f}) {
    CHECK_THAT(unpack_ownership(pack_ownership(share)), near(share, 0.004));
  }
}

TEST_CASE("the utility of a score is the mean of an arc tangent") {
  const Values values = Values{}.centered(9, 9, 5);
  CHECK(values.center == 4);
  CHECK(Values{}.centered(9, 9, -100).center == -100 + 0.75f * 9);
  for (const float mean : {-300.0f, -20.0f, 0.0f, 0.5f, 7.0f, 40.0f}) {
    for (const float stdev : {0.0f, 1.0f, 8.0f, 30.0f, 200.0f}) {
      double expected = 0.25;
      for (int i = -3000; i <= 3000; ++i) {
        const double z = i / 500.0;
        const double score = mean + stdev * z;
        const double density = std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi) / 500;
        expected += density * (0.1 * std::atan(score / 18) + 0.3 * std::atan((score + 4) / 6.75)) *
                    2 / std::numbers::pi;
      }
      const Value value = values.of_evaluation({.win_minus_loss = 0.25f,
                                                .score_mean = mean,
                                                .score_mean_sq = mean * mean + stdev * stdev},
                                               0);
      CHECK_THAT(value.utility, near(expected, 2e-4));
      CHECK(value.utility_sq == value.utility * value.utility);
    }
  }
}

TEST_CASE("a value is the same from either side") {
  const Values values = Values{}.centered(19, 19, 10);
  const Value white = values.of_outcome({.white_margin = 3.5f}, 1);
  const Value crossed = Values::cross(values.of_outcome({.white_margin = 3.5f}, 0), 0, 1);
  CHECK(white.win_minus_loss == 1);
  CHECK(std::bit_cast<std::array<float, 9>>(crossed) == std::bit_cast<std::array<float, 9>>(white));
  CHECK(values.of_outcome({.no_result = true}, 0).no_result == 1);

  const auto utility = [&](float mean) {
    return values.of_outcome({.white_margin = mean}, 1).utility;
  };
  CHECK_THAT(values.uncertainty({.score_mean = 5, .value_error = 0.1f, .score_error = 2}, 1),
             near(0.1 + 2 * (utility(5.5f) - utility(4.5f)), 1e-4));
}

TEST_CASE("a position tells a chain's liberties, the ko and what a pass would do") {
  go::Position game({.width = 5, .height = 5});
  const auto point = [&](const char* vertex) { return parse_move(game, vertex); };
  for (const char* move : {"A2", "B2", "B1", "C1", "A3"}) game.play(point(move));
  CHECK(game.liberties(point("A2")) == 3);
  CHECK(game.liberties(point("B1")) == 1);
  CHECK(game.liberties(point("E5")) == 0);
  CHECK(!game.ko_point());
  game.play(point("A1"));
  CHECK(game.ko_point() == point("B1"));
  CHECK(!game.pass_would_end_phase());
  game.play(go::Move::pass());
  CHECK(game.pass_would_end_phase());
}
