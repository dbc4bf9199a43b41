#include "hornbeam/games/go/sgf.hpp"

#include "support/catch.hpp"
#include "unit/games/go/games.hpp"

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
  CHECK(komi("KM[-650]") == -6.5f);
  CHECK(komi("KO[6.5]") == 6.5f);
  CHECK(komi("KM[]KO[3.75]") == 7.5f);
  CHECK(komi("KO[6.5]KM[0]") == 0);
  CHECK(komi("B[aa]KO[];W[bb]KO[1]") == std::nullopt);
  CHECK(komi("KO[黒5目半]") == 5.5f);
  CHECK(komi("KO[\x8D\x95"
             "6\x96\xDA\x94\xBC]") == 6.5f);
  CHECK(komi("KM[6집반]") == 6.5f);
  CHECK(komi("KM[7 points]") == 7);
  CHECK(komi("RU[koSIMPLEscoreAREAtaxNONEsui0komi-2.5]") == -2.5f);
  CHECK(komi(R"(RU[{"komi":3}]KM[4])") == 4);
  CHECK(only_game(to_sgf(Position({.komi = 375}))).komi == 375);
  const SgfGame odd = only_game("(;KM[nan]RU[House]HA[two]KO[some])");
  REQUIRE(odd.warnings.size() == 4);
  CHECK_THAT(odd.warnings[1], mentions("komi 'some'"));
  CHECK_THAT(odd.warnings[2], mentions("a.sgf") && mentions("'House'"));
  CHECK_THAT(odd.warnings[3], mentions("handicap 'two'"));
}

TEST_CASE("rules, sizes and handicaps are read as servers write them") {
  const auto rules = [](const std::string& name) { return only_game("(;RU[" + name + "])").rules; };
  for (const char* name : {"Japanese (1989)", "japanese rules", "ko", "日本", "한국"})
    CHECK(rules(name) == parse_rules("japanese"));
  for (const char* name : {"Chinese, Pair Go", "中国规则"})
    CHECK(rules(name) == parse_rules("chinese"));
  CHECK(rules("Ing Goe") == parse_rules("ing"));
  CHECK(rules("Old Chinese") == std::nullopt);
  CHECK(only_game("(;SZ[9*7])").height == 7);
  CHECK(only_game(to_sgf(Position(), {{"HD", "4"}})).edits.empty());
  CHECK(only_game("(;HD[4];W[aa])").position().handicap() == 4);
}

TEST_CASE("the rules are written as clients know them, and read back exactly") {
  const auto record = [](const Rules& rules) { return to_sgf(Position({.rules = rules})); };
  const auto name = [&](const char* preset) {
    return only_game(record(parse_rules(preset))).info.at("RU");
  };
  CHECK(name("new-zealand") == "NZ");
  CHECK(name("stone-scoring") == "stone_scoring");
  CHECK(name("chinese-ogs") == "Chinese");
  CHECK(name("korean") == "Japanese");
  CHECK(name("aga-button") == rules_json(parse_rules("aga-button")));
  for (const auto& preset : go::detail::presets) {
    CHECK(only_game(record(preset.rules)).rules == preset.rules);
    CHECK(only_game("(;AP[Hornbeam]RU[" + std::string(preset.name) + "])").rules == preset.rules);
  }
  std::string edited = record(parse_rules("chinese-ogs"));
  edited.replace(edited.find("RU[Chinese]"), 11, "RU[AGA]");
  CHECK(only_game(edited).rules == parse_rules("aga"));
  CHECK(only_game(record({})).info.at("AP") == "Hornbeam:" + std::string(library_version));
}

TEST_CASE("a record may break its rules as far as KataGo lets it") {
  for (const std::string rules : {"", "RU[Japanese]", "RU[AGA]"}) {
    const auto played = [&](const std::string& rest) {
      return only_game(("(;SZ[5:3]" + rules).append(rest).append(")")).position({.play = {}});
    };
    const Position ko = played("AB[ba][ab][bc]AW[ca][bb][db][cc];B[cb];W[bb]");
    CHECK(rows_of(ko)[1] == "XO.O.");
    CHECK_FALSE(ko.is_legal(Move::at(2, 1)));
    CHECK(only_game(to_sgf(ko)).position().transposition_key() == ko.transposition_key());
    CHECK(rows_of(played("AB[aa]AW[ab][bb][ca];B[ba]"))[0] == "..O..");
  }
}

TEST_CASE("a move that cannot be played is named by its number, colour, vertex and cause") {
  CHECK_THROWS_WITH(only_game("(;SZ[5];B[ee];AW[ab][ba];B[aa])").position(),
                    "a.sgf: move 2, Black A5, is illegal: it is suicide");
  CHECK_THROWS_WITH(only_game("(;B[aa];W[aa])").position(), mentions("occupied"));
}

TEST_CASE("setup stones may come twice or lack liberties") {
  const auto rows = [](const std::string& rest) {
    return rows_of(only_game("(;SZ[3:2]" + rest + ")").position());
  };
  CHECK(rows("AB[aa][aa][ca]AW[ca]") == std::vector<std::string>{"X.O", "..."});
  CHECK(rows("AB[aa]AW[ab][ba]") == std::vector<std::string>{".O.", "O.."});
  CHECK(rows("AW[ab][ba];B[cb];AB[aa]") == std::vector<std::string>{".O.", "O.X"});
  CHECK(rows("AB[aa]AW[ab][ba]AE[ab]") == std::vector<std::string>{"XO.", "..."});
}

TEST_CASE("a record's handicap is counted as by KataGo's loadsgf") {
  const MoveOptions options{.black_run_is_handicap = true};
  const auto handicap = [&](const std::string& rest, std::size_t moves = SIZE_MAX) {
    return only_game("(;" + rest + ")").position({.moves = moves, .play = options}).handicap();
  };
  CHECK(handicap("B[aa];B[bb];W[cc];W[dd]") == 0);
  CHECK(handicap("B[aa];B[bb];W[cc];W[dd]", 3) == 2);
  CHECK(handicap("B[aa];W[];B[bb];W[];B[cc];W[dd]") == 3);
  CHECK(handicap("B[aa];B[bb];W[cc];B[dd];B[ee]") == 2);
  CHECK(handicap("HA[0]AB[aa][bb];B[ee];W[cc];W[dd]") == 2);
  CHECK(handicap("HA[2];W[];B[aa];W[];B[bb];W[cc]") == 2);
  CHECK(handicap("AW[aa];B[bb];B[cc]") == 0);

  // Played move by move, this game has lost its handicap, and so it reads back.
  Position game({.stones = fixed_handicap(2, 19, 19)});
  for (const int x : {0, 1}) game.play_checked({Color::white, Move::at(x, 0)}, options);
  CHECK(only_game(to_sgf(game)).position({.play = options}).handicap() == 0);
}

TEST_CASE("a record in another format is named as such") {
  CHECK_THROWS_WITH(only_game("\xEF\xBB\xBF\\HS\r\n\\[GAMENAME=fun (;\\]\r\n\\HE"),
                    mentions("a.sgf: is in Tygem's GIB") && mentions("save it as SGF"));
  CHECK_THROWS_WITH(only_game("[Header]\nVer=UGF3,200\nSize=19\n"), mentions("UGF"));
  CHECK_THROWS_WITH(
      only_game("Game\n19\nOne 1D\nTwo 1D\nhere\n0\n0\n6\n20240302\n5\nDraw\n1\nPMABBQEEQ\n"),
      mentions("NGF"));
  CHECK(only_game("(;C[As NGF:\nPMABBQEEQ];B[pd])").moves.size() == 1);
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
