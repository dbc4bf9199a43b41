#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "hornbeam/search/tree/arena.hpp"

namespace hornbeam::detail {

/// Joins an arena's neighbouring free pieces, or they would fragment until no large one is left.
/// It works in short steps, between which the search may go on.
class Coalescer {
 public:
  /// Returns whether it is done.
  bool step(Arena& arena) {
    if (!collected_) {
      collect(arena);
      return false;
    }
    if (!free_.empty()) release_last_chunk(arena);
    collected_ = !free_.empty();
    if (!collected_) free_.shrink_to_fit();
    return !collected_;
  }

 private:
  static constexpr std::size_t chunk_words = Arena::chunk_units / 64;

  void collect(Arena& arena) {
    free_.resize((arena.used_bytes() / Arena::unit_bytes + 63) / 64);
    int budget = 4096;
    collected_ = arena.drain([&](Index piece, Index units) {
      for (Index unit = piece; unit < piece + units; ++unit) {
        free_[unit / 64] |= std::uint64_t{1} << unit % 64;
      }
      return --budget > 0;
    });
  }

  /// The first unit from `unit` on that is free, or that is not.
  [[nodiscard]] std::size_t next(std::size_t unit, bool free) const {
    for (; unit < 64 * free_.size(); unit = (unit / 64 + 1) * 64) {
      const std::uint64_t word = (free ? free_[unit / 64] : ~free_[unit / 64]) >> unit % 64;
      if (word != 0) return unit + std::countr_zero(word);
    }
    return unit;
  }

  void release_last_chunk(Arena& arena) {
    const std::size_t first_word = (free_.size() - 1) / chunk_words * chunk_words;
    for (std::size_t start = next(64 * first_word, true); start < 64 * free_.size();) {
      const std::size_t end = next(start, false);
      arena.free(static_cast<Index>(start), static_cast<Index>(end - start));
      start = next(end, true);
    }
    free_.resize(first_word);
  }

  std::vector<std::uint64_t> free_;  ///< A bit for each unit that it has collected.
  bool collected_ = false;
};

}  // namespace hornbeam::detail
