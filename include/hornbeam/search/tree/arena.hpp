#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "hornbeam/search/tree/atomic.hpp"
#include "hornbeam/search/tree/pages.hpp"

namespace hornbeam::detail {

/// A place in an arena, in units of 8 bytes. 0 means none.
using Index = std::uint32_t;

/// Lock-free memory for one tree: at most 32 GB, in chunks that never move.
class Arena {
 public:
  static constexpr std::size_t unit_bytes = 8;
  static constexpr Index first_index = 256;  ///< Smaller indices are free to stand for states.
  static constexpr int chunk_bits = 19;
  static constexpr Index chunk_units = Index{1} << chunk_bits;

  /// Memory that one thread hands out alone, so that most allocations touch nothing shared.
  struct Block {
    Index next = 0;
    Index end = 0;
    bool exact = false;  ///< Takes only what each piece needs, and so leaves no gaps.
  };

  /// A Treiber stack of pieces, linked through their first four bytes. The upper half of the word
  /// counts changes, so that a piece which left and came back does not fool a slow `pop`.
  using Stack = Atomic<std::uint64_t>;

  Arena() { clear(); }
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena() { unmap_from(0); }

  /// The size class that holds `bytes`: exact up to 512 bytes, and within 1/16 above.
  static constexpr Index units_for(std::size_t bytes) {
    const auto units = static_cast<Index>((bytes + unit_bytes - 1) / unit_bytes);
    const Index step = step_at(units);
    return (units + step - 1) / step * step;
  }

  template <class T>
  [[nodiscard]] T* at(Index index) const {
    // Relaxed: whoever passed on the index had seen its chunk, and passed it on with a release.
    std::byte* chunk = chunks_[index >> chunk_bits].load(relaxed);
    return reinterpret_cast<T*>(chunk + (index & (chunk_units - 1)) * unit_bytes);
  }

  /// Gives back the chunks that are neither in use nor within the budget. Not while others
  /// allocate.
  void set_budget(std::size_t bytes) {
    const std::uint64_t before =
        std::exchange(budget_, std::min<std::uint64_t>(bytes / unit_bytes, max_units));
    if (budget_ < before)
      unmap_from((std::max(budget_, top_.load(relaxed)) + chunk_units - 1) / chunk_units);
  }
  /// For one of many small trees, whose budget will stay within `bytes`: its first chunk takes no
  /// more address space than that, and some room for a root. Only before the first allocation.
  void expect_at_most(std::size_t bytes) {
    first_chunk_units_ = std::min<std::uint64_t>(bytes / unit_bytes + block_units, chunk_units);
  }
  [[nodiscard]] std::size_t used_bytes() const { return top_.load(relaxed) * unit_bytes; }

  /// Forgets every piece, in constant time, and keeps the chunks. Blocks must be dropped too.
  void clear() {
    top_.store(first_index, relaxed);
    for (Stack& stack : free_) stack.store(0, relaxed);
  }

  /// A freed piece of just this size class, or 0.
  Index reuse(Index units) { return pop(free_[class_of(units)]); }

  /// Calls `take(piece, units)` for freed pieces, which are then no longer free, while it agrees.
  /// Returns whether none is left.
  template <class Take>
  bool drain(Take take) {
    for (Index size = 1; size <= chunk_units; size += step_at(size + 1)) {
      while (const Index piece = reuse(size)) {
        if (!take(piece, size)) return false;
      }
    }
    return true;
  }

  /// A piece that was never used, or 0 at the budget.
  Index carve(Index units, Block& block, bool past_budget = false) {
    if (block.end - block.next < units && !refill(block, units, past_budget)) return 0;
    block.next += units;
    return block.next - units;
  }

  /// The front of the smallest freed piece that is large enough, or 0.
  Index split(Index units) {
    for (Index size = units; size <= chunk_units; size += step_at(size + 1)) {
      if (const Index piece = reuse(size)) {
        free(piece + units, size - units);
        return piece;
      }
    }
    return 0;
  }

  void free(Index index, Index units) {
    while (units > 0) {
      const Index size = units - units % step_at(units);
      push(free_[class_of(size)], index);
      index += size;
      units -= size;
    }
  }

