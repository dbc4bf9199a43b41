#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "hornbeam/search/tree/atomic.hpp"

namespace hornbeam {

/// The most visits that a root can have. A search stops there, whatever its limit.
inline constexpr std::uint64_t max_visits = std::numeric_limits<std::uint32_t>::max();

/// The work that a search did. Each playout ends in an evaluation, a cache hit, a finished game or
/// a transposition.
struct Counters {
  std::uint64_t evaluations = 0;
  std::uint64_t cache_hits = 0;
  std::uint64_t finished_games = 0;  ///< Proven results and repetitions included.
  std::uint64_t collisions = 0;      ///< Descents that met a leaf already in a batch.
  std::uint64_t batches = 0;         ///< Gathers that led to at least one evaluation.
  std::uint64_t depth_sum = 0;
  std::uint64_t max_depth = 0;
  std::uint64_t transpositions = 0;  ///< Playouts answered by what another path had found.

  [[nodiscard]] std::uint64_t playouts() const {
    return evaluations + cache_hits + finished_games + transpositions;
  }
  [[nodiscard]] double mean_batch() const { return ratio(evaluations, batches); }
  [[nodiscard]] double mean_depth() const { return ratio(depth_sum, playouts()); }

  /// Adds another search's work. `max_depth` becomes the greater of the two.
  Counters& operator+=(const Counters& other) {
    evaluations += other.evaluations;
    cache_hits += other.cache_hits;
    finished_games += other.finished_games;
    collisions += other.collisions;
    batches += other.batches;
    depth_sum += other.depth_sum;
    max_depth = std::max(max_depth, other.max_depth);
    transpositions += other.transpositions;
    return *this;
  }

 private:
  static double ratio(std::uint64_t sum, std::uint64_t count) {
    return count == 0 ? 0 : static_cast<double>(sum) / static_cast<double>(count);
  }
};

namespace detail {

/// Counters that one thread writes and any may read. Relaxed: they guard nothing.
class SharedCounters {
 public:
  [[nodiscard]] Counters load() const {
    Words words;
    for (std::size_t i = 0; i < words.size(); ++i) words[i] = words_[i].load(relaxed);
    return std::bit_cast<Counters>(words);
  }

  void add(const Counters& more) { store(load() += more); }

  void store(const Counters& counters) {
    const auto words = std::bit_cast<Words>(counters);
    for (std::size_t i = 0; i < words.size(); ++i) words_[i].store(words[i], relaxed);
  }

 private:
  using Words = std::array<std::uint64_t, sizeof(Counters) / sizeof(std::uint64_t)>;

  std::array<Atomic<std::uint64_t>, Words{}.size()> words_{};
};

}  // namespace detail
}  // namespace hornbeam
