#pragma once

#include <cstddef>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace hornbeam::detail {

/// Runs `work` on so many threads, the caller's included. After an exception it calls `stop`, and
/// throws the first one once all have ended.
inline void run_on_threads(std::size_t count, const std::function<void()>& work,
                           const std::function<void()>& stop) {
  std::mutex mutex;  // Guards `failure`.
  std::exception_ptr failure;
  const auto guarded = [&](const std::function<void()>& part) {
    try {
      part();
    } catch (...) {
      const std::scoped_lock lock(mutex);
      if (!failure) failure = std::current_exception();
      stop();
    }
  };
  std::vector<std::thread> threads;
  guarded([&] {
    while (threads.size() + 1 < count) threads.emplace_back([&] { guarded(work); });
    work();
  });
  for (std::thread& thread : threads) thread.join();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace hornbeam::detail
