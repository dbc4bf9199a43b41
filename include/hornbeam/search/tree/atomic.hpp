#pragma once

#include <atomic>
#include <cstddef>

#include "hornbeam/core/atomic_ref.hpp"

// Runs before every access to shared memory. The test of lock-freedom defines it, to freeze a
// thread at each such step in turn.
#ifndef HORNBEAM_BEFORE_ATOMIC
#define HORNBEAM_BEFORE_ATOMIC()
#endif

namespace hornbeam::detail {

inline constexpr auto relaxed = std::memory_order_relaxed;
inline constexpr auto acquire = std::memory_order_acquire;
inline constexpr auto release = std::memory_order_release;
inline constexpr auto acq_rel = std::memory_order_acq_rel;

/// Like `std::atomic`, but constructing one writes nothing. A recycled block's first word may still
/// be read by a thread that is about to lose a compare-and-swap, and a plain write would race with
/// that read. Every call names its memory order.
template <class T>
class Atomic {
  static constexpr std::size_t size =
      sizeof(T);  // NOLINT(bugprone-sizeof-expression): T may be a pointer.
  static_assert(size <= 8 && AtomicRef<T>::is_always_lock_free);

 public:
  [[nodiscard]] T load(std::memory_order order) const { return ref().load(order); }
  void store(T value, std::memory_order order) { ref().store(value, order); }
  T add(T amount, std::memory_order order) { return ref().fetch_add(amount, order); }
  T subtract(T amount, std::memory_order order) { return ref().fetch_sub(amount, order); }
  T exchange(T value, std::memory_order order) { return ref().exchange(value, order); }
  T set_bits(T bits, std::memory_order order) { return ref().fetch_or(bits, order); }

  /// On failure `expected` becomes the present value.
  bool compare_exchange(T& expected, T desired, std::memory_order order) {
    return ref().compare_exchange_strong(expected, desired, order);
  }

 private:
  [[nodiscard]] AtomicRef<T> ref() const {
    HORNBEAM_BEFORE_ATOMIC();
    return AtomicRef<T>(value_);
  }

  alignas(size) mutable T value_;
};

}  // namespace hornbeam::detail
