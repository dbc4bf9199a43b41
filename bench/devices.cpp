// How full a pool keeps simulated devices. `of_capacity` is the share of their summed top speed.

#include <chrono>
#include <cstdint>
#include <memory>
#include <thread>
#include <vector>

#include <benchmark/benchmark.h>

#include "hornbeam/core/threads.hpp"
#include "hornbeam/games/chess/position.hpp"
#include "hornbeam/hornbeam.hpp"

#include "simulated_device.hpp"

namespace {

using hornbeam::bench::feeding_time;
using hornbeam::bench::measure_feeding;
using hornbeam::bench::Timeline;
using hornbeam::chess::Position;
using Clock = std::chrono::steady_clock;
using Pool = hornbeam::DevicePool<Position>;

/// The host sleeps while it works.
/// Priors and values are hashes of the position, with priors about as sharp as a network's.
class SimulatedDevice {
 public:
  using Inputs = std::vector<std::uint64_t>;

  SimulatedDevice(double positions_per_second, std::size_t rows)
      : rows_(rows), timeline_(std::make_shared<Timeline>(positions_per_second, rows)) {}

  [[nodiscard]] std::size_t batch_size() const { return rows_; }
  static Inputs make_inputs(std::size_t rows) { return Inputs(rows); }
  static void encode(const hornbeam::Leaf<Position>& leaf, Inputs& keys) {
    keys[leaf.row()] = leaf.position().transposition_key();
  }

  void evaluate(Inputs& keys, hornbeam::Results<Position> results) const {
    std::this_thread::sleep_until(timeline_->book(results.size()));
    for (std::size_t row = 0; row < results.size(); ++row) {
      hornbeam::Random random(keys[row]);
      for (float& prior : results[row].priors())
        prior = 1 / static_cast<float>(random.uniform() + 0.01);
      results[row].value() = {.win_minus_loss = static_cast<float>(random.uniform() - 0.5) * 0.4f};
    }
  }

 private:
  std::size_t rows_;
  std::shared_ptr<Timeline> timeline_;
};

/// Devices whose speeds are in the given ratios and sum to `capacity`.
Pool make_pool(const std::vector<double>& speeds, double capacity, std::size_t rows) {
  double sum = 0;
  for (const double speed : speeds) sum += speed;
  std::vector<hornbeam::Device<Position>> devices;
  devices.reserve(speeds.size());
  for (const double speed : speeds)
    devices.push_back({SimulatedDevice(capacity * speed / sum, rows)});
  return Pool(devices);
}

/// One search from an empty tree, so the small batches of its start count too.
void one_search(benchmark::State& state, const std::vector<double>& speeds, double capacity) {
  const Pool pool = make_pool(speeds, capacity, 64);
  measure_feeding(state, pool, capacity, [&] {
    hornbeam::Search{Position{}}.run(pool, {.time = feeding_time, .threads = 2});
  });
}

void self_play(const Pool& pool, std::size_t games, std::uint64_t first_seed) {
  std::vector<hornbeam::Search<Position>> searches;
  searches.reserve(games);
  for (std::size_t i = 0; i < games; ++i)
    searches.emplace_back(Position{}, hornbeam::SearchOptions{.seed = first_seed + i});
  auto feeder = pool.feeder();
  for (const auto start = Clock::now(); Clock::now() - start < feeding_time;) {
    bool blocked = true;
    for (auto& search : searches) {
      const hornbeam::Gathered gathered = feeder.gather(search, {.visits = 200, .leaves = 2});
      if (gathered == hornbeam::Gathered::done) search.advance(search.sample_move(1));
      if (search.position().outcome()) search.reset({});
      blocked = blocked && gathered == hornbeam::Gathered::blocked;
    }
    if (blocked) feeder.wait();
  }
}

/// Two threads step `games` games between them.
void many_searches(benchmark::State& state, const std::vector<double>& speeds, double capacity,
                   std::size_t games) {
  const Pool pool = make_pool(speeds, capacity, 64);
  measure_feeding(state, pool, capacity, [&] {
    const hornbeam::JoiningThread other([&] { self_play(pool, games / 2, games); });
    self_play(pool, games / 2, 0);
  });
}

const std::vector<double> eight{1, 1, 1, 1, 0.6, 0.6, 0.6, 0.6};

#define DEVICES(...) BENCHMARK_CAPTURE(__VA_ARGS__)->Apply(hornbeam::bench::once_in_real_time)

DEVICES(one_search, two_devices, {1, 0.6}, 50'000);
DEVICES(many_searches, eight_devices, eight, 50'000, 256);
DEVICES(many_searches, eight_devices_four_times_as_fast, eight, 200'000, 256);
// A batch takes 1 ms on the first device and 5 ms on the second.
DEVICES(one_search, fast_alone, {1}, 64'000);
DEVICES(one_search, fast_and_slow, {1, 0.2}, 76'800);

}  // namespace
