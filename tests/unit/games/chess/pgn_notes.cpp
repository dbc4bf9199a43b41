#include "hornbeam/games/chess/pgn_notes.hpp"

#include <string>
#include <vector>

#include "hornbeam/games/chess/pgn.hpp"

#include "support/catch.hpp"
#include "support/replaced.hpp"

namespace hornbeam::chess {
namespace {

std::vector<std::size_t> offsets_of_last_game(std::string_view text) {
  std::vector<std::size_t> offsets;
  for_each_pgn_game(text, "PGN", {[&](const PgnGame& game) { offsets = game.offsets; }, {}});
  return offsets;
}

std::string with_notes(const std::string& text, const std::vector<PgnNote>& notes) {
  return annotate_pgn(text, std::vector<PgnNotes>{{offsets_of_last_game(text), notes}});
}

const PgnNote bad_reply{"1.20", 2, "Loses 1.5", "1...e5"};

}  // namespace

TEST_CASE("notes go between the user's own annotations, and can be taken out again") {
  const std::string text = "1. d4 *\r\n\r\n1. e4 f5 $14 {Why\xE9?} (1... c5) ; hm\r\n2. exf5 *";
  const std::string noted = with_notes(text, {{"0.30"}, bad_reply});
  CHECK(noted ==
        "1. d4 *\r\n\r\n1. e4 { [%eval 0.30] [%hbplies 2] } f5 $14 $2\r\n"
        "{ [%eval 1.20] Hornbeam: Loses 1.5. [%hbtext 380936] [%hbnag 2] } {Why\xE9?} (1... c5)\r\n"
        "(1...e5 { [%hbline 768941] }) ; hm\r\n2. exf5 *");
  CHECK(with_notes(noted, {{"0.30"}, bad_reply}) == noted);
  CHECK(with_notes(noted, {}) == text);
}

TEST_CASE("notes break their lines as the file does") {
  CHECK_THAT(with_notes("1. e4\rf5 *", {{"0.30"}, bad_reply}), !mentions("\n"));
}

TEST_CASE("a move that the user has assessed gets no second NAG, and keeps the first") {
  for (const std::string sign : {"!?", " ??", " $2", " {a} $1"}) {
    const std::string text = "1. e4 f5" + sign + " *";
    const std::string noted = with_notes(text, {{}, bad_reply});
    CHECK_THAT(noted, !mentions("hbnag"));
    CHECK(with_notes(noted, {}) == text);
  }
}

TEST_CASE("an eval from elsewhere is kept under another name") {
  const std::string text = "1. e4 { [%eval 0.17] [%clk 0:01:00] } e5 { [%eval #3] } *";
  const std::string noted = with_notes(text, {{"0.30"}});
  CHECK(
      noted ==
      "1. e4 { [%eval 0.30] [%hbplies 1] } { [%hbeval 0.17] [%clk 0:01:00] } e5 { [%eval #3] } *");
  CHECK(with_notes(noted, {}) == text);
}

TEST_CASE("what the user adds to notes in PGN outlasts them") {
  const std::string noted = with_notes("1. e4 f5 *", {{}, bad_reply});
  for (const std::string more : {"1.5. I knew. ", "1.5.I knew. "})
    CHECK(with_notes(replaced(noted, "1.5. ", more), {}) == "1. e4 f5\n{ I knew. } *");
  CHECK_THAT(with_notes(replaced(noted, "1.5.", "1.5, they say."), {}), mentions("1.5, they say."));
  CHECK(with_notes(replaced(noted, "1...e5", "1. ... e5"), {}) == "1. e4 f5 *");
  CHECK(with_notes(replaced(noted, "$2", "$3"), {}) == "1. e4 f5 $3 *");
  for (const char* line : {"1...e5 $1", "1...e5 {Yes}", "1...e5 (1...d5)", "1...e5 2.d4", "1...e6"})
    CHECK_THAT(with_notes(replaced(noted, "1...e5", line), {}), mentions(line));
  CHECK_THAT(with_notes(replaced(noted, "})", "} 2. Nf3)"), {}), mentions("2. Nf3"));
}

TEST_CASE("a PGN game's comments are the user's words alone") {
  const std::string noted = with_notes(
      "[White \"a\"]\n\n{Intro} 1. e4 {[%clk 1]} f5 {a\n b [%csl Ga1]} ({no} 1... c5) {c} *",
      {{"0.30"}, bad_reply});
  CHECK(pgn_comments(noted, offsets_of_last_game(noted)) ==
        std::vector<std::string>{"Intro", "", "a b c"});
}

TEST_CASE("notes that would break the PGN are refused") {
  CHECK_THROWS_WITH(with_notes("1. e4 *", {{.remark = "a}"}}), mentions("printable ASCII"));
  CHECK_THROWS_WITH(with_notes("1. e4 *", {{.variation = "d4) e5"}}), mentions("'d4) e5'"));
  CHECK_THROWS_WITH(with_notes("1. e4 *", {{}, {}}), mentions("more notes than moves"));
  CHECK_THROWS_WITH(pgn_comments("", parse_pgn("1. e4").games[0].offsets), mentions("offsets"));
}

}  // namespace hornbeam::chess
