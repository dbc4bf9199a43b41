#include "engines/common/commands/tune.hpp"

#include <algorithm>

#include "support/catch.hpp"

TEST_CASE("tune takes the fewest threads and the smallest batch within 5% of the best") {
  using hornbeam::Seconds;
  using hornbeam::tools::Settings;
  Seconds asked{};
  int calls = 0;
  // Four cores, a fixed cost for each batch, and every seventh run disturbed.
  const auto machine = [&](const Settings& settings, Seconds time) {
    asked += time;
    const auto batch = static_cast<double>(settings.batch);
    return 1000 * std::min(settings.threads, 4) * batch / (batch + 2) / (++calls % 7 == 0 ? 2 : 1);
  };
  const auto tuning =
      hornbeam::tools::find_settings({{.threads = 12, .batch = 16}, Seconds(40), 200, machine});
  CHECK(tuning.best.settings.threads == 4);
  CHECK(tuning.best.settings.batch == 32);  // 32/34 is within 5% of 128/130, and 24/26 is not.
  CHECK(tuning.best.settings.cache_mb == 256);
  CHECK(tuning.defaults.settings.threads == 12);
  CHECK(asked <= Seconds(40));
}

TEST_CASE("tune leaves out a device that adds nothing") {
  const auto machine = [](const hornbeam::tools::Settings& settings, hornbeam::Seconds) {
    double speed = 0;
    for (const int device : settings.devices) speed += device == 1 ? 10 : 1000;
    return speed;
  };
  const auto tuning = hornbeam::tools::find_settings(
      {{.threads = 2, .batch = 8, .devices = {0, 1, 2}}, hornbeam::Seconds(40), 0, machine});
  CHECK(tuning.best.settings.devices == std::vector{0, 2});
}

TEST_CASE("tune drops a cache that slows a fast evaluator") {
  const auto machine = [](const hornbeam::tools::Settings& settings, hornbeam::Seconds) {
    return settings.cache_mb == 0 ? 1e6 : 8e5;
  };
  const auto tuning = hornbeam::tools::find_settings(
      {{.threads = 1, .batch = 8}, hornbeam::Seconds(40), 200, machine});
  CHECK(tuning.best.settings.cache_mb == 0);
}
