#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "hornbeam/core/seconds.hpp"
#include "hornbeam/core/stop.hpp"
#include "hornbeam/search/search.hpp"

namespace hornbeam {

struct SelfplayProgress {
  std::uint64_t games = 0;  ///< In the folder; or, with `first_game`, those of the range that are.
  std::uint64_t waiting = 0;  ///< Finished, but not yet written.
  // The rest are of this run alone.
  std::uint64_t played = 0;
  std::uint64_t moves = 0;
  std::uint64_t evaluations = 0;
  std::uint64_t cache_hits = 0;
  std::uint64_t batches = 0;
  std::size_t batch_size = 0;
  std::uint64_t resignations = 0;
  std::uint64_t checked_resignations = 0;  ///< A player wanted to resign, but had to play on...
  std::uint64_t false_resignations = 0;    ///< ...and then did not lose.
  std::uint64_t generation = 0;
  Seconds elapsed{};
};

struct SelfplayOptions {
  std::uint64_t games = 100;  ///< Play until the folder holds so many.
  /// If set, play the games numbered from this one on, `games` of them, whatever else is there.
  std::optional<std::uint64_t> first_game{};
  /// A game follows from this, its number and the network, at any number of threads. Runs that fill
  /// one folder at once share the work.
  std::uint64_t seed = 0;

  std::uint64_t visits = 200;
  /// Playout-cap randomisation (Wu, 2019): if positive, only `full_share` of the moves get `visits`
  /// and are learnt from. The others get so many, without noise.
  std::uint64_t fast_visits = 0;
  double full_share = 0.25;
  float noise = 0.25f;       ///< The share of Dirichlet noise at the root.
  float noise_alpha = 0;     ///< At 0, ten divided by the number of legal moves.
  std::uint32_t gumbel = 0;  ///< If positive, Gumbel search replaces noise and temperature.
  double temperature = 1;
  std::size_t temperature_moves = 30;  ///< Decisions of all players, after the opening.
  double final_temperature = 0;

  /// A player resigns once the best move's value has been below this for `resign_moves` turns.
  /// It must stay off, at -1, in a game that is `ValuedByPlayer`.
  float resign_threshold = -1;
  int resign_moves = 3;
  double playthrough = 0.1;  ///< The share of games without resignation, as a check on it.
  /// Of all players and of chance. Then the game is stored as unfinished.
  std::size_t max_moves = 1000;

  int threads = 1;        ///< That search. The caller's only writes chunks and reports.
  std::size_t batch = 0;  ///< 0 asks the evaluator.
  /// The most games at once. Only as many are started as it takes to fill the batches.
  std::size_t parallel = 4096;
  std::size_t chunk_games = 1024;             ///< The most in a file.
  std::string worker{};                       ///< For the chunks' origin.
  std::optional<std::uint64_t> generation{};  ///< Likewise, in place of the network's.

  StopToken stop{};  ///< Finished games are written, and those under way are dropped.
  std::function<void(const SelfplayProgress&)> progress{};  ///< Called on the caller's thread.

  /// For all games together. Fewer are played at once if need be, and on fewer threads.
  std::size_t memory_bytes = std::size_t{2} << 30;
  /// For a program that deals out ranges itself. Calls with one name are one run whatever their
  /// networks, so a number that two of them store counts once. They do not wait for each other.
  std::string run{};
};

/// An evaluator, with what chunks say of it.
template <class G>
struct SelfplayNetwork {
  AnyEvaluator<G> evaluator;
  std::string name = "";
  std::string device = "";
  std::uint64_t generation = 0;
};

/// How a game begins. Its moves are stored, but not learnt from.
template <class G>
struct Opening {
  std::string start{};  ///< For the encoder's `start`.
  std::vector<typename G::Move> moves{};
};

/// The part of self-play's settings that depends on the game. The functions may be left empty.
template <class G, class Rule = Puct>
struct SelfplayStyle {
  /// Its seed, noise and kept moves are overruled. Of `gumbel`, only the constants count.
  SearchOptions search{};
  Rule rule{};
  ValuesOf<G> values{};
  /// For the game of this number. Called from several threads, like the next.
  std::function<Opening<G>(std::uint64_t number, Random&)> opening{};
  /// Called before each search, with what the last one expects for the player to move. That
  /// is the value of the last decision, whatever rewards and outcomes have followed it.
  std::function<void(Search<G, Rule>&, const ValueOf<G>& expected)> before_search{};
  /// Asked about once a second, on the caller's thread. Games go on with the network it returns.
  std::function<std::optional<SelfplayNetwork<G>>()> newer_network{};
};

namespace detail {

inline void check_options(const SelfplayOptions& options) {
  const auto share = [](const char* name, double given) {
    require(given >= 0 && given <= 1, name, "from 0 to 1", given);
  };
  const auto positive = [](const char* name, double given) {
    require(given >= 1, name, "at least 1", given);
  };
  share("full_share", options.full_share);
  share("noise", options.noise);
  share("playthrough", options.playthrough);
  require_size("noise_alpha", options.noise_alpha);
  require_size("temperature", options.temperature);
  require_size("final_temperature", options.final_temperature);
  require(options.resign_threshold <= 0, "resign_threshold", "at most 0", options.resign_threshold);
  positive("visits", options.visits);
  positive("resign_moves", options.resign_moves);
  positive("max_moves", options.max_moves);
  positive("threads", options.threads);
  positive("parallel", options.parallel);
  positive("chunk_games", options.chunk_games);
  positive("memory_bytes", options.memory_bytes);
}

}  // namespace detail
}  // namespace hornbeam
