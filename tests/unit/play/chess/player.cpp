#include "hornbeam/play/chess/player.hpp"

#include <set>
#include <string>
#include <vector>

#include "hornbeam/eval/uniform.hpp"
#include "hornbeam/games/chess/fen.hpp"

#include "engines/chess/compiled_search.hpp"
#include "support/catch.hpp"

namespace chess_player {
namespace {

using namespace hornbeam;
using chess::Player;
using chess::Position;

TEST_CASE("a chess player keeps its tree forwards and backwards in a game") {
  Player player(UniformEvaluator{});
  Position game;
  game.play(player.choose(game, {.visits = 500}).best_move);
  CHECK(player.choose(game, {.visits = 500}).counters.playouts() < 490);
  game.undo();
  CHECK(player.choose(game, {.visits = 500}).counters.playouts() == 0);
  player.new_game();
  CHECK(player.choose(game, {.visits = 500}).counters.playouts() == 500);
  game.play(chess::Move{});
  CHECK(player.choose(game, {.visits = 50}).counters.playouts() == 50);
}

TEST_CASE("visits of other root moves do not count towards a limit") {
  Player player(UniformEvaluator{});
  const chess::Move wanted = parse_move(Position(), "h4");
  player.analyze({}, {.visits = 100});
  const Report<Position> report = player.choose({}, {.visits = 100}, {{wanted}});
  CHECK(report.best_move == wanted);
  CHECK(report.moves.front().visits == 99);
}

TEST_CASE("a chess player finds a mate on a clock, and moves when the clock is empty") {
  Player player(UniformEvaluator{});
  const Position position = chess::parse_fen("6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1");
  const Report<Position> report = player.choose(position, {.main = Seconds(1e5)});
  CHECK(to_san(position, report.best_move) == "Ra8#");
  CHECK(mate_in(report.moves.front()) == 1);
  CHECK(report.stop_reason == StopReason::decided);
  CHECK(player.choose({}, {.main = Seconds(-1)}).moves.size() == 20);
}

TEST_CASE("the moves-left effect is on only with an evaluator that estimates them") {
  Player player(UniformEvaluator{});
  CHECK(player.search().values().moves_left.slope == 0);
  player.set_evaluator([](const Leaf<Position>& /*leaf*/) { return Wdl{.moves_left = 30}; });
  CHECK(player.search().values().moves_left.slope == chess::lc0_moves_left.slope);
}

TEST_CASE("a temperature draws the move, until its cut-off") {
  const auto choices = [](int cutoff) {
    Player player(UniformEvaluator{}, {.temperature = 1, .temperature_cutoff_move = cutoff});
    std::set<std::string> moves;
    for (int game = 0; game < 10; ++game) {
      player.new_game();
      const Report<Position> report = player.choose({}, {.visits = 100});
      CHECK(report.best_move == report.moves.front().move);
      moves.insert(to_uci(report.best_move));
    }
    return moves.size();
  };
  CHECK(choices(0) > 3);
  CHECK(choices(1) == 1);
}

TEST_CASE("a temperature decays after its delay, to no less than the endgame's") {
  const chess::TemperatureDecay decay{.moves = 4, .delay_moves = 2, .endgame = 0.25f};
  std::vector<float> temperatures;
  for (int move = 1; move <= 8; ++move) temperatures.push_back(decay.at(move, 2, 0));
  CHECK(temperatures == std::vector<float>{2, 2, 2, 1.5f, 1, 0.5f, 0.25f, 0.25f});
  CHECK(decay.at(2, 2, 2) == 0.25f);
  CHECK(decay.at(1, 0, 2) == 0);
}

TEST_CASE("only on a clock is a move without a rival played at once") {
  Player player(UniformEvaluator{});
  const Position check = chess::parse_fen("r6k/8/8/8/8/8/2r5/K7 w - - 0 1");
  CHECK(player.choose(check, {.visits = 2000}).visits == 2000);
  player.new_game();
  CHECK(player.choose(check, {.main = Seconds(1e5)}).visits < 100);

  // One of the two moves soon proves to lose.
  const Position position = chess::parse_fen("4r1k1/5ppp/8/8/8/8/5PPP/R5K1 w - - 0 1");
  const chess::Scope two{{parse_move(position, "Ra7"), parse_move(position, "h3")}};
  const Report<Position> report = player.choose(position, {.visits = 2000}, two);
  CHECK(mate_in(report.moves.back()) == -1);
  CHECK(report.visits == 2000);
}

TEST_CASE("past the fifty-move count the search goes on, and keeps its tree") {
  Player player(UniformEvaluator{});
  for (const char* clock : {"100", "102", "160"}) {
    Position game = chess::parse_fen(std::string("7k/8/8/8/8/8/R7/1R4K1 w - - ") + clock);
    const Report<Position> report = player.choose(game, {.visits = 20'000});
    CHECK(mate_in(report.moves.front()) == 2);
    game.play(report.best_move);
    CHECK(player.choose(game, {.visits = 1}).visits > 1);
  }
}

TEST_CASE("a move that draws by rule is not played into a mate") {
  Player player([](const Leaf<Position>& /*leaf*/) { return Wdl{}; });
  Position repeated = chess::parse_fen("7K/R7/6k1/8/8/8/4r3/8 w - - 0 1");
  for (const char* move : {"Rb7", "Rd2", "Ra7", "Re2", "Rb7", "Rd2", "Ra7", "Re2"}) {
    repeated.play(parse_move(repeated, move));
  }
  const Position last_ply = chess::parse_fen("7K/8/6k1/8/8/8/4r3/R7 w - - 99 120");
  for (const Position& game : {repeated, last_ply}) {
    const Report<Position> report = player.choose(game, {.visits = 1000});
    Position after = game;
    after.play(report.best_move);
    CHECK(mate_in(player.analyze(after, {.visits = 100}).moves.front()) != 1);
  }
}

}  // namespace
}  // namespace chess_player
