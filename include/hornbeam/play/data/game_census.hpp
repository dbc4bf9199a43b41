#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <tuple>
#include <unordered_set>
#include <vector>

#include "hornbeam/play/data/chunk_index.hpp"
#include "hornbeam/play/data/game_identity.hpp"

namespace hornbeam::detail {

/// Which games a set of chunks holds, and how many. It keeps ranges of numbers and nothing for each
/// game, so it must open those chunks that share a number, to see whether they share the game.
class GameCensus {
 public:
  /// The games of the chunk with this name; none if it cannot be read.
  using ReadGames = std::function<std::vector<GameRecord>(const std::string&)>;

  GameCensus() = default;

  GameCensus(const ChunkIndex& index, std::uint64_t newest_generation, const ReadGames& read) {
    std::vector<const ChunkIndex::value_type*> chunks;
    for (const auto& entry : index) {
      if (entry.second.origin.generation > newest_generation) continue;
      chunks.push_back(&entry);
      add(entry.second);
    }
    // Of two games with one id, the window takes the newer.
    std::sort(chunks.begin(), chunks.end(), [](const auto* a, const auto* b) {
      return std::tie(a->second.origin.generation, a->first) >
             std::tie(b->second.origin.generation, b->first);
    });
    count_ = {};
    std::unordered_set<std::uint64_t> seen;
    for (const auto* entry : chunks) {
      const auto& [name, chunk] = *entry;
      count_.add(has_repeated_number(chunk) ? count_unseen(chunk.origin, read(name), seen)
                                            : chunk.count);
    }
  }

  /// Returns false if one of its numbers was here already. The count is then too high, and the
  /// census must be taken again.
  bool add(const ChunkSummary& chunk) {
    const std::uint64_t series = series_of(chunk.origin);
    NumberSet& of_series = by_series_[series];
    NumberSet& of_seed = by_seed_[chunk.origin.seed];
    bool all_new = true;
    chunk.numbers.for_each([&](std::uint64_t number) {
      if (of_series.contains(number)) {
        repeated_[series].insert(number);
        all_new = false;
      }
      of_series.insert(number);
      of_seed.insert(number);
    });
    count_.add(chunk.count);
    return all_new;
  }

  [[nodiscard]] const GameCount& count() const { return count_; }
  /// Of all runs with this seed.
  [[nodiscard]] const NumberSet& numbers(std::uint64_t seed) const { return find(by_seed_, seed); }
  /// Of its run and seed alone.
  [[nodiscard]] const NumberSet& numbers(const Origin& origin) const {
    return find(by_series_, series_of(origin));
  }

 private:
  using Sets = std::map<std::uint64_t, NumberSet>;

  static const NumberSet& find(const Sets& sets, std::uint64_t key) {
    static const NumberSet none;
    const auto found = sets.find(key);
    return found == sets.end() ? none : found->second;
  }

  static GameCount count_unseen(const Origin& origin, const std::vector<GameRecord>& games,
                                std::unordered_set<std::uint64_t>& seen) {
    GameCount count;
    for (const GameRecord& game : games) {
      if (seen.insert(game_id(origin, game)).second) count.add({1, positions_of(game)});
    }
    return count;
  }

  [[nodiscard]] bool has_repeated_number(const ChunkSummary& chunk) const {
    const NumberSet& repeated = find(repeated_, series_of(chunk.origin));
    bool found = false;
    chunk.numbers.for_each([&](std::uint64_t number) { found |= repeated.contains(number); });
    return found;
  }

  Sets by_seed_;
  Sets by_series_;
  Sets repeated_;  ///< By series: the numbers that are in several chunks.
  GameCount count_;
};

}  // namespace hornbeam::detail
