#include "hornbeam/games/go/sgf_notes.hpp"

#include <string>
#include <vector>

#include "hornbeam/games/go/sgf.hpp"

#include "support/catch.hpp"
#include "support/replaced.hpp"

namespace hornbeam::go {
namespace {

std::string with_notes(const std::string& text, const std::vector<SgfNote>& notes) {
  return annotate_sgf(text, std::vector<SgfNotes>{{.offset = text.find('('), .moves = notes}});
}

SgfNote better_move(Color color, int x) { return {.variation = {{color, Move::at(x, x)}}}; }

const SgfNote bad_move{0.25f, -0.001f, SgfNote::Judgement::very_bad, "Loses 1.5"};

}  // namespace

TEST_CASE("notes go into a move's node, and can be taken out again") {
  const std::string text = "mail (;SZ[9];B[aa]XY[1][2];W[bb]C[\x95\\]TE[1]SBKV[7]) end";
  const std::string noted = with_notes(text, {bad_move, bad_move});
  CHECK(noted ==
        "mail (;SZ[9];B[aa]XY[1][2]SBKV[25]SBKS[0]BM[2]C[Hornbeam: Loses 1.5.]"
        "HBN[SBKV,SBKS,BM2,C380936]"
        ";W[bb]C[Hornbeam: Loses 1.5.\n\n\x95\\]TE[1]HBSBKV[7]SBKV[25]SBKS[0]"
        "HBN[SBKV,SBKS,C380936]) end");
  CHECK(with_notes(noted, {bad_move, bad_move}) == noted);
  CHECK(with_notes(noted, {}) == text);
}

TEST_CASE("a better line is the last sibling of its move") {
  const std::vector notes{better_move(Color::black, 4), better_move(Color::white, 5),
                          better_move(Color::black, 6)};
  const std::string noted = with_notes("(;SZ[9];B[aa](;W[bb];B[cc])(;W[dd]))", notes);
  CHECK(
      noted ==
      "(;SZ[9](;B[aa](;W[bb](;B[cc])\n(;B[gg]HBN[line441475]))(;W[dd])\n(;W[ff]HBN[line758170]))\n"
      "(;B[ee]HBN[line40180]))");
  CHECK(with_notes(noted, notes) == noted);
}

TEST_CASE("a move in the root or beside setup stones gets no line") {
  const std::string text = "(;B[aa];W[bb]AB[cc])";
  CHECK(with_notes(text, {better_move(Color::black, 4), better_move(Color::white, 5)}) == text);
}

TEST_CASE("what the user adds to a remark in SGF outlasts it") {
  const std::string noted = with_notes("(;;B[aa])", {bad_move});
  const auto left_of = [&](const std::string& part, const std::string& by) {
    return with_notes(replaced(noted, part, by), {});
  };
  CHECK(left_of("BM[2]", "BM[1]") == "(;;B[aa]BM[1])");
  CHECK(left_of("Hornbeam: Loses 1.5.", "Oh. Hornbeam: Loses 1.5. No!") == "(;;B[aa]C[Oh. No!])");
  CHECK(left_of("1.5.", "1.5.Says who. Why?") == "(;;B[aa]C[Says who. Why?])");
  CHECK(left_of("1.5.", "1.5, they say.") == "(;;B[aa]C[Hornbeam: Loses 1.5, they say.])");
  CHECK(left_of("Loses", "Lo\\\nses") == "(;;B[aa])");
  for (const std::string text : {"(;;B[aa]C[\n Indented])", "(;\r\n;B[aa]C[\r\n Indented])"})
    CHECK(with_notes(with_notes(text, {bad_move}), {}) == text);
}

TEST_CASE("a better line in SGF stays once the user has changed it") {
  const SgfNote note{.variation = {{Color::black, Move::at(1, 1)}, {Color::white, Move::at(2, 2)}}};
  const std::string noted = with_notes("(;;B[aa])", {note});
  CHECK(with_notes(noted, {}) == "(;(;B[aa]))");
  const std::string mark =
      noted.substr(noted.find("HBN"), noted.rfind(']') + 1 - noted.find("HBN"));
  CHECK(with_notes(replaced(noted, "W[cc]" + mark, mark + "W[cc]"), {}) == "(;(;B[aa]))");
  for (const std::string& changed :
       {replaced(noted, "bb]", "bb]C[Yes]"), replaced(noted, "cc]", "cd]"),
        replaced(noted, "cc]", "cc];B[dd]"), replaced(noted, ";W[cc]", "(;W[ee])(;W[cc]") + ')'}) {
    CHECK(with_notes(changed, {}) == changed);
  }
  const std::string promoted =
      "(;" + replaced(noted.substr(noted.find("(;B[bb]")), "))", ")(;B[aa]))");
  CHECK_THAT(with_notes(promoted, {}), mentions("(;(;B[bb];W[cc]"));
}

TEST_CASE("an SGF game's comments are the user's words alone") {
  const std::string noted = with_notes("(;C[a\\]];B[aa];W[bb]C[b];C[c])", {bad_move, bad_move});
  CHECK(sgf_comments(noted, std::vector<std::size_t>{0}).at(0) ==
        std::vector<std::string>{"a]", "", "b\nc"});
}

TEST_CASE("a converted SGF file can declare UTF-8") {
  CHECK(declare_utf8("(;CA[UTF-16])(;SZ[9];B[aa])", std::vector<std::size_t>{0, 13}) ==
        "(;CA[UTF-8])(;SZ[9]CA[UTF-8];B[aa])");
  CHECK_THROWS_WITH(declare_utf8("(;)", std::vector<std::size_t>{1}), mentions("offset 1"));
}

}  // namespace hornbeam::go
