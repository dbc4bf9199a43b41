#include "hornbeam/games/go/sgf.hpp"

#include "go/games.hpp"
#include "support/catch.hpp"

using namespace go_games;

namespace {

SgfGame only_game(const std::string& text) { return parse_sgf(text, "a.sgf").games.at(0); }

std::string repeated(const std::string& text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += text;
  return all;
}

}  // namespace

TEST_CASE("an empty komi and a move in the root are read") {
  const SgfGame game = only_game("(;SZ[19]KM[]B[pd];W[dp])");
  CHECK_FALSE(game.komi);
  CHECK(game.position().history() == after(Position(), "Q16 D4").history());
  CHECK(game.position({.rules = parse_rules("japanese")}).komi() == 6.5f);
  CHECK(game.position({.moves = 1, .komi = 3}).komi() == 3);
  CHECK(game.position({.moves = 1}).color_to_move() == Color::white);
}

TEST_CASE("komi is read as servers write it") {
  const auto komi = [](const std::string& properties) {
    return only_game("(;" + properties + ")").komi;
  };
  CHECK(komi("KM[375]") == 7.5f);
  CHECK(komi("KM[650]") == 6.5f);
  CHECK(komi("KM[3.75]") == 7.5f);
  CHECK(komi("KM[ 6,5 ]") == 6.5f);
  CHECK(komi("KM[-100]") == -100);
  CHECK(komi("KM[50]") == 50);
  CHECK(komi("AP[GNU Go]KM[50]AP[foxwq]") == 0.5f);
  CHECK(only_game(to_sgf(Position({.komi = 375}))).komi == 375);
  const SgfGame odd = only_game("(;KM[nan]RU[House])");
  REQUIRE(odd.warnings.size() == 2);
  CHECK_THAT(odd.warnings[1], mentions("a.sgf") && mentions("'House'"));
}

TEST_CASE("an illegal move is named by its number, colour, vertex and cause") {
  const std::string ko = "AB[ba][ab][bc]AW[ca][bb][db][cc];B[cb];W[bb])";
  CHECK_THROWS_WITH(only_game("(;SZ[5]" + ko).position(),
                    "a.sgf: move 2, White B4, is illegal: it retakes a ko at once");
  CHECK_THROWS_WITH(only_game("(;SZ[5]RU[Japanese];B[ee];" + ko).position(),
                    mentions("move 3, White B4"));
  CHECK(only_game("(;SZ[5]" + ko).position({.play = {.lenient = true}}).move_count() == 2);
  CHECK_THROWS_WITH(only_game("(;B[aa];W[aa])").position(), mentions("occupied"));
}

TEST_CASE("setup may come anywhere on the main line") {
  const SgfGame game = only_game("(;SZ[3:2];B[aa];W[ba];AE[aa]AB[bb:cb]PL[W](;C[end])(;B[ca]))");
  CHECK(rows_of(game.position()) == std::vector<std::string>{".O.", ".XX"});
  CHECK(game.position().color_to_move() == Color::white);
  CHECK(rows_of(game.position({.moves = 1})) == std::vector<std::string>{"X..", "..."});
  CHECK(only_game("(;HA[3];W[aa])").position().handicap() == 3);
  CHECK(only_game("(;AB[dd][pp])").position().color_to_move() == Color::white);
}

TEST_CASE("a record reads the same however it was saved") {
  const std::string clean = "(;SZ[9]KM[5.5]PB[Jos\xC3\xA9]\n;B[cd];W[])";
  std::string utf16 = "\xFF\xFE";
  const std::string latin1 = "(;SZ[9]KM[5.5]PB[Jos\xE9];B[cd];W[tt])";
  for (const char c : latin1) utf16 += {c, '\0'};
  for (const std::string& text :
       {"\xEF\xBB\xBF" + clean, "From: a friend (see below)\r\n" + clean + "\x1A", utf16,
        "Final (see [1])\n" + clean, "(\u00A0" + clean.substr(1),
        std::string(
            "( sz [ 9 ]\r\n KoMi[5.50] PlayerBlack[Jo\\\r\ns\xC3\xA9] ; b [CD] (; White[ ]))")}) {
    const SgfGame game = only_game(text);
    CHECK(game.info.at("PB") == "Jos\xC3\xA9");
    CHECK(game.position().transposition_key() == only_game(clean).position().transposition_key());
  }
}

