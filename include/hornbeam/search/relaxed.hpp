#pragma once

#include "hornbeam/search/tree/atomic.hpp"

namespace hornbeam {

/// A number that many threads may read and change at once, for a rule's own data in the tree.
/// Unlike `std::atomic` it can be copied and saved. It orders nothing else, so two of them may be
/// seen a moment apart, as a move's visits and value are.
template <class T>
class Relaxed {
 public:
  Relaxed(T value = {}) { *this = value; }

  operator T() const { return value_.load(detail::relaxed); }

  Relaxed& operator=(T value) {
    value_.store(value, detail::relaxed);
    return *this;
  }

  Relaxed& operator+=(T amount) {
    update([amount](T old) { return static_cast<T>(old + amount); });
    return *this;
  }

  /// Replaces the number by `change(number)` in one step. `change` may be called more than once.
  template <class Change>
  void update(Change change) {
    for (T seen = *this; !value_.compare_exchange(seen, change(seen), detail::relaxed);) {
    }
  }

 private:
  detail::Atomic<T> value_;
};

}  // namespace hornbeam
