// A client of the games, their networks and stored games.
#include <filesystem>
#include <vector>

#include <hornbeam/games/chess/pgn.hpp>
#include <hornbeam/games/go/sgf.hpp>
#include <hornbeam/hornbeam.hpp>
#include <hornbeam/nets/katago/evaluator.hpp>
#include <hornbeam/nets/lc0/encoder.hpp>
#include <hornbeam/nets/lc0/evaluator.hpp>
#include <hornbeam/play/window.hpp>

#include "support/backends.hpp"
#include "support/catch.hpp"
#include "support/temporary_folder.hpp"

namespace games {

using namespace hornbeam;

TEST_CASE("a client reads, plays and writes chess and Go") {
  chess::Position board = chess::parse_pgn("1. e4 e5 *").games.at(0).position();
  CHECK(to_san(board, parse_move(board, "g1f3")) == "Nf3");
  board.play(parse_move(board, "Nf3"));
  CHECK(board.move_count() == 3);
  CHECK(to_fen(chess::parse_fen(to_fen(board))) == to_fen(board));

  go::Position goban = go::parse_sgf("(;SZ[9]KM[7];B[ee])").games.at(0).position();
  goban.play(parse_move(goban, "C3"));
  CHECK(goban.move_count() == 2);
  CHECK_THAT(to_sgf(goban), mentions(";W[cg]"));
  CHECK_THROWS_AS(parse_move(goban, "Z9"), Error);
}

TEST_CASE("networks of version 1 give the outputs that they gave") {
  const lc0::Evaluator chess(lc0::load(HORNBEAM_SAMPLES "/1/chess.safetensors"),
                             backends::cpu({.precision = nn::Precision::fp32}),
                             {.policy_temperature = 1});
  const auto found = evaluate(chess, std::vector{chess::Position{}}).front();
  CHECK_THAT(found.value.win_minus_loss, near(-0.28903, 1e-5));

  const katago::Evaluator go(katago::load(HORNBEAM_SAMPLES "/1/go.safetensors"),
                             backends::cpu({.precision = nn::Precision::fp32}));
  const go::Position goban({.width = 9, .height = 9, .komi = 7});
  CHECK_THAT(go.outputs({&goban, 1}).front().white_lead, near(1.68355, 1e-4));
}

TEST_CASE("a chunk of version 1 opens whole, and can be learnt from") {
  const TemporaryFolder folder;
  std::filesystem::copy(HORNBEAM_SAMPLES "/1/chess-games", folder.path);
  Store store("chess", folder.path);
  REQUIRE(store.games() == 2);
  CHECK(store.chunks().front().origin.worker == "sample");
  CHECK(store.read(store.chunks().front().name).value_or(Chunk{}).games.at(1).moves.size() == 6);
  Window<lc0::Encoder> window;
  window.update(store);
  CHECK(window.positions() == 12);
}

}  // namespace games
