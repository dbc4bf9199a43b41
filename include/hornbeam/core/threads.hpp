#pragma once

#include <algorithm>
#include <chrono>
#include <concepts>
#include <condition_variable>
#include <limits>
#include <mutex>
#include <thread>
#include <utility>

#include "hornbeam/core/seconds.hpp"
#include "hornbeam/core/stop.hpp"

/// Threads and waits that a `StopToken` ends, whether or not it is the standard's.
namespace hornbeam {

/// Like `std::jthread`: its destructor requests a stop and joins. The work may take a `StopToken`.
class JoiningThread {
 public:
  JoiningThread() = default;

  template <std::invocable<StopToken> Work>
  explicit JoiningThread(Work work) {
    thread_ = std::thread(std::move(work), stop_.get_token());
  }

  template <std::invocable Work>
  explicit JoiningThread(Work work) : thread_(std::move(work)) {}

  JoiningThread(JoiningThread&&) = default;
  JoiningThread& operator=(JoiningThread&&) = delete;

  ~JoiningThread() {
    if (!thread_.joinable()) return;
    stop_.request_stop();
    thread_.join();
  }

 private:
  StopSource stop_;
  std::thread thread_;
};

namespace detail {

/// Like `std::condition_variable_any`.
class StoppableCondition {
 public:
  void notify_all() {
    const std::scoped_lock lock(mutex_);
    changed_.notify_all();
  }

  /// Returns `done()` once that is true or a stop is requested. `lock` guards what `done` reads.
  template <class Done>
  bool wait(std::unique_lock<std::mutex>& lock, const StopToken& stop, const Done& done) {
    const StopCallback wake(stop, [this] { notify_all(); });
    while (!done()) {
      if (!wait_once(lock, stop)) return false;
    }
    return true;
  }

 private:
  bool wait_once(std::unique_lock<std::mutex>& lock, const StopToken& stop) {
    std::unique_lock own(mutex_);  // Before the other is released, so that no notice is missed.
    if (stop.stop_requested()) return false;
    lock.unlock();
    changed_.wait(own);
    own.unlock();  // A notifier may hold the other and wait for this one.
    lock.lock();
    return true;
  }

  std::mutex mutex_;
  std::condition_variable changed_;
};

}  // namespace detail

/// Sleeps until a stop is requested, or for at most `time`.
inline void wait_for_stop(const StopToken& stop,
                          Seconds time = Seconds(std::numeric_limits<double>::infinity())) {
  std::mutex mutex;
  std::condition_variable woken;
  const StopCallback wake(stop, [&] {
    const std::scoped_lock lock(mutex);
    woken.notify_all();
  });
  std::unique_lock lock(mutex);
  constexpr Seconds turn = std::chrono::hours(24);  // An endless time would overflow the clock.
  for (; time > Seconds(0); time -= turn) {
    if (woken.wait_for(lock, std::min(time, turn), [&] { return stop.stop_requested(); })) return;
  }
}

}  // namespace hornbeam
