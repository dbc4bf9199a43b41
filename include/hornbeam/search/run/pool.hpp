#pragma once

#include <initializer_list>
#include <utility>

#include "hornbeam/search/tree/atomic.hpp"

namespace hornbeam::detail {

/// The base of whatever lives in a `Pool`. Aligned so that no two share a cache line.
class alignas(64) Pooled {
 public:
  /// Release, paired with the acquires below: the next holder sees all that this one did.
  void return_to_pool() { idle_.store(true, release); }
  [[nodiscard]] bool idle() const { return idle_.load(acquire); }

 private:
  template <class>
  friend class Pool;

  bool try_lease() {
    bool expected = true;
    return idle_.load(relaxed) && idle_.compare_exchange(expected, false, acquire);
  }

  Atomic<bool> idle_{};
  Atomic<Pooled*> next_{};
};

/// A lock-free list of reusable objects that grows to the most that were ever in use at once. It
/// gives threads their scratch space without thread-local storage or registration.
template <class T>
class Pool {
 public:
  Pool() = default;
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool() {
    for_each([](T& item) { delete &item; });
  }

  /// An idle object, or else a new one. `preferred` is tried first, if it is one of this pool's:
  /// what a thread had last time is still in its core's cache.
  template <class... Arguments>
  T& lease(const void* preferred, Arguments&&... arguments) {
    for (const bool any : {false, true}) {
      for (Pooled* item = first_.load(acquire); item != nullptr; item = item->next_.load(acquire)) {
        if ((any || static_cast<T*>(item) == preferred) && item->try_lease())
          return static_cast<T&>(*item);
      }
    }
    T* made = new T(std::forward<Arguments>(arguments)...);
    Pooled* first = first_.load(relaxed);
    do {
      made->next_.store(first, relaxed);
      // Release, paired with the acquires of the walks: they see a whole object.
    } while (!first_.compare_exchange(first, made, acq_rel));
    return *made;
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (Pooled* item = first_.load(acquire); item != nullptr;) {
      visit(static_cast<T&>(*std::exchange(item, item->next_.load(acquire))));
    }
  }

 private:
  Atomic<Pooled*> first_{};
};

}  // namespace hornbeam::detail
