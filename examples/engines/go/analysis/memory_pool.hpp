#pragma once

#include <algorithm>
#include <cstddef>
#include <mutex>

namespace hornbeam::go_engine {

/// Divides `--memory` among the searches of the JSON engine. Memory that a tree has taken cannot be
/// called back, so a quarter is set aside for the slots' own shares, and the rest is lent.
class MemoryPool {
 public:
  MemoryPool(std::size_t bytes, std::size_t slots)
      : own_(bytes / 4 / slots), lendable_(bytes - own_ * slots) {}

  /// One search's memory. The pool must outlive it.
  class Share {
   public:
    explicit Share(MemoryPool& pool) : pool_(pool) {
      const std::lock_guard lock(pool_.mutex_);
      ++pool_.searches_;
    }
    Share(const Share&) = delete;
    Share& operator=(const Share&) = delete;
    ~Share() {
      const std::lock_guard lock(pool_.mutex_);
      --pool_.searches_;
      pool_.lent_ -= borrowed_;
    }

    [[nodiscard]] std::size_t bytes() const { return pool_.own_ + borrowed_; }

    /// Doubles it, as far as an even split among the searches of the moment allows. Returns whether
    /// it has grown.
    bool grow() {
      const std::lock_guard lock(pool_.mutex_);
      const std::size_t even = pool_.lendable_ / pool_.searches_;
      const std::size_t more =
          std::min({bytes(), pool_.lendable_ - pool_.lent_, even - std::min(even, borrowed_)});
      borrowed_ += more;
      pool_.lent_ += more;
      return more > 0;
    }

   private:
    MemoryPool& pool_;
    std::size_t borrowed_ = 0;
  };

 private:
  const std::size_t own_;
  const std::size_t lendable_;
  std::mutex mutex_;  ///< Guards the rest.
  std::size_t lent_ = 0;
  std::size_t searches_ = 0;
};

}  // namespace hornbeam::go_engine
