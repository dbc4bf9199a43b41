#include "hornbeam/games/chess/pgn.hpp"

#include <string>
#include <utility>
#include <vector>

#include "hornbeam/games/chess/epd.hpp"

#include "helpers.hpp"
#include "support/catch.hpp"

namespace hornbeam::chess {

namespace {

PgnGame only_game(std::string_view text) {
  INFO(text.substr(0, 200));
  const PgnFile file = parse_pgn(text);
  CAPTURE(file.skipped.messages);
  REQUIRE(file.skipped.count == 0);
  REQUIRE(file.games.size() == 1);
  return file.games[0];
}

}  // namespace

TEST_CASE("the main line is read however it is dressed") {
  const Position expected = after(start_fen, "e4 e5 Nf3");
  for (const char* text : {
           "1. e4 {a} {b} e5?! (1... c5) 2. Nf3 *",
           "1.e4 $1 1...e5$14 (1...c5 {)} (1...e6 1-0) 2.Nf3)2.Nf3 +/- N",
           "e2e4 e7e5 g1f3",
           "1. e4N e5!TN 2. Nf3N!",
           "1 e4 ; rest (of {line\n% escape (\n1 ... e5, 2 Nf3*",
           "My games (2024\r\r[Event \"x\"]\r1. e4 e5\r2. Nf3 1-0 Black resigns",
           "2024 Open\n=========\n1. e4\xC2\xA0\x65\x35 2. Nf3 \xC2\xBD\xE2\x80\x93\xC2\xBD",
           "{intro}\n[event \"x\"]\n\n[ Site  y ]\n\n1. E4 E5 2. NF3\n\x1A",
           "1. e4 {[%clk 1]\n[quoted] text} e5 2. Nf3",
       }) {
    CHECK(only_game(text).position() == expected);
  }
  CHECK(only_game(as_utf16("\r\n1. e4 e5\r\n2. Nf3")).position() == expected);
  CHECK(only_game("1.e4 e5 2.Nf3 Nf6 3.Bc4 Bc5 4.0-0 0-0 0-1").moves.back().is_castling());
  CHECK(only_game("1. e4 -- 2. d4 Z0 *").position().to_move() == white);
  CHECK(only_game("1. e4 <> 2. d4 *").moves.at(1) == Move{});
  const std::string pawn = "[FEN \"8/P7/7k/8/8/8/8/K7 w\"] 1. ";
  CHECK(only_game(pawn + "a8N").moves.at(0).promotion() == PieceType::knight);
  CHECK(only_game(pawn + "a8=QN").moves.at(0).promotion() == PieceType::queen);
}

TEST_CASE("tags and results are kept") {
  const PgnGame game = only_game(
      "\xEF\xBB\xBF[White \"R\xC3\xA9ti \\\"R\\\" [x]\"][Black \"a \"b\" c\"]\n"
      "[Site \"C:\\\"]\n[Result \"0-1\"]\n1. e4");
  CHECK(game.tag("white") == "R\xC3\xA9ti \"R\" [x]");
  CHECK(game.tag("Black") == "a \"b\" c");
  CHECK(game.tag("Site") == "C:\\");
  CHECK(game.tag("Round").empty());
  CHECK(game.result == "0-1");
  CHECK(only_game("1. e4 1/2-1/2").result == "1/2-1/2");
}

TEST_CASE("a game starts from its FEN tag") {
  const std::string shuffled = "[FEN \"rkrnnbbq/pppppppp/8/8/8/8/PPPPPPPP/RKRNNBBQ w KQkq - 0 1\"]";
  CHECK_THAT(to_fen(only_game(shuffled).start), mentions(" CAca "));
  const std::string ending = "[FEN \"1k5r/8/8/8/8/8/8/K7 b k - 0 9\"]\n";
  CHECK(only_game("[Variant \"Chess 960\"]" + ending + "9... O-O").moves.size() == 1);
  CHECK_THAT(only_game("\n" + ending).warnings.at(0), mentions("line 2: ") && mentions("dropped"));
}

TEST_CASE("a game of Chess960 needs no tag, and a wild set-up is ordinary chess") {
  const PgnGame late = only_game("[FEN \"1k5r/8/8/8/8/8/P7/K7 w k - 0 9\"]\n9. a3 O-O 10. a4");
  CHECK(to_fen(late.position()) == "5rk1/8/8/8/P7/8/8/K7 b - - 0 10");
  CHECK(late.start.chess960());
  CHECK(late.warnings.empty());
  const std::string uneven = "[FEN \"rkrnnbbq/pppppppp/8/8/8/8/PPPPPPPP/QBBNNRKR w KQkq - 0 1\"]";
  CHECK_THAT(to_fen(only_game(uneven).start), mentions(" HFca "));
  const PgnGame wild = only_game("[Variant \"wild/2\"]" + uneven + " 1. e4 e5");
  CHECK(wild.moves.size() == 2);
  CHECK_FALSE(wild.start.chess960());
}

TEST_CASE("the moves before a bad one are kept, with a warning") {
  const std::pair<const char*, const char*> cases[] = {
      {"\n2... Ke6 3. Ke2", "line 2: game 1: move 2 of Black: the move 'Ke6' is illegal"},
      {"what 3. d4", "line 1: game 1: move 2 of Black: 'what' is not a move"},
      {"-- 3. d4", "null move is illegal in check"}};
  for (const auto& [bad, cause] : cases) {
    const PgnFile file = parse_pgn(std::string("1. e4 f6 2. Qh5+ ") + bad + " 1-0\n\n1. d4 d5 *");
    REQUIRE(file.games.size() == 2);
    CHECK(file.games[0].position() == after(start_fen, "e4 f6 Qh5"));
    CHECK(file.games[0].result == "1-0");
    REQUIRE(file.games[0].warnings.size() == 1);
    CHECK_THAT(file.games[0].warnings[0], mentions(cause));
    CHECK(file.games[1].moves.size() == 2);
  }
}

TEST_CASE("games are told apart without results or tags") {
  CHECK(parse_pgn("[Event \"a\"]\n1. e4\n[Event \"b\"]\n1. d4").games.size() == 2);
  CHECK(parse_pgn("[Event \"a\"]\n\n[Event \"b\"]\n").games.size() == 2);
  CHECK(parse_pgn("1. e4 1-0\n1. d4 0-1 1. c4 * * *").games.size() == 3);
  CHECK(parse_pgn("1. e4 e5\n\n1. d4 d5\n\n1.c4").games.size() == 3);
  CHECK(parse_pgn("Nothing here.\n").games.empty());
}

TEST_CASE("a bad game is named, counted and skipped, and spoils no other") {
  const std::string good = "[Event \"good\"]\n\n1. e4 e5 *\n\n";
  const std::pair<const char*, const char*> cases[] = {
      {"\n1. Ke3 Nc6 1-0", "line 7: game 2: move 1: the move 'Ke3' is illegal"},
      {"1. e4 {never closed\n*", "line 6: game 2: a comment is not closed"},
      {"1. e4 (1. d4\n*", "line 6: game 2: a variation is not closed"},
      {"1. e4 ) *", "line 6: game 2: a ) closes no variation"},
      {"[Variant \"wild/17\"]\n1. e4 *", "'wild/17' is neither chess nor Chess960"},
      {"[Site \"cut\n1. e4 *", "line 6: game 2: the tag 'Site' is not closed"},
      {"[FEN \"8/8 w\"]\n1. e4 *", "line 6: game 2: FEN '8/8 w'"},
      {"[Variant \"Atomic\"]\n1. e4 *", "'Atomic' is neither chess nor Chess960"}};
  for (const auto& [bad, cause] : cases) {
    std::string text = good;
    text.append("[Event \"bad\"]\n").append(bad).append("\n\n").append(good);
    const PgnFile file = parse_pgn(text, "games.pgn");
    REQUIRE(file.games.size() == 2);
    CHECK(file.games[1].tag("Event") == "good");
    CHECK(file.games[1].moves.size() == 2);
    REQUIRE(file.skipped.count == 1);
    CHECK_THAT(file.skipped.messages[0], mentions("games.pgn: ") && mentions(cause));
  }
  CHECK_THROWS_WITH(read_pgn("no such file.pgn"), mentions("no such file.pgn: cannot be opened"));
}

TEST_CASE("the moves of a file in an 8-bit encoding are read, and its names are reported") {
  const PgnGame game = only_game(
      "[White \"\x8Aolc\"]\n1. e4 e5 2. Nf3 Nf6 3. Bc4 3\x85 Bc5 4. O\x96O 1\x96"
      "0");
  CHECK(game.tag("White") == "\uFFFDolc");
  CHECK_THAT(game.warnings.at(0), mentions("line 1: the tag 'White' is not UTF-8"));
  CHECK(only_game("1.\xA0"
                  "d4\xA0{\xF5\xEE\xE4} d5 \xBD\x96\xBD")
            .result == "1/2-1/2");
  CHECK(only_game("1. e4 e5 2. Nf3\xB1\xA0Nc6 *").moves.size() == 4);
  CHECK(only_game("1. \u2658f3 d5 2. \u2656g1").moves.size() == 3);
  CHECK(game.moves.at(6).is_castling());
  CHECK(game.result == "1-0");
}

TEST_CASE("a file that is not plain text is named as what it is") {
  CHECK_THROWS_WITH(parse_pgn("\x1F\x8B\x08", "a.pgn.gz"), mentions("a.pgn.gz: is compressed"));
  CHECK_THROWS_WITH(parse_pgn("{\\rtf1\\ansi 1. e4 *}"), mentions("is rich text"));
  CHECK_THROWS_WITH(parse_pgn(as_utf16("1. e4 *").substr(2)), mentions("no byte-order mark"));
  CHECK_THROWS_WITH(parse_epd("PK\3\4", "a.zip"), mentions("a.zip: is compressed"));
}

TEST_CASE("nesting needs no stack, and lengths are limited") {
  const std::size_t depth = 200'000;
  CHECK(only_game("1. e4 " + std::string(depth, '(') + std::string(depth, ')') + " e5")
            .moves.size() == 2);
  std::string endless;
  for (int i = 0; i <= 5000; ++i) endless += "Nf3 Nf6 Ng1 Ng8 ";
  CHECK_THAT(parse_pgn(endless).skipped.messages.at(0), mentions("limit of 20000 plies"));
  CHECK_THAT(parse_pgn("[Site \"" + std::string(depth, 'x') + "\"]").skipped.messages.at(0),
             mentions("limit of 64 KB"));
  std::string faults;
  for (int i = 0; i < 1100; ++i) faults += "1. e5 *\n";
  const Skipped skipped = parse_pgn(faults).skipped;
  CHECK(skipped.count == 1100);
  CHECK(skipped.messages.size() == 1000);
}

TEST_CASE("a game is written in export format, and users' text stays text") {
  PgnGame game = to_pgn_game(after(start_fen, "f3 e5 g4 Qh4"));
  game.tags = {{"Time Control", "5+0"}, {"White", "a\"]\n[b\\"}};
  const std::vector<std::string> comments{"} 1-0\n[Event \"x\"]"};
  const std::string text = to_pgn(game, comments);
  CHECK(text ==
        "[Event \"?\"]\n[Site \"?\"]\n[Date \"????.??.??\"]\n[Round \"?\"]\n"
        "[White \"a\\\"] [b\\\\\"]\n[Black \"?\"]\n[Result \"0-1\"]\n[Time_Control \"5+0\"]\n\n"
        "1. f3 {) 1-0 [Event \"x\"]} 1... e5 2. g4 Qh4# 0-1\n\n");
  CHECK(only_game(text).tag("White") == "a\"] [b\\");
  CHECK(only_game(text).moves == game.moves);
}

TEST_CASE("random games survive writing and reading") {
  Random random(4);
  for (const Position& start : varied_starts()) {
    for (int trial = 0; trial < 10; ++trial) {
      const Position position = random_game(start, random, random.below(300));
      const std::string text = to_pgn(to_pgn_game(position));
      const PgnGame game = only_game(text);
      REQUIRE(game.position() == position);
      REQUIRE(game.start.chess960() == start.chess960());
      REQUIRE(to_pgn(game) == text);
    }
  }
}

TEST_CASE("whatever is read from damaged PGN is a legal game") {
  Random random(5);
  const std::string_view noise = "{}()[]\"\\;%$*.\n -0189abeKNOx=\xE2\x80";
  std::string whole;
  for (const Position& start : varied_starts())
    whole += to_pgn(to_pgn_game(random_game(start, random, 12)));
  std::size_t skipped = 0;
  for (int trial = 0; trial < 300; ++trial) {
    std::string text = whole.substr(0, 1 + random.below(whole.size()));
    for (int i = 0; i < 4; ++i) text[random.below(text.size())] = noise[random.below(noise.size())];
    const PgnFile file = parse_pgn(text);
    skipped += file.skipped.count;
    for (const PgnGame& game : file.games) REQUIRE(only_game(to_pgn(game)).moves == game.moves);
  }
  CHECK(skipped > 100);
}

}  // namespace hornbeam::chess
