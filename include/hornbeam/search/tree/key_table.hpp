#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <new>
#include <span>

#include "hornbeam/search/tree/arena.hpp"
#include "hornbeam/search/tree/atomic.hpp"
#include "hornbeam/search/tree/prefetch.hpp"

namespace hornbeam::detail {

/// A lock-free map from keys to pieces of an arena, which counts each piece's holders. It is a trie
/// inside the arena, so it grows with the tree, within its budget, and is never rehashed. The
/// counts are here and not in the pieces, whose memory may be something else by the time a slow
/// thread gets to it.
class KeyTable {
 public:
  struct Held {
    Index slot = 0;  ///< For `release_slot`; 0 if nothing is held.
    Index piece = 0;
  };

  static constexpr std::size_t most_paths = 16;

  /// Starts empty in an arena that has just been cleared.
  void clear(Arena& arena) {
    arena_ = &arena;
    top_.store(0, relaxed);
  }

  /// Becomes one more holder of the key's piece, if there is any.
  [[nodiscard]] Held find(std::uint64_t key) const {
    std::uint64_t path = key;
    for (Index index = top_.load(acquire); index != 0; path >>= 2) {
      for (Index slot = index; slot < index + slots * slot_units; slot += slot_units) {
        if (const Index piece = try_hold(slot, key)) return {slot, piece};
      }
      index = arena_->at<Bucket>(index)->below[path & 3].load(acquire);
    }
    return {};
  }

  /// A `find` meets its cache misses one after another. This follows up to `most_paths` keys a
  /// level at a time, so that theirs overlap.
  void prefetch_paths(std::span<const std::uint64_t> keys) const {
    std::array<Index, most_paths> reached;
    // Acquire, here and below: paired with the release in append.
    reached.fill(top_.load(acquire));
    for (int shift = 0, going = 1; going > 0 && shift < 64; shift += 2) {
      going = 0;
      for (std::size_t i = 0; i < keys.size(); ++i) {
        if (reached[i] == 0) continue;
        reached[i] = arena_->at<Bucket>(reached[i])->below[keys[i] >> shift & 3].load(acquire);
        if (reached[i] == 0) continue;
        prefetch(arena_->at<Bucket>(reached[i]), sizeof(Bucket));
        ++going;
      }
    }
  }

  /// Makes the caller the piece's one holder, and writes its slot to `place` before anyone can find
  /// it. Fails if `allocate(units)` gives no memory.
  template <class Allocate>
  bool insert(std::uint64_t key, Index piece, Allocate allocate, Atomic<Index>& place) {
    Atomic<Index>* link = &top_;
    for (std::uint64_t path = key;; path >>= 2) {
      Index index = link->load(acquire);
      if (index == 0) index = append(*link, allocate(bucket_units));
      if (index == 0) return false;
      for (Index slot = index; slot < index + slots * slot_units; slot += slot_units) {
        if (try_fill(slot, key, piece, place)) return true;
      }
      link = &arena_->at<Bucket>(index)->below[path & 3];
    }
  }

  [[nodiscard]] Index piece(Index slot) const {
    return static_cast<Index>(at(slot).word.load(relaxed));  // The caller holds it.
  }

  /// Returns whether that was the last holder, who must then free the piece.
  bool release_slot(Index slot) {
    // Acquire and release, as for any count of owners: the last sees what the others did.
    const std::uint64_t word = at(slot).word.subtract(one_holder, acq_rel);
    if (holders(word) > 1) return false;
    at(slot).word.store(word & generation_mask, release);  // Paired with the acquire in try_fill.
    return true;
  }

 private:
  /// The word has the piece, its holders, and a generation that tells a slot's tenants apart.
  struct Slot {
    Atomic<std::uint64_t> word;
    Atomic<std::uint64_t> key;
  };

  static constexpr Index slots = 3;

  struct Bucket {
    std::array<Slot, slots> slot;
    std::array<Atomic<Index>, 4> below;
  };

  static constexpr Index slot_units = Arena::units_for(sizeof(Slot));
  static constexpr Index bucket_units = Arena::units_for(sizeof(Bucket));
  static constexpr std::uint64_t one_holder = std::uint64_t{1} << 32;
  static constexpr std::uint64_t most_holders = 0xFFFF;
  static constexpr std::uint64_t one_generation = std::uint64_t{1} << 48;
  static constexpr std::uint64_t generation_mask = ~(one_generation - 1);

  static std::uint64_t holders(std::uint64_t word) { return word >> 32 & most_holders; }
  [[nodiscard]] Slot& at(Index slot) const { return *arena_->at<Slot>(slot); }

  [[nodiscard]] Index try_hold(Index index, std::uint64_t key) const {
    Slot& slot = at(index);
    // Acquire, paired with the release in try_fill: the key and the piece are whole.
    std::uint64_t word = slot.word.load(acquire);
    while (holders(word) % most_holders != 0 && slot.key.load(relaxed) == key) {
      if (slot.word.compare_exchange(word, word + one_holder, acquire))
        return static_cast<Index>(word);
    }
    return 0;
  }

  bool try_fill(Index index, std::uint64_t key, Index piece, Atomic<Index>& place) const {
    Slot& slot = at(index);
    std::uint64_t word = slot.word.load(relaxed);
    const std::uint64_t taken = word + one_generation + piece;
    if ((word & ~generation_mask) != 0 || !slot.word.compare_exchange(word, taken, acquire))
      return false;
    slot.key.store(key, relaxed);
    place.store(index, relaxed);
    slot.word.store(taken + one_holder, release);
    return true;
  }

  Index append(Atomic<Index>& link, Index fresh) {
    if (fresh == 0) return 0;
    Bucket& bucket = *new (arena_->at<void>(fresh)) Bucket;
    for (Slot& slot : bucket.slot) slot.word.store(0, relaxed);
    for (Atomic<Index>& below : bucket.below) below.store(0, relaxed);
    Index winner = 0;
    // Release publishes the empty bucket; acquire, on failure, sees that of the winner.
    if (link.compare_exchange(winner, fresh, acq_rel)) return fresh;
    arena_->free(fresh, bucket_units);
    return winner;
  }

  Arena* arena_ = nullptr;
  Atomic<Index> top_{};
};

}  // namespace hornbeam::detail
