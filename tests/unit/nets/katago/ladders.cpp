#include <functional>

#include "unit/games/go/naive.hpp"
#include "unit/nets/katago/files.hpp"

using namespace katago_files;

namespace {

/// The definition of a ladder on the slow board, without the limits that random boards never reach.
struct SlowLadder {
  int target;
  char defender;
  char attacker = naive::other(defender);

  [[nodiscard]] naive::Set captures(const naive::Grid& grid) const {
    naive::Set moves;
    for (const int stone : grid.beside(grid.chain(target), attacker)) {
      if (grid.in_atari(stone)) moves.merge(grid.liberties(stone));
    }
    return moves;
  }

  [[nodiscard]] bool defend(const naive::Grid& grid, int ko) const {
    if (ko >= 0 || !grid.in_atari(target)) return false;
    const int liberty = *grid.liberties(target).begin();
    naive::Set moves = captures(grid);
    moves.insert(liberty);
    std::size_t empty = 0, taken = 0, gain = 0, link = 0;
    for (const int next : grid.adjacent(liberty)) {
      empty += grid.cells[next] == '.';
      if (grid.cells[next] == attacker && grid.in_atari(next)) {
        ++taken;
        gain += grid.chain(next).size();
      } else if (grid.cells[next] == defender) {
        link = std::max(link, grid.liberties(next).size() - 1);
        gain += grid.liberties(next).size() - 1;
      }
    }
    if (taken + std::max(empty, link) >= 3) return false;
    if (moves.size() == 1 && empty + gain <= 1) return true;
    return std::ranges::all_of(moves, [&](int move) {
      naive::Grid next = grid;
      const int made = next.place(move, defender);
      return next.cells[move] == '.' || attack(next, made);
    });
  }

  [[nodiscard]] bool attack(const naive::Grid& grid, int ko) const {
    naive::Set moves = grid.liberties(target);
    if (moves.size() != 2) return moves.size() == 1;
    const auto is_costly_ko = [&](int move) {
      naive::Grid next = grid;
      next.place(move, defender);
      return grid.ko_capture(move, attacker) >= 0 &&
             (next.cells[move] == '.' || next.liberties(move).size() <= 2);
    };
    if (std::ranges::all_of(moves, is_costly_ko) && captures(grid).empty()) return true;
    const auto is_roomy = [&](int move) { return grid.beside({move}, '.').size() >= 3; };
    if (!grid.beside({*moves.begin()}, '.').contains(*moves.rbegin())) {
      if (std::ranges::all_of(moves, is_roomy)) return false;
      if (std::ranges::any_of(moves, is_roomy)) std::erase_if(moves, std::not_fn(is_roomy));
    }
    return std::ranges::any_of(moves, [&](int move) {
      naive::Grid next = grid;
      const int made = next.place(move, attacker);
      return move != ko && next.cells[move] != '.' && defend(next, made);
    });
  }
};

/// The laddered stones, and the moves that catch the chains of the player who is not to move.
std::array<std::vector<int>, 2> slow_ladders(const naive::Game& game) {
  naive::Set laddered;
  naive::Set starts;
  for (const char color : {'X', 'O'}) {
    for (const naive::Set& chain : game.grid.parts({color})) {
      const SlowLadder ladder{*chain.begin(), color};
      const naive::Set liberties = game.grid.liberties(ladder.target);
      bool caught = ladder.defend(game.grid, -1);
      for (const int move : liberties.size() == 2 ? liberties : naive::Set{}) {
        naive::Grid next = game.grid;
        next.place(move, ladder.attacker);
        if (move == game.ko || next.cells[move] == '.' || !ladder.defend(next, -1)) continue;
        caught = true;
        if (color != game.player) starts.insert(move);
      }
      if (caught) laddered.insert(chain.begin(), chain.end());
    }
  }
  return {{{laddered.begin(), laddered.end()}, {starts.begin(), starts.end()}}};
}

void compare_ladders(int games, int least, int most) {
  const katago::Evaluator evaluator = random_evaluator();
  std::size_t starts_seen = 0;
  for (int game = 0; game < games; ++game) {
    Random random(game);
    Position position = random_start(random, least, most);
    naive::Game twin(position);
    std::vector<std::vector<int>> earlier(2);
    for (int i = 0; i < position.width() * position.height(); ++i) {
      const Move move = random_move(position, random, 1000);
      position.play(move);
      twin.play(move.index(position.width(), position.height()));
      const auto [laddered, starts] = slow_ladders(twin);
      const auto planes = evaluator.features(position).spatial;
      INFO("game " << game << ", move " << i);
      REQUIRE(planes[14] == laddered);
      REQUIRE(planes[17] == starts);
      if (!planes[9].empty() && !planes[10].empty())
        REQUIRE(std::vector{planes[15], planes[16]} == earlier);
      earlier = {laddered, earlier[0]};
      starts_seen += starts.size();
    }
  }
  CHECK(starts_seen > 0);
}

}  // namespace

TEST_CASE("ladders agree with a literal reading of their definition") {
  compare_ladders(sanitized ? 4 : 20, 4, 9);
}

TEST_CASE("many ladders agree with a literal reading of their definition", "[.deep]") {
  compare_ladders(1000, 4, 9);
  compare_ladders(15, 13, 19);
}

TEST_CASE("a ladder runs across the whole board unless a stone breaks it") {
  const auto laddered = [](const std::string& moves) {
    const Position position = after(empty_board(19, "chinese"), moves);
    const std::vector<int> plane = random_evaluator().features(position).spatial[14];
    return std::ranges::count(plane, parse_move(position, "C3").index(19, 19)) == 1;
  };
  CHECK(laddered("B3 C3 C2 pass D2 A19"));
  CHECK_FALSE(laddered("B3 C3 C2 pass D2 Q16"));
}
