#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>

#include "hornbeam/play/data/record.hpp"
#include "hornbeam/play/selfplay/options.hpp"

namespace hornbeam::detail {

/// How a run's memory is divided. A tree's share does not depend on the threads or the batch, or
/// the games would; those only get as many games at once as there is room for.
struct SelfplayBudget {
  std::size_t tree_bytes = 0;
  std::size_t finished_bytes = 0;  ///< A chunk is written when its games take so much.
  std::size_t fitting_games = 1;
  std::size_t threads = 1;
  std::size_t games_per_thread = 1;

  /// A batch gets no room for rows that a thread's games could never fill. `asked` may be 0.
  [[nodiscard]] std::size_t rows(std::size_t asked, std::size_t preferred) const {
    return (asked > 0 ? asked : preferred) > games_per_thread ? games_per_thread : asked;
  }
};

/// What a node's priors are reckoned at. Chess begins with 20 moves, and never has more than 218.
template <Encoder E>
std::size_t most_moves_expected(const E& encoder) try {
  MoveList<typename E::Game::Move> moves;
  start_of(encoder, "").legal_moves(moves);
  return std::min<std::size_t>(encoder.layout().actions,
                               std::max<std::size_t>(256, 2 * moves.size()));
} catch (const std::exception&) {  // A game need not have a usual start.
  return encoder.layout().actions;
}

inline SelfplayBudget divide_memory(const SelfplayOptions& options, const SearchOptions& search,
                                    std::size_t moves) {
  constexpr double kilobyte = 1024;
  const auto memory = static_cast<double>(options.memory_bytes);
  // Writing a chunk takes several copies of it, so its games get a quarter of their eighth.
  const double finished = std::min(memory / 32, 32 * kilobyte * kilobyte);
  const double for_games = memory - 4 * finished;
  // The search's own tables and buffers, the position, and the record so far.
  const double beside_tree = 128 * kilobyte + 128 * std::min<double>(options.max_moves, 1000);
  const double visit = 512.0 + 2.0 * moves + search.payload_bytes;
  const double wanted = 64 * kilobyte + visit * std::max(options.visits, options.fast_visits);
  const double tree = std::min({wanted, std::max(for_games - beside_tree, 64 * kilobyte),
                                static_cast<double>(search.memory_bytes)});
  const auto fitting = static_cast<std::size_t>(std::max(for_games / (tree + beside_tree), 1.0));
  const std::size_t games = std::min(fitting, options.parallel);
  const std::size_t threads = std::min<std::size_t>(options.threads, games);
  return {static_cast<std::size_t>(tree), static_cast<std::size_t>(finished), fitting, threads,
          games / threads};
}

}  // namespace hornbeam::detail
