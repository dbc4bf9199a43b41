#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "hornbeam/core/error.hpp"
#include "hornbeam/core/stop.hpp"
#include "hornbeam/play/elo.hpp"
#include "hornbeam/play/match/threads.hpp"

namespace hornbeam {

/// Games 2n and 2n + 1 are a pair, from one opening. In the even one, the match's first player is
/// the game's player 0.
struct PlayedGame {
  std::size_t number = 0;
  int result = 0;  ///< For the match's first player: 1, 0 or -1.
};

struct MatchOptions {
  std::size_t games = 100;     ///< An even number, which includes those of `played`.
  int parallel = 1;            ///< Games at once, each on a thread; the caller's is one of them.
  std::size_t max_moves = 0;   ///< Of both players. Then a draw, or the rewards decide. 0: none.
  std::optional<Sprt> sprt{};  ///< Ends the match once it is decided.
  /// To resume a match: what `progress` has reported. These are counted, and not played again.
  std::vector<PlayedGame> played{};
  /// Called for each new game, by one thread at a time.
  std::function<void(const PlayedGame&, const MatchScore&)> progress{};
  StopToken stop{};        ///< Games that are under way are dropped.
  std::uint64_t seed = 0;  ///< Of the dice, in a game with chance.
};

/// Hands out the games of a match to threads, and keeps the score. `play_match` is built on it.
/// Use it where the games are played in some other way, as by other processes.
class MatchSchedule {
 public:
  /// Refers to the options.
  explicit MatchSchedule(const MatchOptions& options) : options_(options) {
    if (options.games % 2 != 0) {
      throw Error("a match is played in pairs of games, so " + std::to_string(options.games) +
                  " will not do. Ask for an even number.");
    }
    if (options.parallel < 1) throw Error("a match needs `parallel` of at least 1");
    for (const PlayedGame& game : options.played) count(game);
    stopped_ = decided();
  }

  /// Runs `work` on each thread, which takes games with `next` until there is none. The first
  /// exception stops the others, and is thrown once they have ended.
  MatchScore run(const std::function<void()>& work) {
    detail::run_on_threads(std::min<std::size_t>(options_.parallel, options_.games), work, [this] {
      const std::scoped_lock lock(mutex_);
      stopped_ = true;
    });
    return score_;
  }

  /// The number of a game that is still to be played.
  std::optional<std::size_t> next() {
    if (stopped()) return std::nullopt;
    const std::scoped_lock lock(mutex_);
    while (results_.contains(next_)) ++next_;
    if (next_ >= options_.games) return std::nullopt;
    return next_++;
  }

  /// Whether games that are under way should be dropped.
  [[nodiscard]] bool stopped() {
    const std::scoped_lock lock(mutex_);
    return stopped_ || options_.stop.stop_requested();
  }

  /// Counts the game and calls `report`, if there is one, on one thread at a time. A game that ends
  /// after the match is dropped, so that it cannot undo the test's decision.
  void finish(const PlayedGame& game, const decltype(MatchOptions::progress)& report) {
    const std::scoped_lock lock(mutex_);
    if (stopped_) return;
    count(game);
    stopped_ = true;  // Stays so if the report throws: none may follow one that was half written.
    if (report) report(game, score_);
    stopped_ = decided();
  }

 private:
  [[nodiscard]] bool decided() const {
    return options_.sprt && sprt_state(score_, *options_.sprt).decided();
  }

  void count(const PlayedGame& game) {
    const std::string name = "game " + std::to_string(game.number);
    if (game.result < -1 || game.result > 1) throw Error(name + ": a result is 1, 0 or -1");
    if (!results_.emplace(game.number, game.result).second) throw Error(name + " is given twice");
    ++(game.result > 0 ? score_.wins : game.result < 0 ? score_.losses : score_.draws);
    if (const auto twin = results_.find(game.number ^ 1); twin != results_.end()) {
      ++score_.pairs[2 + game.result + twin->second];
    }
  }

  const MatchOptions& options_;

  std::mutex mutex_;  ///< Guards all below.
  std::unordered_map<std::size_t, int> results_;
  MatchScore score_;
  std::size_t next_ = 0;
  bool stopped_ = false;
};

}  // namespace hornbeam
