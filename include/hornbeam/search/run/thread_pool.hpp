#pragma once

#include <cstddef>
#include <exception>
#include <functional>
#include <mutex>
#include <utility>
#include <vector>

#include "hornbeam/core/threads.hpp"

namespace hornbeam::detail {

/// Threads that work through numbered tasks together with their caller.
class ThreadPool {
 public:
  using Task = std::function<void(std::size_t worker, std::size_t task)>;

  explicit ThreadPool(std::size_t workers) {
    for (std::size_t worker = 1; worker < workers; ++worker) {
      threads_.emplace_back([this, worker](const StopToken& stop) {
        std::unique_lock lock(mutex_);
        while (changed_.wait(lock, stop, [this] { return next_ < count_; })) work(worker, lock);
      });
    }
  }

  /// Returns when all have ended, and throws what one of them threw.
  void run(std::size_t count, Task task) {
    std::unique_lock lock(mutex_);
    task_ = std::move(task);
    next_ = finished_ = 0;
    count_ = count;
    changed_.notify_all();
    while (next_ < count_) work(0, lock);
    changed_.wait(lock, {}, [this] { return finished_ == count_; });
    if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
  }

 private:
  void work(std::size_t worker, std::unique_lock<std::mutex>& lock) {
    const std::size_t task = next_++;
    std::exception_ptr error;
    lock.unlock();
    try {
      task_(worker, task);
    } catch (...) {
      error = std::current_exception();
    }
    lock.lock();
    if (error) error_ = std::move(error);
    if (++finished_ == count_) changed_.notify_all();
  }

  std::mutex mutex_;  ///< Guards all below.
  StoppableCondition changed_;
  Task task_;
  std::size_t count_ = 0;
  std::size_t next_ = 0;
  std::size_t finished_ = 0;
  std::exception_ptr error_;
  std::vector<JoiningThread> threads_;
};

}  // namespace hornbeam::detail
