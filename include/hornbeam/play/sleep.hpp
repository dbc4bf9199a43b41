#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>

#include "hornbeam/core/seconds.hpp"

namespace hornbeam::detail {

inline void sleep_unless_stopped(Seconds time, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, time, [] { return false; });
}

}  // namespace hornbeam::detail
