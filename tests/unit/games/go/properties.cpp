#include <map>
#include <tuple>

#include "hornbeam/core/conformance.hpp"
#include "hornbeam/games/go/sgf.hpp"

#include "support/catch.hpp"
#include "unit/games/go/games.hpp"
#include "unit/games/go/naive.hpp"

using namespace go_games;

namespace {

/// How often the rare rules came up, so that agreement about them means something.
struct Rarities {
  int passes_for_ko = 0;
  int superko_bans = 0;
  int records = 0;
  int repeat_passes = 0;
};

void require_agreement(const Position& position, const naive::Game& twin, Rarities& seen) {
  std::vector<Move> expected;
  for (int p = 0; p < twin.grid.size(); ++p) {
    const Move move = Move::at(p % position.width(), p / position.width());
    const bool is_legal = twin.is_legal(p);
    if (is_legal) expected.push_back(move);
    if (position.is_legal(move) != is_legal)
      FAIL("is_legal is wrong at " << position.move_text(move));
    seen.passes_for_ko += twin.phase > 0 && twin.pass_for_ko(p) >= 0;
  }
  expected.push_back(Move::pass());
  const auto& referee = go::detail::Inside::of(position);
  if (twin.ko < 0 && referee.ko_bans().any())
    ++(twin.phase == 0 ? seen.superko_bans : seen.records);
  seen.repeat_passes += twin.over && twin.passes == 1;
  REQUIRE(naive::Grid::of(position).cells == twin.grid.cells);
  REQUIRE(legal_moves(position) == expected);
  REQUIRE(std::tuple(position.phase(), position.game_over(), position.no_result()) ==
          std::tuple(twin.phase, twin.over, twin.no_result));
  REQUIRE(position.white_margin() == twin.white_margin());
}

Rarities compare_with_twin(int games, int least, int most, int moves, std::size_t pass_odds = 8) {
  Rarities seen;
  for (int game = 0; game < games; ++game) {
    Random random(game);
    Position position = random_start(random, least, most);
    naive::Game twin(position);
    for (int i = 0; i < moves; ++i) {
      const Move move = random_move(position, random, pass_odds);
      position.play(move);
      twin.play(move.index(position.width(), position.height()));
      if (most > 9 && i % 40 != 0) continue;
      INFO(to_sgf(position));
      require_agreement(position, twin, seen);
    }
  }
  return seen;
}

auto snapshot(const Position& position) {
  return std::tuple(rows_of(position), legal_moves(position), position.transposition_key(),
                    position.white_margin(), position.outcome(), position.history(),
                    position.handicap(), position.color_to_move());
}

}  // namespace

TEST_CASE("Go keeps the promises of a game") {
  for (const char* rules : {"tromp-taylor", "japanese", "aga-button"})
    CHECK_NOTHROW(check_game(empty_board(4, rules)));
}

TEST_CASE("random games agree with a literal reading of the rules") {
  compare_with_twin(sanitized ? 1 : 6, 5, 8, 120);
  const Rarities seen = compare_with_twin(sanitized ? 20 : 150, 2, 4, 70);
  if (sanitized) return;
  CHECK(seen.passes_for_ko > 0);
  CHECK(seen.superko_bans > 0);
  CHECK(seen.records > 0);
  CHECK(seen.repeat_passes > 0);
  compare_with_twin(3, 15, 19, 600, 100);
}

TEST_CASE("many random games agree with a literal reading of the rules", "[.deep]") {
  compare_with_twin(4000, 2, 5, 120);
  compare_with_twin(150, 5, 9, 250, 20);
  compare_with_twin(30, 10, 19, 1000, 100);
}

TEST_CASE("a position after any moves and undos equals one that never took a move back") {
  for (int game = 0; game < 60; ++game) {
    Random random(game);
    Position position = random_start(random, 2, 6);
    std::vector<Position> line{position};
    for (int step = 0; step < 150; ++step) {
      if (line.size() > 1 && random.below(3) == 0) {
        position.undo();
        line.pop_back();
      } else {
        Position next = line.back();
        if (random.below(10) == 0) next.set_to_move(opponent(next.color_to_move()));
        const Turn turn{next.color_to_move(), random_move(next, random)};
        const MoveOptions options{.prevent_cleanup = game % 4 == 0, .black_run_is_handicap = true};
        line.push_back(line.back());
        line.back().play_checked(turn, options);
        position.play_checked(turn, options);
      }
      REQUIRE(snapshot(position) == snapshot(line.back()));
    }
  }
}

TEST_CASE("the incremental key of the stones equals that of the same stones set up") {
  Random random(5);
  Position position = empty_board(7, "tromp-taylor");
  for (int i = 0; i < 400; ++i) {
    position.play(random_move(position, random));
    REQUIRE(go::detail::Inside::of(position).board().key() ==
            go::detail::Inside::of(diagram(rows_of(position), "tromp-taylor")).board().key());
  }
}

TEST_CASE("positions with one transposition key have the same moves and outcome") {
  for (const char* rules : {"tromp-taylor", "chinese", "japanese", "aga-button"}) {
    std::map<std::uint64_t, std::tuple<std::vector<Move>, std::optional<go::Outcome>>> known;
    Random random(1);
    for (int game = 0; game < 300; ++game) {
      Position position = empty_board(2 + game % 3, rules);
      for (int i = 0; i < 25; ++i) {
        position.play(random_move(position, random));
        const std::tuple facts(legal_moves(position), position.outcome());
        REQUIRE(known.try_emplace(position.transposition_key(), facts).first->second == facts);
      }
    }
  }
}

TEST_CASE("a game survives SGF, and a change of rules and back") {
  for (int game = 0; game < 60; ++game) {
    Random random(game);
    Position position = random_start(random, 2, game % 2 == 0 ? 5 : 19);
    for (int i = 0; i < game; ++i) position.play(random_move(position, random));
    const Position read = parse_sgf(to_sgf(position)).games.at(0).position({.play = {}});
    REQUIRE(snapshot(read) == snapshot(position));

    Position changed = position;
    changed.set_rules(
        with_rule(position.rules(), "suicide", position.rules().suicide ? "false" : "true"));
    REQUIRE(changed.transposition_key() != position.transposition_key());
    changed.set_rules(position.rules());
    REQUIRE(snapshot(changed) == snapshot(position));
  }
}
