#include "hornbeam/games/go/sgf_notes.hpp"

#include <string>
#include <vector>

#include "hornbeam/games/go/sgf.hpp"

#include "support/catch.hpp"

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
  CHECK(
      noted ==
      "mail (;SZ[9];B[aa]XY[1][2]SBKV[25]SBKS[0]BM[2]C[Hornbeam: Loses 1.5.]HBN[SBKV,SBKS,BM2,C]"
      ";W[bb]C[Hornbeam: Loses 1.5.\n\n\x95\\]TE[1]HBSBKV[7]SBKV[25]SBKS[0]HBN[SBKV,SBKS,C]) end");
  CHECK(with_notes(noted, {bad_move, bad_move}) == noted);
  CHECK(with_notes(noted, {}) == text);
}

TEST_CASE("a better line is the last sibling of its move") {
  const std::vector notes{better_move(Color::black, 4), better_move(Color::white, 5),
                          better_move(Color::black, 6)};
  const std::string noted = with_notes("(;SZ[9];B[aa](;W[bb];B[cc])(;W[dd]))", notes);
  CHECK(noted ==
        "(;SZ[9](;B[aa](;W[bb](;B[cc])\n(;B[gg]HBN[line]))(;W[dd])\n(;W[ff]HBN[line]))\n"
        "(;B[ee]HBN[line]))");
  CHECK(with_notes(noted, notes) == noted);
}

TEST_CASE("a move in the root or beside setup stones gets no line") {
  const std::string text = "(;B[aa];W[bb]AB[cc])";
  CHECK(with_notes(text, {better_move(Color::black, 4), better_move(Color::white, 5)}) == text);
}

TEST_CASE("what the user adds to notes in SGF outlasts them") {
  CHECK(with_notes("(;;B[aa]BM[1]C[Oh. Hornbeam: Bad. No!]HBN[BM2,C])", {}) ==
        "(;;B[aa]BM[1]C[Oh. No!])");
  for (const std::string line : {"(;B[bb]HBN[line];W[cc])", "(;B[bb]HBN[line]C[Yes])"})
    CHECK(with_notes("(;(;B[aa])" + line + ")", {}) == "(;(;B[aa])" + line + ")");
  CHECK(with_notes("(;(;W[aa])(;HBN[line]W[bb]))", {}) == "(;(;W[aa]))");
  CHECK_THAT(with_notes("(;(;B[bb]HBN[line])(;B[aa]))", {}), mentions("(;(;B[bb]"));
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
