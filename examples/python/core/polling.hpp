#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <functional>
#include <future>
#include <utility>
#include <vector>

namespace hornbeam::python {

/// Is called now and then, and throws to end the work. That is how Ctrl-C gets through, which only
/// the main thread can see.
using Poll = std::function<void()>;

/// Calls `work(part, poll)` for each part on a thread of its own. The polls throw once one part has
/// failed, or the caller's poll has; the first exception is thrown on.
inline void on_other_threads(std::size_t parts, const Poll& poll,
                             const std::function<void(std::size_t, const Poll&)>& work) {
  struct Stopped {};
  std::atomic<bool> failed = false;
  const auto guarded = [&](const std::function<void()>& task) {
    try {
      task();
    } catch (const Stopped&) {
      return;
    } catch (...) {
      failed = true;
      throw;
    }
  };
  const Poll poll_part = [&] {
    if (failed) throw Stopped{};
  };
  std::vector<std::future<void>> running;
  guarded([&] {
    for (std::size_t part = 0; part < parts; ++part)
      running.push_back(
          std::async(std::launch::async, guarded, [&, part] { work(part, poll_part); }));
    for (const std::future<void>& each : running) {
      while (each.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) poll();
    }
  });
  for (std::future<void>& each : running) each.get();
}

/// Calls a poll that may be dear only every few milliseconds.
inline Poll now_and_then(Poll poll) {
  using Clock = std::chrono::steady_clock;
  return [poll = std::move(poll), last = Clock::now()]() mutable {
    if (Clock::now() - last < std::chrono::milliseconds(20)) return;
    poll();
    last = Clock::now();
  };
}

}  // namespace hornbeam::python
