#pragma once

#include <algorithm>
#include <cstdint>

#include "hornbeam/search/tree/atomic.hpp"

namespace hornbeam::detail {

/// Lets playouts start only while they fit under the limit on visits, so that the limit is exact at
/// any thread count and no count wraps. Relaxed: the count guards no data.
class alignas(64) VisitBudget {
 public:
  /// The first `assured` may pass `bound`, but none passes `limit`.
  std::uint32_t take(std::uint32_t wanted, std::uint64_t limit, std::uint64_t bound,
                     std::uint32_t assured) {
    std::uint64_t issued = issued_.load(relaxed);
    while (issued < limit && (issued < bound || assured > 0)) {
      const std::uint64_t end = std::min(limit, std::max(bound, issued + assured));
      const std::uint64_t granted = std::min<std::uint64_t>(wanted, end - issued);
      if (issued_.compare_exchange(issued, issued + granted, relaxed)) {
        return static_cast<std::uint32_t>(granted);
      }
    }
    return 0;
  }

  void give_back(std::uint32_t count) {
    if (count > 0) issued_.subtract(count, relaxed);
  }
  void restart(std::uint64_t visits) { issued_.store(visits, relaxed); }

 private:
  Atomic<std::uint64_t> issued_{};
};

}  // namespace hornbeam::detail
