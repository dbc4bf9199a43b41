#include <algorithm>
#include <atomic>
#include <chrono>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

#include "hornbeam/core/threads.hpp"

#include "unit/search/games.hpp"

namespace {

using Pool = hornbeam::DevicePool<SyntheticGame>;

struct FakeDevice {
  using Inputs = SyntheticEvaluator::Inputs;
  static constexpr auto make_inputs = SyntheticEvaluator::make_inputs;
  static constexpr auto encode = SyntheticEvaluator::encode;

  std::size_t rows = 8;
  std::chrono::microseconds delay{0};
  std::atomic<int>* batches_to_live = nullptr;
  bool fails_with_nan = false;

  [[nodiscard]] std::size_t batch_size() const { return rows; }

  void evaluate(Inputs& inputs, hornbeam::Results<SyntheticGame> results) const {
    if (results.size() > rows) throw hornbeam::Error("batch too large");
    std::this_thread::sleep_for(delay);
    SyntheticEvaluator::evaluate(inputs, results);
    if (batches_to_live == nullptr || (*batches_to_live)-- > 0) return;
    if (!fails_with_nan) throw hornbeam::Error("fell off the bus");
    results[0].value() = NAN;
  }
};

/// Calls `before` ahead of each batch.
struct WatchedDevice : FakeDevice {
  std::function<void()> before;

  void evaluate(Inputs& inputs, hornbeam::Results<SyntheticGame> results) const {
    before();
    FakeDevice::evaluate(inputs, results);
  }
};

/// Counts the batches that are made for it, and has memory for only so many.
struct CountedDevice : FakeDevice {
  std::atomic<int>* asked = nullptr;
  int room = 100;

  [[nodiscard]] Inputs make_inputs(std::size_t count) const {
    if (++*asked > room) throw hornbeam::Error("out of memory");
    return FakeDevice::make_inputs(count);
  }
};

/// Searches `count` games to `visits` each from this thread, as self-play would.
void feed_searches(const Pool& pool, std::uint32_t count, std::uint64_t visits) {
  std::vector<Search<SyntheticGame>> searches;
  searches.reserve(count);
  for (std::uint32_t state = 0; state < count; ++state) {
    searches.emplace_back(SyntheticGame{state}, hornbeam::SearchOptions{.batch_growth = 0});
  }
  auto feeder = pool.feeder();
  for (std::size_t done = 0; done < count;) {
    done = 0;
    for (auto& search : searches)
      done += feeder.gather(search, {.visits = visits}) == Gathered::done;
    if (done < count) feeder.wait();
  }
  for (auto& search : searches) {
    Search alone{search.position()};
    REQUIRE(visits_of(search.report()) ==
            visits_of(alone.run(SyntheticEvaluator{}, {.visits = visits, .batch = 1})));
  }
}

}  // namespace

TEST_CASE("a pool runs one search on unequal devices, each at its own batch size") {
  const std::chrono::microseconds delay(300);
  const Pool pool(
      {{FakeDevice{.rows = 4, .delay = delay}}, {FakeDevice{.rows = 32, .delay = delay}}});
  Search search{SyntheticGame{.actions = 20}};
  const auto report = search.run(pool, {.visits = 5000, .threads = 2});
  CHECK(report.visits == 5000);
  CHECK(inconsistent_nodes(search) == 0);
  const auto devices = pool.reports();
  for (const auto& device : devices) {
    CHECK_FALSE(device.dropped);
    CHECK(device.batches > 0);
  }
  CHECK(devices[1].evaluations > 4 * devices[1].batches);
  CHECK(search.run(pool, {.visits = 5100, .batch = 2}).counters.mean_batch() <= 2);
}

TEST_CASE("searches that run on threads of their own share a pool, and stop cleanly") {
  const Pool pool({{FakeDevice{}}, {FakeDevice{}}});
  std::atomic<int> faults = 0;
  const auto play = [&](std::uint32_t state) {
    Search search{SyntheticGame{state}};
    for (int move = 0; move < 10; ++move) {
      const auto report = search.run(pool, {.time = std::chrono::milliseconds(move % 3)});
      faults += inconsistent_nodes(search) + (report.visits == 0 ? 1 : 0);
      search.advance(report.best_move);
    }
  };
  {
    std::vector<hornbeam::JoiningThread> players;
    players.reserve(6);
    for (std::uint32_t state = 0; state < 6; ++state) {
      players.emplace_back([&, state] { play(state); });
    }
  }
  CHECK(faults == 0);
}

TEST_CASE("with eight devices and few leaves, batches stay full") {
  const std::vector<hornbeam::Device<SyntheticGame>> devices(8, {FakeDevice{.rows = 16}});
  const Pool pool(devices,
                  {.max_wait = hornbeam::Seconds(60)});  // Partial batches must not need it.
  feed_searches(pool, 32, 50);
  std::uint64_t batches = 0;
  for (const auto& device : pool.reports()) batches += device.batches;
  CHECK(batches < 32 * 50 / 12);
}

TEST_CASE("a batch that cannot fill goes once it has waited") {
  const Pool pool({{FakeDevice{}}}, {.max_wait = std::chrono::milliseconds(1)});
  Search search{SyntheticGame{}};
  auto feeder = pool.feeder();  // Never waits, so it might yet bring more leaves.
  REQUIRE(feeder.gather(search) == Gathered::ready);
  while (!search.idle()) std::this_thread::yield();
  CHECK(search.root().visits() == 1);
}

TEST_CASE("scarce leaves go to the fast device") {
  const Pool pool({{FakeDevice{.delay = std::chrono::milliseconds(200)}}, {FakeDevice{}}});
  feed_searches(pool, 4, 60);
  CHECK(pool.reports()[0].batches * 10 < pool.reports()[1].batches);
}

