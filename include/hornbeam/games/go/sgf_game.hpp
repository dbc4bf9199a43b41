#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "hornbeam/games/go/position.hpp"

namespace hornbeam::go {

/// How to turn a record into a position.
struct ReplayOptions {
  std::size_t moves = SIZE_MAX;  ///< The position after so many moves, or at the end.
  Rules rules{};                 ///< For a record that names no known rules.
  std::optional<float> komi{};   ///< For a record without komi; by default the usual one.
  MoveOptions play{.prevent_cleanup = true};
};

/// The main line of one game.
struct SgfGame {
  /// A stone that is set up, or with `Color::none` a point that is cleared, after so many moves.
  struct Edit {
    std::size_t after_moves = 0;
    Turn stone{};

    friend bool operator==(const Edit&, const Edit&) = default;
  };

  std::string source{};  ///< The file, and the game's number in a collection, for messages.
  int width = 19;
  int height = 19;
  std::optional<float> komi{};
  std::optional<Rules> rules{};
  std::vector<Edit> edits{};  ///< In the order of the record.
  std::vector<Turn> moves{};
  std::optional<Color> to_move{};  ///< At the end, where the record says so.
  /// The other properties of the root, such as PB, PW and RE, and KM and RU as they were written.
  /// In UTF-8, with U+FFFD for the bytes of any other encoding.
  std::map<std::string, std::string> info{};
  std::vector<std::string> warnings{};  ///< A komi or rules that were not understood.
  std::string encoding_warning{};       ///< Names the first property in `info` that was not UTF-8.

  /// Throws at an illegal move, naming it. Setup stones in mid-game start the history afresh. In a
  /// record without rules, a move is refused only if it is illegal under all rules.
  [[nodiscard]] Position position(const ReplayOptions& replay = {}) const;
};

namespace detail {

inline std::vector<Turn> stones_of(const std::vector<Color>& colors, int width) {
  std::vector<Turn> stones;
  for (int i = 0; i < static_cast<int>(colors.size()); ++i) {
    if (colors[i] != Color::none) stones.push_back({colors[i], Move::at(i % width, i / width)});
  }
  return stones;
}

/// A new game from the stones of `position`, changed by a range of edits.
template <class Iterator>
Position edited(const Position& position, Iterator edit, Iterator end) {
  Setup setup = position.setup();
  std::vector<Color> colors(setup.width * setup.height);
  for (int i = 0; i < setup.width * setup.height; ++i) {
    colors[i] = position.at(Move::at(i % setup.width, i / setup.width));
  }
  for (; edit != end; ++edit) {
    const Move point = edit->stone.move;
    if (point.x >= setup.width || point.y >= setup.height)
      throw Error("a setup stone is off the board");
    colors[point.index(setup.width, setup.height)] = edit->stone.color;
  }
  setup.stones = stones_of(colors, setup.width);
  setup.to_move = position.color_to_move();
  return Position(std::move(setup));
}

inline Color player_after(const SgfGame& game, std::size_t moves, const Position& position) {
  if (moves < game.moves.size()) return game.moves[moves].color;
  if (game.to_move) return *game.to_move;
  if (moves > 0) return opponent(game.moves[moves - 1].color);
  return position.handicap() > 0 ? Color::white : Color::black;
}

inline void play_recorded(Position& position, const SgfGame& game, std::size_t index,
                          MoveOptions options) {
  const Turn turn = game.moves[index];
  const bool retakes_ko = !turn.move.is_pass() && turn.color == position.color_to_move() &&
                          turn.move == move_of(Inside::of(position).ko_point());
  options.lenient |= !game.rules && !retakes_ko;
  try {
    position.play_checked(turn, options);
  } catch (const Error& error) {
    // After a setup in mid-game, the position counts its moves from there.
    const std::string message = error.what();
    throw Error("move " + std::to_string(index + 1) + message.substr(message.find(',')));
  }
}

inline Position replay_sgf(const SgfGame& game, const ReplayOptions& replay) {
  const Rules rules = game.rules.value_or(replay.rules);
  const float komi = game.komi.value_or(replay.komi.value_or(usual_komi(rules)));
  Position position({.width = game.width, .height = game.height, .rules = rules, .komi = komi});
  const std::size_t last = std::min(replay.moves, game.moves.size());
  auto edit = game.edits.begin();
  for (std::size_t played = 0;; ++played) {
    const auto end = std::find_if(edit, game.edits.end(),
                                  [&](const SgfGame::Edit& e) { return e.after_moves > played; });
    if (edit != end) position = edited(position, edit, end);
    edit = end;
    if (played == last || position.move_count() == 0) {
      position.set_to_move(player_after(game, played, position));
    }
    if (played == last) return position;
    play_recorded(position, game, played, replay.play);
  }
}

}  // namespace detail

inline Position SgfGame::position(const ReplayOptions& replay) const {
  try {
    return detail::replay_sgf(*this, replay);
  } catch (const Error& error) {
    throw Error((source.empty() ? "" : source + ": ") + error.what());
  }
}

}  // namespace hornbeam::go
