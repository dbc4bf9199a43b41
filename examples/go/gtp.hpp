#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "go/evaluators.hpp"
#include "go/game_clock.hpp"

namespace hornbeam::go_engine {

/// Speaks GTP on standard input and output until either ends.
int run_gtp(const Options& options);

/// A command's arguments. They lie in one line, in order.
using Words = std::span<const std::string_view>;

/// From the start of the first word to the end of the last, for a name that may hold spaces.
inline std::string whole(Words words) {
  if (words.empty()) return {};
  return {&words.front().front(), &words.back().back() + 1};
}

/// What the commands work on. While a command runs, no search does.
struct Session {
  explicit Session(const Options& start);

  /// Starts another game; the clocks go back to their settings.
  void start_game(go::Position position);
  /// The player, ready to search for `color`.
  go::Player& player_for(go::Color color, bool analysis);
  /// `limits` with the batch that suits the board.
  [[nodiscard]] RunOptions<go::Position> fitted(RunOptions<go::Position> limits) const;
  /// Sends `=` at once, for a command whose lines follow one by one.
  void open_reply();

  Options options;
  Evaluators evaluators;
  /// These two are made when they are needed; to reset one is to forget all that it holds.
  std::optional<AnyEvaluator<go::Position>> evaluator;
  std::optional<go::Player> player;
  go::Color advantaged = go::Color::black;  ///< As `evaluator` has it.

  go::Position game;
  std::array<GameClock, 2> clocks;
  go::Resignation resignation;
  std::string loaded;                         ///< The file that this game came from, if any.
  std::set<std::string> printed;              ///< What `printsgf` has written of this game.
  std::optional<std::uint64_t> own_move_key;  ///< Of the game after our move, while we may ponder.

  std::string id;  ///< Of the command that is being answered.
  bool reply_is_open = false;
  bool quit = false;
  /// A command leaves work here that is to go on until more input arrives.
  std::function<void(std::stop_token)> background;
};

/// Returns the reply. If it throws, it has changed nothing.
struct GtpCommand {
  static constexpr std::size_t any = SIZE_MAX;

  std::string_view name{};
  std::string_view usage{};
  std::size_t least = 0;  ///< Of its arguments.
  std::size_t most = 0;
  std::string (*run)(Session&, Words) = nullptr;
};

std::vector<GtpCommand> game_commands();
std::vector<GtpCommand> setting_commands();
std::vector<GtpCommand> search_commands();
std::vector<GtpCommand> judging_commands();

/// The game, with `color` to move.
go::Position game_for(const Session& session, go::Color color);
/// Takes a colour from the front of `words` if there is one; otherwise, the player to move.
go::Color optional_color(const Session& session, Words& words);

/// Sets the background work, if the opponent is to answer our move.
void ponder_if_due(Session& session);

}  // namespace hornbeam::go_engine
