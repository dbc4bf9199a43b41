#include <memory>
#include <string>

#include "../../../examples/own_game/connect_four.hpp"
#include "unit/search/games.hpp"

namespace {

struct RepeatsAMove : Nim {
  void legal_moves(hornbeam::MoveList<Move>& moves) const {
    Nim::legal_moves(moves);
    if (stones < 5) moves.push_back(1);
  }
};

struct SharesState : Corridor {
  std::shared_ptr<int> played = std::make_shared<int>();

  [[nodiscard]] int to_move() const { return *played % 2; }
  void play(Move /*move*/) const { ++*played; }
};

struct ForgetsTheTurn : NimWithUndo {
  void undo() {
    NimWithUndo::undo();
    player ^= 1;
  }
  static std::string move_text(Move move) { return "take" + std::to_string(move); }
};

struct LooseKey : Nim {
  [[nodiscard]] std::uint64_t transposition_key() const { return stones; }
};

}  // namespace

template <>
struct hornbeam::GameTraits<ForgetsTheTurn> {
  static constexpr bool undo = true;
  static constexpr bool move_text = true;
};

template <>
struct hornbeam::GameTraits<LooseKey> {
  static constexpr bool transposition_key = true;
};

static_assert(hornbeam::Game<Nim> && !hornbeam::Game<int>);
static_assert(!hornbeam::detail::OptsInToUndo<LooseKey> &&
              hornbeam::detail::OptsInToUndo<NimWithUndo>);

TEST_CASE("check_game passes sound games and names each fault") {
  using hornbeam::check_game;
  CHECK_NOTHROW(check_game(ConnectFour{}));
  CHECK_NOTHROW(check_game(NimWithUndo{}));
  CHECK_NOTHROW(check_game(SyntheticGame{}, {.games = 3}));
  CHECK_THROWS_WITH(check_game(RepeatsAMove{}), mentions("lists a move twice, after #"));
  CHECK_THROWS_WITH(check_game(SharesState{}), mentions("changes the original"));
  CHECK_THROWS_WITH(check_game(ForgetsTheTurn{}),
                    mentions("undo does not restore the position, after take"));
  CHECK_THROWS_WITH(check_game(LooseKey{}), mentions("share a transposition_key"));
  CHECK_THROWS_WITH(check_game(Corridor{.width = 0}), mentions("nor an outcome, at the start"));
  CHECK_THROWS_WITH(check_game(Corridor{.player = 2}), mentions("neither 0 nor 1"));
}

TEST_CASE("Connect Four sees a threat and its end") {
  ConnectFour game;
  for (const ConnectFour::Move column : {0, 6, 1, 6, 2}) game.play(column);
  CHECK(Search{game}.run(hornbeam::RolloutEvaluator{}, {.visits = 2000}).best_move == 3);
  for (const ConnectFour::Move column : {6, 3}) game.play(column);
  CHECK(game.outcome() == hornbeam::Outcome::won_by(0));
}

TEST_CASE("a move list outgrows its buffer and copies whole") {
  hornbeam::MoveList<int> moves;
  for (int i = 0; i < 5000; ++i) moves.push_back(i);
  const hornbeam::MoveList<int> copy = moves;
  moves.truncate(1);
  *moves.extend(1) = -1;
  CHECK(moves.size() == 2);
  REQUIRE(copy.size() == 5000);
  for (int i = 0; i < 5000; ++i) REQUIRE(copy[i] == i);
}

TEST_CASE("gamma samples have the mean and variance of their shape") {
  const double shape = GENERATE(0.03, 0.3, 2.5);
  hornbeam::Random random(7);
  double mean = 0;
  double mean_square = 0;
  for (int i = 0; i < 200'000; ++i) {
    const double x = random.gamma(shape);
    mean += x / 200'000;
    mean_square += x * x / 200'000;
  }
  CHECK_THAT(mean / shape, near(1, 0.05));
  CHECK_THAT((mean_square - mean * mean) / shape, near(1, 0.1));
}
