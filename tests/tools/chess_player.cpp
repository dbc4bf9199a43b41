#include <set>

#include "hornbeam/eval/uniform.hpp"
#include "hornbeam/games/chess/fen.hpp"
#include "hornbeam/play/chess/player.hpp"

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

}  // namespace
}  // namespace chess_player
