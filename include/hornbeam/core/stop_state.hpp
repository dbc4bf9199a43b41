#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

/// `<stop_token>` for a standard library that lacks it.
namespace hornbeam::detail {

struct StopState {
  /// Sequentially consistent: whoever sees the request also sees what was written before it.
  std::atomic<bool> requested = false;
  /// Held while a callback runs, so that destroying it waits. It may itself make or destroy others.
  std::recursive_mutex mutex;
  std::vector<const std::function<void()>*> callbacks;
};

class OwnStopToken {
 public:
  OwnStopToken() = default;

  [[nodiscard]] bool stop_requested() const noexcept { return state_ && state_->requested; }

 private:
  friend class OwnStopSource;
  friend class OwnStopCallback;
  explicit OwnStopToken(std::shared_ptr<StopState> state) : state_(std::move(state)) {}

  std::shared_ptr<StopState> state_;
};

/// Copies share one request.
class OwnStopSource {
 public:
  [[nodiscard]] OwnStopToken get_token() const noexcept { return token_; }
  [[nodiscard]] bool stop_requested() const noexcept { return token_.stop_requested(); }

  /// Runs the callbacks, and returns whether this was the first request.
  bool request_stop() noexcept {
    const std::shared_ptr<StopState> state = token_.state_;  // A callback may destroy the source.
    if (!state) return false;
    const std::scoped_lock lock(state->mutex);
    if (state->requested.exchange(true)) return false;
    while (!state->callbacks.empty()) {
      const std::function<void()>& callback = *state->callbacks.back();
      state->callbacks.pop_back();
      callback();
    }
    return true;
  }

 private:
  OwnStopToken token_{std::make_shared<StopState>()};
};

/// While it lives, calls a function once a stop is requested; at once, if it has been.
class OwnStopCallback {
 public:
  OwnStopCallback(OwnStopToken token, std::function<void()> callback)
      : state_(std::move(token.state_)), callback_(std::move(callback)) {
    if (!state_) return;
    std::unique_lock lock(state_->mutex);
    if (state_->requested) {
      lock.unlock();
      callback_();
    } else {
      state_->callbacks.push_back(&callback_);
    }
  }

  OwnStopCallback(const OwnStopCallback&) = delete;
  OwnStopCallback& operator=(const OwnStopCallback&) = delete;

  ~OwnStopCallback() {
    if (!state_) return;
    const std::scoped_lock lock(state_->mutex);
    std::erase(state_->callbacks, &callback_);
  }

 private:
  std::shared_ptr<StopState> state_;
  std::function<void()> callback_;
};

}  // namespace hornbeam::detail
