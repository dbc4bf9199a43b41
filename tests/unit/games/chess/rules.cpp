#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "hornbeam/core/conformance.hpp"
#include "hornbeam/games/chess/perft.hpp"

#include "helpers.hpp"
#include "support/catch.hpp"

namespace hornbeam::chess {

static_assert(Game<Position> && sizeof(Move) == 2);

TEST_CASE("chess keeps the promises of a game") {
  for (const Position& start : varied_starts()) {
    CHECK_NOTHROW(check_game(start, {.games = 10, .max_moves = 200}));
  }
}

TEST_CASE("the sliders' tables agree with walking the rays") {
  using namespace detail;
  Random random(1);
  for (int trial = 0; trial < 200 * 64; ++trial) {
    const Square from = trial % 64;
    const Bitboard sparse = random.next();
    const Bitboard occupied = sparse & random.next();
    REQUIRE(rook_attacks(from, occupied) ==
            (both_rays(from, 1, 0, occupied) | both_rays(from, 0, 1, occupied)));
    REQUIRE(bishop_attacks(from, occupied) ==
            (both_rays(from, 1, 1, occupied) | both_rays(from, 1, -1, occupied)));
  }
}

TEST_CASE("perft counts the lines from the start") {
  CHECK(perft(Position{}, 0) == 1);
  CHECK(perft(Position{}, 5) == 4'865'609);
  CHECK_THROWS_WITH(perft(Position{}, -1), mentions("not -1"));
}

TEST_CASE("moves that expose the king are left out") {
  const auto legal = [](std::string_view fen, std::string_view uci) {
    const std::vector<Move> moves = moves_in(parse_fen(fen));
    return std::any_of(moves.begin(), moves.end(),
                       [&](Move move) { return to_uci(move, true) == uci; });
  };
  CHECK(legal("8/8/8/K2pP3/8/8/8/7k w - d6", "e5d6"));
  CHECK_FALSE(legal("8/8/8/K2pP2r/8/8/8/7k w - d6", "e5d6"));
  CHECK(legal("8/8/8/3pP3/2K5/8/8/7k w - d6", "e5d6"));
  CHECK(legal("1r5k/8/8/8/8/8/8/R3K3 w Q", "e1a1"));
  CHECK_FALSE(legal("3r3k/8/8/8/8/8/8/R3K3 w Q", "e1a1"));
  CHECK(legal("7k/8/8/8/8/8/8/nR2K3 w B", "e1b1"));
  CHECK_FALSE(legal("7k/8/8/8/8/8/8/rR2K3 w B", "e1b1"));
}

TEST_CASE("a game ends by mate or stalemate") {
  const Position mated = after(start_fen, "f3 e5 g4 Qh4");
  CHECK(mated.ending() == Ending::checkmate);
  CHECK(mated.outcome() == Outcome::won_by(black));
  CHECK(parse_fen("7k/5Q2/6K1/8/8/8/8/8 b").ending() == Ending::stalemate);
  CHECK(parse_fen("7k/5Q2/6K1/8/8/8/8/8 b").outcome() == Outcome::draw());
  CHECK_FALSE(Position{}.ending());
}

TEST_CASE("fifty moves draw, unless the last one mates") {
  const std::string fen = "7k/8/6K1/8/8/8/P7/1R6 w - - 99 80";
  CHECK_FALSE(parse_fen(fen).ending());
  CHECK(after(fen, "Rb2").ending() == Ending::fifty_moves);
  CHECK(after(fen, "Rb8").ending() == Ending::checkmate);
  CHECK(after(fen, "a3").halfmove_clock() == 0);
  CHECK(moves_in(after(fen, "Rb2")).size() == 1);
}

TEST_CASE("a position without mating material is dead") {
  for (const std::string rank : {"8", "N7", "b7", "B1b5", "B1B1B3"}) {
    CHECK(parse_fen("7k/8/8/8/" + rank + "/8/8/K7 w").ending() == Ending::dead_position);
  }
  for (const std::string rank : {"P7", "R7", "NN6", "Nn6", "Nb6", "Bb6"}) {
    CHECK_FALSE(parse_fen("7k/8/8/8/" + rank + "/8/8/K7 w").ending());
  }
}

TEST_CASE("the third occurrence draws") {
  Position position = after(start_fen, "Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1");
  CHECK(position.repetitions() == 1);
  CHECK_FALSE(position.ending());
  position.play(parse_move(position, "Ng8"));
  CHECK(position.ending() == Ending::repetition);
  CHECK(moves_in(position).size() == 20);
  position.undo();
  CHECK_FALSE(position.ending());
}

TEST_CASE("positions with different rights are not repetitions") {
  CHECK(after("4k3/8/8/8/8/8/8/4K2R w K", "Rh2 Ke7 Rh1 Ke8").repetitions() == 0);
  CHECK(after("4k3/8/8/8/8/8/8/4K2R w -", "Rh2 Ke7 Rh1 Ke8").repetitions() == 1);
  CHECK(after("3k4/8/8/8/3p4/8/4P3/4K3 w", "e4 Kd7 Ke2 Kd8 Ke1").repetitions() == 0);
  // The pawn is pinned, so the laws see a repetition, although Lc0's networks are not shown one.
  const Position pinned = after("3k4/8/8/8/3p4/8/4P3/3RK3 w", "e4 Kd7 Ke2 Kd8 Ke1");
  CHECK(pinned.repetitions() == 1);
  CHECK_FALSE(detail::boards_of(pinned).back().seen_before);
}

TEST_CASE("the transposition key is equal only where the futures are") {
  const auto key = [](std::string_view moves) {
    return after(start_fen, moves).transposition_key();
  };
  CHECK(key("e4 e5 Nf3 Nc6 d4 Nf6") == key("Nf3 Nc6 e4 e5 d4 Nf6"));
  CHECK(key("Nf3 Nf6 Nc3 Nc6") != key("Nc3 Nc6 Nf3 Nf6"));
  CHECK(key("Nf3 Nf6 Ng1 Ng8") != key(""));
  CHECK(key("e4 a6 e5 d5") != key("e4 d5 e5 a6"));
  CHECK(parse_fen("4k3/8/8/8/8/8/8/R3K3 w - - 0 1").transposition_key() !=
        parse_fen("4k3/8/8/8/8/8/8/R3K3 w - - 99 1").transposition_key());
}

TEST_CASE("in random games, keys match recomputed ones and undo restores everything") {
  Random random(2);
  for (const Position& start : varied_starts()) {
    for (int game = 0; game < 10; ++game) {
      Position position = start;
      std::vector<std::string> fens;
      while (fens.size() < 150) {
        const std::vector<Move> moves = moves_in(position);
        const std::optional<Ending> ending = position.ending();
        REQUIRE(moves.empty() == (ending == Ending::checkmate || ending == Ending::stalemate));
        if (moves.empty()) break;
        fens.push_back(to_fen(position));
        const Position reread = parse_fen(fens.back());
        REQUIRE(detail::boards_of(reread).back().key() == detail::boards_of(position).back().key());
        REQUIRE(moves_in(reread) == moves);
        position.play(moves[random.below(moves.size())]);
      }
      for (; !fens.empty(); fens.pop_back()) {
        position.undo();
        REQUIRE(to_fen(position) == fens.back());
      }
      CHECK(position == start);
      CHECK_THROWS_WITH(position.undo(), mentions("no move has been played"));
    }
  }
}

}  // namespace hornbeam::chess
