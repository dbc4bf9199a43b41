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
  MoveOptions play{.prevent_cleanup = true};  ///< A record's moves are always taken leniently.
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
  std::optional<int> handicap{};   ///< At the end, in a record that Hornbeam wrote.
  /// The other properties of the root, such as PB, PW and RE, and KM and RU as they were written.
  /// In UTF-8, with U+FFFD for the bytes of any other encoding.
  std::map<std::string, std::string> info{};
  std::vector<std::string> warnings{};  ///< A komi, rules or handicap that were not understood.
  std::string encoding_warning{};       ///< Names the first property in `info` that was not UTF-8.
  std::size_t offset = 0;  ///< Where it starts in the text that `for_each_sgf_game` was given.

  /// Throws at a move onto a stone or the suicide of one stone, naming it. Setup stones in mid-game
  /// start the history afresh.
  [[nodiscard]] Position position(const ReplayOptions& replay = {}) const;
};

namespace detail {

/// A new game from the stones of `position`, changed by a range of edits. Only the last edit of a
/// point counts, so that stones capture each other only if the whole lacks a liberty somewhere.
template <class Iterator>
Position edited(const Position& position, Iterator edit, Iterator end) {
  Setup setup = position.setup();
  std::vector<Turn> all = stones_of(Inside::of(position).board());
  for (; edit != end; ++edit) all.push_back(edit->stone);
  setup.stones.clear();
  Points seen;
  for (auto stone = all.rbegin(); stone != all.rend(); ++stone) {
    if (stone->move.x >= setup.width || stone->move.y >= setup.height)
      throw Error("a setup stone is off the board");
    if (!seen.has(point_of(stone->move)) && stone->color != Color::none)
      setup.stones.push_back(*stone);
    seen.add(point_of(stone->move));
  }
  std::reverse(setup.stones.begin(), setup.stones.end());
  setup.stones = lenient_setup(setup).stones;  // In SGF a setup takes no prisoners.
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
  options.lenient = true;
  try {
    position.play_checked(game.moves[index], options);
  } catch (const Error& error) {
    // After a setup in mid-game, the position counts its moves from there.
    const std::string message = error.what();
    throw Error("move " + std::to_string(index + 1) + message.substr(message.find(',')));
  }
}

/// Unlike a game in progress, a record keeps its handicap through later moves out of turn.
inline void settle_handicap(Position& position, const SgfGame& game, const ReplayOptions& replay) {
  int stones = position.handicap();
  if (game.handicap && replay.moves >= game.moves.size()) {
    stones = *game.handicap;
  } else if (replay.play.black_run_is_handicap) {
    stones = recorded_handicap(position.setup().stones, position.history());
  }
  stones = std::min(stones, game.width * game.height);
  if (stones != position.handicap()) position.set_handicap(stones);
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
    if (played == last) break;
    play_recorded(position, game, played, replay.play);
  }
  settle_handicap(position, game, replay);
  return position;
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
