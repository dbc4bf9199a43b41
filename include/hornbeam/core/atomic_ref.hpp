#pragma once

#include <atomic>

namespace hornbeam::detail {

#ifdef _LIBCPP_VERSION

/// libc++ has no `std::atomic_ref` before version 19, which leaves out Xcode 15 and Android's NDK
/// 27. This serves all its versions, so that a test with any of them covers it.
template <class T>
class AtomicRef {
 public:
  static constexpr bool is_always_lock_free = std::atomic<T>::is_always_lock_free;

  explicit AtomicRef(T& value) : value_(&value) {}

  [[nodiscard]] T load(std::memory_order order) const {
    T found;
    __atomic_load(value_, &found, static_cast<int>(order));
    return found;
  }
  void store(T value, std::memory_order order) {
    __atomic_store(value_, &value, static_cast<int>(order));
  }
  T exchange(T value, std::memory_order order) {
    T found;
    __atomic_exchange(value_, &value, &found, static_cast<int>(order));
    return found;
  }
  T fetch_add(T amount, std::memory_order order) {
    return __atomic_fetch_add(value_, amount, static_cast<int>(order));
  }
  T fetch_sub(T amount, std::memory_order order) {
    return __atomic_fetch_sub(value_, amount, static_cast<int>(order));
  }
  T fetch_or(T bits, std::memory_order order) {
    return __atomic_fetch_or(value_, bits, static_cast<int>(order));
  }
  bool compare_exchange_strong(T& expected, T desired, std::memory_order order) {
    // A failure writes nothing, so it cannot release.
    const std::memory_order on_failure =
        order == std::memory_order_acq_rel   ? std::memory_order_acquire
        : order == std::memory_order_release ? std::memory_order_relaxed
                                             : order;
    return __atomic_compare_exchange(value_, &expected, &desired, false, static_cast<int>(order),
                                     static_cast<int>(on_failure));
  }

 private:
  T* value_;
};

#else

template <class T>
using AtomicRef = std::atomic_ref<T>;

#endif

}  // namespace hornbeam::detail
