#pragma once

#include <chrono>

#include "hornbeam/core/stop.hpp"

#include "engines/chess/options/options.hpp"
#include "engines/chess/uci/output.hpp"
#include "engines/chess/uci/parser.hpp"

namespace hornbeam::chess_engine {

using Time = std::chrono::steady_clock::time_point;

/// How the GUI's later commands reach one `go`, whether or not it has begun. Copies share them.
struct Signals {
  StopSource stop{};
  StopSource ponder_hit{};
  /// Another `go` or the end of the input has come, so nobody will send `stop` for this one.
  StopSource abandoned{};
};

/// For a `go` that cannot be searched: returns when it may be answered.
void wait_for_release(const Signals& signals, bool infinite, bool ponder);

/// Answers one `go`: searches, reports, and sends exactly one `bestmove`.
class Thinker {
 public:
  /// `start` is when the clock began to run. `options.player` has the player's tablebases.
  Thinker(chess::Player& player, const Position& position, const Options& options, Output& output,
          Go go, Signals signals, Time start);

  void think();
  void send_best_move();

 private:
  void search_until_told(bool pondering);
  void search_within_limits();
  /// `search(limits)` returns the player's report.
  template <class Call>
  void run(StopSource& end, bool may_end_early, Call search);

  [[nodiscard]] bool counts_nodes() const;
  [[nodiscard]] Clock clock() const;
  [[nodiscard]] bool goal_reached(const Report<Position>& report) const;
  [[nodiscard]] Report<Position> completed(Report<Position> report) const;
  [[nodiscard]] std::uint64_t table_hits() const;
  void send_lines(Report<Position> report);
  void inform(const Report<Position>& report);

  chess::Player& player_;
  const Position& position_;
  const Options& options_;
  Output& output_;
  Go go_;
  chess::Scope scope_;
  std::uint64_t visits_ = no_limit;
  Signals signals_;
  Time start_;
  Time clock_start_;
  Counters earlier_;  ///< The work of finished runs: `ponderhit` starts a second one.
  std::uint64_t earlier_hits_ = table_hits();  ///< Those before this `go`.
  Seconds last_info_{};
  Move last_best_{};
};

}  // namespace hornbeam::chess_engine