TEST_CASE("the moves of a record in an 8-bit encoding are read, and its names are reported") {
  const SgfGame game = only_game("(;SZ[9]\nPB[Jos\xE9];B[cd];W[tt])");
  CHECK(game.moves.size() == 2);
  CHECK(game.info.at("PB") == "Jos\uFFFD");
  CHECK_THAT(game.encoding_warning, mentions("line 2: PB is not UTF-8"));
}

TEST_CASE("a record that is not plain text is named as what it is") {
  CHECK_THROWS_WITH(only_game("PK\3\4(;B[aa])"), mentions("a.sgf: is compressed"));
  CHECK_THROWS_WITH(only_game({"\xFF\xFE\0\0(\0\0\0", 8}), mentions("UTF-32"));
}

TEST_CASE("the second byte of a character may look like a bracket or a backslash") {
  for (const char* name : {"\x83\\", "\x83]", "\x83]\x83\\ x", "\x83\\\\]: hi", "\xE9\\] ok"}) {
    CHECK(only_game(std::string("(;PB[") + name + "];B[aa]C[" + name + "];W[bb])").moves.size() ==
          2);
  }
  CHECK(only_game("(;B[aa]C[caf\xE9])\nSent by mail\n").moves.size() == 1);
}

TEST_CASE("bad games of a collection are named and skipped") {
  const SgfFile all = parse_sgf("(;B[aa])\n(;SZ[9]\n;B[jj])(;GM[3])(;SZ[25])(;W[bb])(;B[", "a.sgf");
  REQUIRE(all.games.size() == 2);
  CHECK(all.games[1].source == "a.sgf, game 5");
  REQUIRE(all.skipped.count == 4);
  CHECK(all.skipped.messages[0] == "a.sgf, game 2: line 3: B 'jj': not a point of the 9x9 board");
  CHECK_THAT(all.skipped.messages[1], mentions("not a game of Go"));
  CHECK_THAT(all.skipped.messages[2], mentions("25x25"));
  CHECK_THAT(all.skipped.messages[3], mentions("ends inside"));
  CHECK_THROWS_WITH(only_game("<html>404 (not found)</html>"), mentions("a.sgf: holds no SGF"));
  CHECK_THROWS_WITH(only_game("(;B[aa];W[bb]"), mentions("closing"));
  CHECK_THROWS_WITH(only_game("(;B[aa];W;B[cc])"), mentions("no value"));
  CHECK_THROWS_WITH(read_sgf("no such file.sgf"), mentions("no such file.sgf"));
}

TEST_CASE("nesting is free and the length of a game is limited") {
  CHECK(only_game(repeated("(;", 200'000) + "B[aa]" + repeated(")", 200'000)).moves.size() == 1);
  CHECK(only_game("(" + repeated(";B[];W[]", 10'000) + ")").position().move_count() == 20'000);
  CHECK_THROWS_WITH(only_game("(" + repeated(";B[]", 20'001) + ")"), mentions("20000 moves"));
  CHECK_THROWS_WITH(only_game("(;AB" + repeated("[aa:ss]", 300) + ")"), mentions("limit"));
}

TEST_CASE("damaged records give a game or an error that names the file") {
  const std::string whole =
      "(;SZ[5:4]KM[0.5]RU[aga]HA[2]AB[aa:ba]PL[W]C[\x83\\];W[cc](;B[];AE[aa])(;B[dd]))";
  Random random(1);
  int refused = 0;
  for (int i = 0; i < 3000; ++i) {
    std::string text = whole;
    for (int hit = 0; hit < 2; ++hit)
      text[random.below(text.size())] = whole[random.below(whole.size())];
    try {
      const Position position = only_game(text).position();
      REQUIRE(rows_of(only_game(to_sgf(position)).position()) == rows_of(position));
    } catch (const Error& error) {
      REQUIRE_THAT(error.what(), mentions("a.sgf"));
      ++refused;
    }
  }
  CHECK((refused > 100 && refused < 2900));
}

TEST_CASE("written text stays text") {
  const std::string hostile = "x];B[aa]C[\\";
  const Position position =
      after(Position({.stones = fixed_handicap(2, 19, 19), .to_move = Color::white}), "C3 pass");
  const SgfGame game = only_game(to_sgf(position, {{"PB", hostile}, {"SZ", "9"}}, {hostile}));
  CHECK(game.info.at("PB") == hostile);
  CHECK(game.position().transposition_key() == position.transposition_key());
  CHECK_THROWS_WITH(to_sgf(position, {{"P];B", ""}}), mentions("not the name"));
  CHECK(result_text({.white_margin = -3.5f}) == "B+3.5");
  CHECK(result_text({}) == "0");
}
