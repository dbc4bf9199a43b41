#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hornbeam/core/number_text.hpp"
#include "hornbeam/games/go/board.hpp"
#include "hornbeam/games/go/rules.hpp"
#include "hornbeam/io/numbers.hpp"

namespace hornbeam::go {

/// How a game starts.
struct Setup {
  int width = 19;
  int height = 19;
  Rules rules{};
  float komi = 7.5f;           ///< A multiple of 0.5 from -400 to 400.
  std::vector<Turn> stones{};  ///< Two or more black ones and no white ones are a handicap.
  Color to_move = Color::black;
  std::array<int, 2> lost_stones{};  ///< Black's and White's, for territory scoring. Not in SGF.
};

namespace detail {

using hornbeam::detail::number_text;
using hornbeam::detail::parse_number;

inline constexpr float max_komi = 400;

inline float checked_komi(float komi) {
  if (std::abs(komi) <= max_komi && std::round(2 * komi) == 2 * komi) return komi;
  throw Error("komi " + number_text(komi) + " is not a multiple of 0.5 from -400 to 400");
}

[[noreturn]] inline void refuse_stone(const Setup& setup, Move point, const std::string& cause) {
  throw Error("the setup stone at " + to_vertex(point, setup.height) + " " + cause);
}

inline Point checked_point(const Setup& setup, Turn stone) {
  if (stone.color == Color::none) refuse_stone(setup, stone.move, "has no colour");
  if (stone.move.x >= setup.width || stone.move.y >= setup.height) {
    refuse_stone(setup, stone.move,
                 "is off the " + size_text(setup.width, setup.height) + " board");
  }
  return point_of(stone.move);
}

/// Row by row from the top left.
inline std::vector<Turn> stones_of(const Board& board) {
  std::vector<Turn> stones;
  (board.all() - board.empty()).for_each([&](Point point) {
    stones.push_back({board.at(point), move_of(point)});
  });
  return stones;
}

/// Checks all of a setup.
inline Board board_of(const Setup& setup) {
  check_size(setup.width, setup.height);
  checked(setup.rules);
  checked_komi(setup.komi);
  if (setup.to_move == Color::none) throw Error("the player to move must be Black or White");
  Board board(setup.width, setup.height);
  for (const Turn stone : setup.stones) {
    const Point point = checked_point(setup, stone);
    if (!board.empty().has(point)) refuse_stone(setup, stone.move, "is given twice");
    board.place(stone.color, point);
  }
  for (const Points& stones : board.stones()) {
    const Points smothered = stones - board.empty().around().flood(stones);
    if (smothered.any()) refuse_stone(setup, move_of(smothered.first()), "has no liberty");
  }
  return board;
}

}  // namespace detail

/// `setup` with the stones that KataGo makes of its list, as in a query's `initialStones`. They are
/// played in order, so a stone replaces an earlier one on its point, captures what it leaves
/// without a liberty, or is left out as a suicide. Captures add to `lost_stones`. Throws for a bad
/// size, and for a stone that is off the board.
[[nodiscard]] inline Setup lenient_setup(Setup setup) {
  detail::check_size(setup.width, setup.height);
  detail::Board board(setup.width, setup.height);
  for (const Turn stone : setup.stones) {
    const detail::Point point = detail::checked_point(setup, stone);
    const Color before = board.at(point);
    if (before == stone.color) continue;
    if (before != Color::none) board.take_back(before, point, {});
    const detail::Effect effect = board.preview(stone.color, point);
    if (effect.suicide && effect.removed.is_single()) continue;
    board.place(stone.color, point, effect);
    const Color loser = effect.suicide ? stone.color : opponent(stone.color);
    setup.lost_stones[player_of(loser)] += effect.removed.count();
  }
  setup.stones = detail::stones_of(board);
  return setup;
}

/// The komi that KataGo's JSON object or compact form of the rules may hold. Throws as
/// `parse_rules` does, and for a bad komi.
inline std::optional<float> komi_in_rules(std::string_view text) {
  const std::optional<std::string_view> written = detail::read_rules(text).komi;
  if (!written) return std::nullopt;
  const std::optional<float> komi = detail::parse_number<float>(*written);
  if (!komi) throw Error("the komi " + detail::quote(*written) + " is not a number");
  return detail::checked_komi(*komi);
}

}  // namespace hornbeam::go
