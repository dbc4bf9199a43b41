#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "hornbeam/core/error.hpp"
#include "hornbeam/core/stop.hpp"
#include "hornbeam/play/match/game.hpp"
#include "hornbeam/play/match/mean_score.hpp"
#include "hornbeam/play/match/threads.hpp"

namespace hornbeam {

struct SeriesOptions {
  std::size_t games = 120;    ///< A multiple of the game's number of players.
  int parallel = 1;           ///< Games at once, each on a thread; the caller's is one of them.
  std::size_t max_moves = 0;  ///< Outcomes included. Then only the rewards count. 0: no limit.
  std::uint64_t seed = 0;     ///< Of the dice.
  /// Called for each game with its number and each entrant's score, by one thread at a time.
  std::function<void(std::size_t game, std::span<const double> scores)> progress{};
  StopToken stop{};  ///< Rotations that are not whole are dropped.
};

namespace detail {

class SeriesTable {
 public:
  explicit SeriesTable(std::size_t seats) : seats_(seats) {}

  void add(std::size_t game, std::span<const double> scores) {
    rotations_[game / seats_][game].assign(scores.begin(), scores.end());
  }

  /// The games of a rotation share their luck, so each rotation is one sample.
  [[nodiscard]] MeanScore score_of(std::size_t entrant) const {
    std::vector<double> means;
    std::size_t wins = 0;
    for (const auto& [rotation, games] : rotations_) {
      if (games.size() < seats_) continue;
      double sum = 0;
      for (const auto& [game, scores] : games) {
        const double own = scores[entrant];
        const auto level = std::ranges::count_if(scores, [own](double x) { return x >= own; });
        wins += seats_ > 1 && level == 1 ? 1 : 0;
        sum += own;
      }
      means.push_back(sum / static_cast<double>(seats_));
    }
    MeanScore score = means.empty() ? MeanScore{} : mean_with_interval(means);
    score.games = means.size() * seats_;
    score.wins = wins;
    return score;
  }

 private:
  std::size_t seats_;
  /// In order, so that the sums do not depend on the threads.
  std::map<std::size_t, std::map<std::size_t, std::vector<double>>> rotations_;
};

inline void check_series(std::size_t entrants, std::size_t seats, const SeriesOptions& options) {
  const std::string players = std::to_string(seats);
  if (options.parallel < 1) throw Error("a series needs `parallel` of at least 1");
  if (entrants != seats) {
    throw Error("the game has " + players + " players, so a series needs as many entrants, not " +
                std::to_string(entrants));
  }
  if (options.games % seats != 0) {
    throw Error("each entrant takes each seat in turn, so " + std::to_string(options.games) +
                " games will not do. Ask for a multiple of " + players + ".");
  }
}

}  // namespace detail

/// Plays a game of one to six players, with an entrant for each, and returns their scores in the
/// same order. Each opening is played once in each rotation of the seats, with the same random
/// numbers for the dice, and the list starts again if it runs out. Nobody may resign. A player's
/// exception ends the series and reaches the caller, with all threads joined.
template <Game G>
std::vector<MeanScore> play_series(const std::vector<G>& openings,
                                   const std::type_identity_t<std::vector<MakePlayer<G>>>& entrants,
                                   const SeriesOptions& options = {}) {
  if (openings.empty()) throw Error("a series needs at least one opening");
  detail::check_series(entrants.size(), traits_of(openings.front()).players, options);
  std::mutex mutex;  // Guards the table and the calls of `progress`.
  detail::SeriesTable table(entrants.size());
  std::atomic<std::size_t> next = 0;
  std::atomic<bool> failed = false;
  const auto stopped = [&] { return failed || options.stop.stop_requested(); };
  const auto work = [&] {
    for (std::size_t number = next++; number < options.games; number = next++) {
      detail::MatchGame<G> game(openings, number, options.seed);
      if (!game.play(entrants, options.max_moves, stopped)) return;
      if (game.resigned)
        throw Error("game " + std::to_string(number) + ": in a series, no player may resign");
      const std::scoped_lock lock(mutex);
      table.add(number, game.scores);
      if (options.progress) options.progress(number, game.scores);
    }
  };
  detail::run_on_threads(std::min<std::size_t>(options.parallel, options.games), work,
                         [&] { failed = true; });
  std::vector<MeanScore> scores;
  scores.reserve(entrants.size());
  for (std::size_t i = 0; i < entrants.size(); ++i) scores.push_back(table.score_of(i));
  return scores;
}

}  // namespace hornbeam