TEST_CASE("one slow batch does not keep a fast device idle") {
  const int slow_batch = GENERATE(1, 2);
  std::atomic<int> batches = 0;
  const auto stall_once = [&] {
    if (++batches == slow_batch) std::this_thread::sleep_for(std::chrono::milliseconds(8));
  };
  const Pool pool(
      {{WatchedDevice{{}, stall_once}}, {FakeDevice{.delay = std::chrono::milliseconds(2)}}});
  for (int round = 0; round < 200 && batches <= slow_batch; ++round) feed_searches(pool, 1, 20);
  CHECK(batches > slow_batch);
}

TEST_CASE("a busy device does not hold up the others") {
  std::atomic<int> batches = 0;
  std::atomic<bool> overtaken = true;
  const auto hold = [&] {
    for (int i = 0; i < 20'000 && batches < 50 && overtaken; ++i)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    if (batches < 50) overtaken = false;
  };
  const Pool pool({{WatchedDevice{{}, hold}}, {WatchedDevice{{}, [&] { ++batches; }}}});
  feed_searches(pool, 48, 30);
  CHECK(overtaken);
  CHECK(pool.reports()[0].batches > 0);
}

TEST_CASE("a device never evaluates more batches at once than its threads") {
  const int threads = GENERATE(1, 2);
  std::atomic<int> inside = 0;
  std::atomic<bool> crowded = false;
  const auto enter = [&] {
    if (++inside > threads) crowded = true;
    std::this_thread::sleep_for(std::chrono::microseconds(200));
    --inside;
  };
  feed_searches(Pool({{.evaluator = WatchedDevice{{}, enter}, .threads = threads}}), 48, 20);
  CHECK_FALSE(crowded);
}

TEST_CASE("a slow device has one batch more than its threads") {
  std::atomic<int> asked = 0;
  feed_searches(Pool({{CountedDevice{{.delay = std::chrono::milliseconds(6)}, &asked}}}), 48, 4);
  CHECK(asked == 3);
}

TEST_CASE("a quick device gets two spare batches, if it has the memory") {
  const int room = GENERATE(3, 4, 100);
  std::atomic<int> asked = 0;
  {
    const Pool pool({{CountedDevice{{}, &asked, room}}});
    for (int round = 0; round < 200 && asked == 3; ++round) feed_searches(pool, 48, 4);
    feed_searches(pool, 48, 10);
    CHECK_FALSE(pool.reports()[0].dropped);
  }
  CHECK(asked == std::min(room + 1, 5));
}

TEST_CASE("one legal move, a large batch and random stops leave no leaf waiting") {
  const bool pooled = GENERATE(false, true);
  hornbeam::Random random(2);
  for (int round = 0; round < 20; ++round) {
    hornbeam::StopSource source;
    std::atomic<int> left = 1 + static_cast<int>(random.below(60));
    const WatchedDevice device{{.rows = 256}, [&] {
                                 if (--left == 0) source.request_stop();
                               }};
    Search search{SyntheticGame{.actions = 1}};
    const hornbeam::RunOptions<SyntheticGame> options{
        .threads = 3, .batch = 256, .stop = source.get_token()};
    const auto run_pooled = [&] { return search.run(Pool({{device}}), options); };
    const auto report = pooled ? run_pooled() : search.run(device, options);
    CHECK(report.stop_reason == StopReason::requested);
    CHECK(search.idle());
    CHECK(inconsistent_nodes(search) == 0);
  }
}

TEST_CASE("a device that fails is dropped with one message, and no leaf is lost") {
  std::atomic<int> batches_to_live = 0;
  std::vector<std::string> messages;
  const bool nan = GENERATE(false, true);
  {
    const Pool pool(
        {{FakeDevice{.batches_to_live = &batches_to_live, .fails_with_nan = nan}, "gpu 0"},
         {FakeDevice{}}},
        {.on_failure = [&](const std::string& message) { messages.push_back(message); }});
    feed_searches(pool, 40, 20);
    CHECK(pool.reports()[0].dropped);
    CHECK(hornbeam::evaluate(pool, std::vector{SyntheticGame{}}).size() == 1);
  }
  REQUIRE(messages.size() == 1);
  CHECK_THAT(messages[0],
             mentions("gpu 0 failed and was dropped") && mentions(nan ? "NaN" : "off the bus"));
}

TEST_CASE("an error of the last device reaches the caller, who can go on") {
  std::atomic<int> batches_to_live = 20;
  const Pool pool({{FakeDevice{.batches_to_live = &batches_to_live}}});
  Search search{SyntheticGame{}};
  CHECK_THROWS_WITH(search.run(pool, {.threads = 2}), "fell off the bus");
  CHECK(inconsistent_nodes(search) == 0);
  batches_to_live = 1000;
  CHECK(search.run(pool, {.visits = 500}).visits == 500);
}

TEST_CASE("a fault that every device meets costs the pool none of them") {
  std::atomic<int> batches_to_live = 0;
  const Pool pool(std::vector<hornbeam::Device<SyntheticGame>>(
      3, {FakeDevice{.batches_to_live = &batches_to_live}}));
  CHECK_THROWS_WITH(Search{SyntheticGame{}}.run(pool, {}), "fell off the bus");
  batches_to_live = 10'000;
  feed_searches(pool, 40, 5);
  for (const auto& device : pool.reports()) CHECK_FALSE(device.dropped);
}

TEST_CASE("a pool refuses devices that disagree") {
  CHECK_THROWS_WITH(Pool(std::vector<hornbeam::Device<SyntheticGame>>{}),
                    mentions("at least one device"));
  CHECK_THROWS_WITH(Pool({{FakeDevice{}}, {UniformEvaluator{}}}),
                    mentions("device 1 of the pool has another network"));
}
