#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <ostream>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hornbeam/core/stop.hpp"
#include "hornbeam/play/go/head_start.hpp"

#include "engines/go/gtp/game_clock.hpp"
#include "engines/go/search/evaluators.hpp"

namespace hornbeam::go_engine {

/// Speaks GTP on standard input and output until either ends.
int run_gtp(Options options);

/// A command's arguments. They lie in one line, in order.
using Words = std::span<const std::string_view>;

/// From the start of the first word to the end of the last, for a name that may hold spaces.
inline std::string whole(Words words) {
  if (words.empty()) return {};
  return {&words.front().front(), &words.back().back() + 1};
}

/// What the commands work on. While a command runs, no search does.
struct Session {
  Session(const Options& start, std::shared_ptr<Evaluators> loaded, std::ostream& replies);

  /// Starts another game; the clocks go back to their settings.
  void start_game(go::Position position);
  /// Drops the tree and the cache.
  void forget_searches();
  /// For a search of `root` on behalf of `color`.
  [[nodiscard]] NetworkUse use_for(Purpose purpose, const go::Position& root,
                                   go::Color color) const;
  /// The player, ready to search. It keeps its tree for as long as the use is the same.
  go::Player& player_for(const NetworkUse& use, Purpose purpose);
  /// With the batch that suits the board.
  [[nodiscard]] RunOptions<go::Position> limits(const Budget& budget = {}) const;

  /// Sends `=` at once, for a command whose lines follow one by one.
  void open_reply();
  /// Sends a whole reply, or the end of an open one. `status` is `=` or `?`.
  void reply(char status, std::string text);

  Options options;
  std::ostream& out;
  std::shared_ptr<Evaluators> evaluators;
  /// These two are made when they are needed.
  std::shared_ptr<const Evaluators::Evaluator> evaluator;
  std::optional<go::Player> player;
  std::uint64_t evaluator_key = 0;

  go::Position game;
  std::array<GameClock, 2> clocks;
  go::Resignation resignation;
  go::DynamicAdvantage advantage;
  std::vector<float> white_chances;           ///< Win less loss, as each move's search found it.
  std::string loaded;                         ///< The file that this game came from, if any.
  std::set<std::string> printed;              ///< What `printsgf` has written of this game.
  std::optional<std::uint64_t> own_move_key;  ///< Of the game after our move, while we may ponder.

  Random random;
  Seconds thinking_time{};

  std::string id;  ///< Of the command that is being answered.
  bool reply_is_open = false;
  bool reply_is_due = false;  ///< The background work will send it.
  bool quit = false;
  /// A command leaves work here that is to go on until more input arrives.
  std::function<void(StopToken)> background;
};

/// Carries out a line of input, and sends its reply unless that is left to the background work.
void answer_line(Session& session, const std::string& line);

/// Returns the reply. If it throws, it has changed nothing.
struct GtpCommand {
  static constexpr std::size_t any = SIZE_MAX;
  /// As in KataGo. Sabaki prefers `analyze` if it is listed, and then misreads its win rates.
  static constexpr bool unlisted = false;

  std::string_view name{};
  std::string_view usage{};
  std::size_t least = 0;  ///< Of its arguments.
  std::size_t most = 0;
  std::string (*run)(Session&, Words) = nullptr;
  bool is_listed = true;
};

std::vector<GtpCommand> game_commands();
std::vector<GtpCommand> setting_commands();
std::vector<GtpCommand> move_commands();
std::vector<GtpCommand> search_commands();
std::vector<GtpCommand> judging_commands();

/// The game, with `color` to move.
go::Position game_for(const Session& session, go::Color color);
/// Takes a colour from the front of `words` if there is one; otherwise, the player to move.
go::Color optional_color(const Session& session, Words& words);

/// Sets the background work, if the opponent is to answer our move.
void ponder_if_due(Session& session);

}  // namespace hornbeam::go_engine
