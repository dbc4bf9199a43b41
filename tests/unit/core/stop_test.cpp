#include <atomic>
#include <chrono>
#include <mutex>
#include <optional>
#include <thread>
#include <tuple>
#include <type_traits>

#include "hornbeam/core/stop_state.hpp"
#include "hornbeam/core/threads.hpp"

#include "support/catch.hpp"

namespace stop_test {
namespace {

using hornbeam::detail::OwnStopCallback;
using hornbeam::detail::OwnStopSource;
using hornbeam::detail::OwnStopToken;

#ifdef __cpp_lib_jthread
static_assert(std::is_same_v<hornbeam::StopToken, std::stop_token>);
#endif

}  // namespace

TEST_CASE("a stop reaches every token, and each living callback once") {
  CHECK_FALSE(OwnStopToken().stop_requested());
  OwnStopSource source;
  const OwnStopToken token = source.get_token();
  int living = 0, destroyed = 0, late = 0;
  const OwnStopCallback stays(token, [&] { ++living; });
  std::optional<OwnStopCallback> goes(std::in_place, token, [&] { ++destroyed; });
  goes.reset();
  CHECK_FALSE(token.stop_requested());
  CHECK(OwnStopSource(source).request_stop());
  CHECK_FALSE(source.request_stop());
  const OwnStopCallback afterwards(token, [&] { ++late; });
  CHECK(token.stop_requested());
  CHECK(std::tuple(living, destroyed, late) == std::tuple(1, 0, 1));
}

TEST_CASE("destroying a stop callback waits for its call on another thread") {
  OwnStopSource source;
  std::atomic<bool> began = false;
  bool ended = false;
  std::optional<OwnStopCallback> callback(std::in_place, source.get_token(), [&] {
    began = true;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    ended = true;
  });
  const hornbeam::JoiningThread other([&] { source.request_stop(); });
  while (!began) std::this_thread::yield();
  callback.reset();
  CHECK(ended);
}

TEST_CASE("a joining thread is woken from either kind of wait, however early it is destroyed") {
  int woken = 0;
  for (int round = 0; round < 200; ++round) {
    const hornbeam::JoiningThread thread([&woken, round](const hornbeam::StopToken& stop) {
      std::mutex mutex;
      std::unique_lock lock(mutex);
      if (round % 2 == 0) {
        hornbeam::wait_for_stop(stop);
      } else if (hornbeam::detail::StoppableCondition().wait(lock, stop, [] { return false; })) {
        return;
      }
      woken += stop.stop_requested() ? 1 : 0;
    });
    if (round % 3 == 0) std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
  CHECK(woken == 200);
  hornbeam::wait_for_stop({}, std::chrono::milliseconds(1));
}

}  // namespace stop_test
