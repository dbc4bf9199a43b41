#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>

#include "hornbeam/core/atomic_ref.hpp"
#include "hornbeam/core/compiler.hpp"
#include "hornbeam/core/error.hpp"
#include "hornbeam/core/random.hpp"

namespace hornbeam::detail {

/// A lock-free map from 64-bit keys to byte strings of any length, in fixed memory. Entries are
/// appended to a ring, so the oldest go first and none is padded to the size of the largest.
///
/// Every access is relaxed. An entry may be overwritten while it is read, and it is its checksum,
/// which covers the key and the lengths, that tells: a torn entry is a miss.
class ByteCache {
 public:
  explicit ByteCache(std::size_t bytes)
      : ring_size_(std::min<std::uint64_t>(bytes / sizeof(Word) / 16 * 15, offset_mask)),
        slot_count_(std::max<std::size_t>(ring_size_ / 15 / ways, 1) * ways),
        // calloc, because the system then supplies the pages only as they are first written.
        words_(static_cast<Word*>(std::calloc(slot_count_ + ring_size_, sizeof(Word)))) {
    if (!words_) throw Error("no memory for a cache of " + std::to_string(bytes >> 20) + " MB");
  }

  /// Fills the parts, which must have the lengths that were stored. A miss may leave them garbled.
  bool find(std::uint64_t key, std::initializer_list<std::span<std::byte>> parts) const {
    const std::size_t length = words_for(parts);
    for (std::size_t slot = bucket(key), end = slot + ways; slot < end; ++slot) {
      const Word entry = load(slot);
      const Word offset = entry & offset_mask;
      if ((entry & ~offset_mask) == tag(key) && offset + length <= ring_size_) {
        return read(key, slot_count_ + offset, parts);
      }
    }
    return false;
  }

  /// Starts to load what an `insert` or `find` of that key will look at first.
  void prefetch([[maybe_unused]] std::uint64_t key) const {
    HORNBEAM_PREFETCH(&words_[bucket(key)]);
    HORNBEAM_PREFETCH(&words_[bucket(key) + ways - 1]);
  }

  void insert(std::uint64_t key, std::initializer_list<std::span<std::byte>> parts) {
    const std::size_t length = words_for(parts);
    if (length > ring_size_) return;
    Word offset = head_.fetch_add(length, std::memory_order_relaxed) % ring_size_;
    if (offset + length > ring_size_) {  // Entries do not wrap; the rest of this lap stays unused.
      offset = head_.fetch_add(length, std::memory_order_relaxed) % ring_size_;
      if (offset + length > ring_size_) return;
    }
    write(key, slot_count_ + offset, parts);
    store(victim(key, offset), tag(key) | offset);
  }

 private:
  using Word = std::uint64_t;

  struct Free {
    void operator()(Word* words) const { std::free(words); }
  };

  static constexpr std::size_t ways = 4;
  static constexpr Word offset_mask = (Word{1} << 40) - 1;

  /// Never 0, which is an empty slot.
  static Word tag(std::uint64_t key) { return (key | Word{1} << 63) & ~offset_mask; }

  static std::size_t words_for(std::initializer_list<std::span<std::byte>> parts) {
    std::size_t words = 1;  // The checksum.
    for (const auto part : parts) words += (part.size() + sizeof(Word) - 1) / sizeof(Word);
    return words;
  }

  /// The whole words come apart from the rest, so that their copies have a constant size.
  template <class Visit>
  static void for_each_word(std::span<std::byte> part, Visit visit) {
    for (; part.size() >= sizeof(Word); part = part.subspan(sizeof(Word))) {
      visit(part.data(), sizeof(Word));
    }
    if (!part.empty()) visit(part.data(), part.size());
  }

  static Word fold(Word checksum, Word word) {
    checksum = (checksum ^ word) * 0x9E3779B97F4A7C15;
    return checksum ^ checksum >> 29;
  }

  [[nodiscard]] std::size_t bucket(std::uint64_t key) const {
    return mix(key) % (slot_count_ / ways) * ways;
  }

  [[nodiscard]] Word load(std::size_t at) const {
    return AtomicRef<Word>(words_[at]).load(std::memory_order_relaxed);
  }
  void store(std::size_t at, Word word) {
    AtomicRef<Word>(words_[at]).store(word, std::memory_order_relaxed);
  }

  /// The key's own slot, or an empty one, or the one whose entry lies furthest behind `offset`.
  [[nodiscard]] std::size_t victim(std::uint64_t key, Word offset) const {
    std::size_t oldest = bucket(key);
    Word greatest_age = 0;
    for (std::size_t slot = oldest, end = slot + ways; slot < end; ++slot) {
      const Word entry = load(slot);
      if (entry == 0 || (entry & ~offset_mask) == tag(key)) return slot;
      const Word age = (offset + ring_size_ - (entry & offset_mask)) % ring_size_;
      if (age > greatest_age) {
        greatest_age = age;
        oldest = slot;
      }
    }
    return oldest;
  }

  bool read(Word checksum, std::size_t at,
            std::initializer_list<std::span<std::byte>> parts) const {
    for (const auto part : parts) {
      checksum = combine(checksum, part.size());
      for_each_word(part, [&](std::byte* bytes, std::size_t size) {
        const Word word = load(at++);
        std::memcpy(bytes, &word, size);
        checksum = fold(checksum, word);
      });
    }
    return load(at) == checksum;
  }

  void write(Word checksum, std::size_t at, std::initializer_list<std::span<std::byte>> parts) {
    for (const auto part : parts) {
      checksum = combine(checksum, part.size());
      for_each_word(part, [&](const std::byte* bytes, std::size_t size) {
        Word word = 0;
        std::memcpy(&word, bytes, size);
        store(at++, word);
        checksum = fold(checksum, word);
      });
    }
    store(at, checksum);
  }

  std::size_t ring_size_;
  std::size_t slot_count_;
  std::unique_ptr<Word[], Free> words_;  ///< The slots, then the ring.
  alignas(64) std::atomic<Word> head_{0};
};

}  // namespace hornbeam::detail