  void push(Stack& stack, Index index) const {
    std::uint64_t head = stack.load(relaxed);
    do {
      at<Atomic<Index>>(index)->store(static_cast<Index>(head), relaxed);
      // Release, paired with the acquire in pop: the next owner sees all that the last one did.
    } while (!stack.compare_exchange(head, retagged(head, index), release));
  }

  Index pop(Stack& stack) const {
    std::uint64_t head = stack.load(acquire);
    while (const auto index = static_cast<Index>(head)) {
      const Index below = at<Atomic<Index>>(index)->load(relaxed);
      if (stack.compare_exchange(head, retagged(head, below), acquire)) return index;
    }
    return 0;
  }

 private:
  static constexpr std::size_t chunk_bytes = chunk_units * unit_bytes;
  static constexpr std::size_t max_chunks = (std::size_t{1} << (32 - chunk_bits)) - 1;
  static constexpr std::uint64_t max_units = std::uint64_t{max_chunks} * chunk_units;
  static constexpr std::uint64_t block_units = 4096;
  static constexpr Index exact_units = 64;
  static constexpr Index steps_per_doubling = 16;
  static constexpr std::size_t class_count =
      exact_units + 1 + (chunk_bits - 6) * steps_per_doubling;

  static constexpr Index step_at(Index units) {
    return units <= exact_units ? 1 : std::bit_floor(units - 1) / steps_per_doubling;
  }

  static constexpr std::size_t class_of(Index units) {
    if (units <= exact_units) return units;
    const int doublings = std::bit_width(units - 1) - std::bit_width(exact_units);
    return exact_units + (doublings - 1) * steps_per_doubling + units / step_at(units);
  }

  static std::uint64_t retagged(std::uint64_t head, Index index) {
    return ((head >> 32) + 1) << 32 | index;
  }

  bool refill(Block& block, Index units, bool past_budget) {
    // Small budgets get small blocks, or a few threads would hold all of the memory.
    const std::uint64_t size =
        past_budget || block.exact
            ? units
            : std::max<std::uint64_t>(units, std::min(block_units, budget_ / 128));
    std::uint64_t top = top_.load(relaxed);
    std::uint64_t start = 0;
    do {
      const std::uint64_t chunk_end = (top / chunk_units + 1) * chunk_units;
      start = top + size <= (top < chunk_units ? first_chunk_units_ : chunk_end) ? top : chunk_end;
      if (start + size > (past_budget ? max_units : budget_)) return false;
      // Relaxed: the word only divides the addresses; nothing is published through it.
    } while (!top_.compare_exchange(top, start + size, relaxed));
    map_chunk(start >> chunk_bits);
    free(block.next, block.end - block.next);
    block = {static_cast<Index>(start), static_cast<Index>(start + size), block.exact};
    return true;
  }

  /// A huge page is resident as a whole, which would swell the many small trees of self-play.
  static Pages pages_of(std::size_t chunk) { return {.huge = chunk * chunk_bytes >= 32 << 20}; }

  /// Threads that need the same new chunk each make one, and the losers give theirs back.
  void map_chunk(std::size_t number) {
    std::byte* present = chunks_[number].load(acquire);
    if (present != nullptr) return;
    const std::size_t bytes = number == 0 ? first_chunk_units_ * unit_bytes : chunk_bytes;
    std::byte* memory = pages_of(number).allocate(bytes);
    // Release, paired with the acquire above and on failure: the allocation precedes every use.
    if (!chunks_[number].compare_exchange(present, memory, acq_rel)) pages_of(number).free(memory);
  }

  void unmap_from(std::size_t first) {
    for (std::size_t number = first; number < max_chunks; ++number) {
      std::byte* memory = chunks_[number].load(relaxed);
      if (memory == nullptr) continue;
      pages_of(number).free(memory);
      chunks_[number].store(nullptr, relaxed);
    }
  }

  std::array<Atomic<std::byte*>, max_chunks> chunks_{};
  std::uint64_t budget_ = max_units;
  std::uint64_t first_chunk_units_ = chunk_units;
  alignas(64) Atomic<std::uint64_t> top_{};
  alignas(64) std::array<Stack, class_count> free_{};
};

}  // namespace hornbeam::detail
