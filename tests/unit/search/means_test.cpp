#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include "hornbeam/core/random.hpp"
#include "hornbeam/core/threads.hpp"
#include "hornbeam/search/tree/edge.hpp"

#include "support/catch.hpp"

namespace {

template <class Means>
using EdgeWith = hornbeam::detail::Edge<int, Means, std::int16_t, hornbeam::detail::NoData>;
using PackedEdge = EdgeWith<hornbeam::detail::PackedWdlMeans>;

}  // namespace

TEST_CASE("counts and means stay right past 2^24 visits", "[serial]") {
  EdgeWith<hornbeam::detail::DoubleMeans<float>> edge{};
  edge.add_first_visits(0.5f, 1, 1, 0);
  edge.add_visits(0.5f, 16'777'214, 0);
  for (int i = 0; i < 1000; ++i) edge.add_visits(0.5f, 1, 0);
  CHECK(edge.counts().visits() == 16'778'215);
  edge.add_visits(0.5f, 20'000'000 - 16'778'215, 0);
  constexpr int at_once = sanitized ? 100 : 1;
  for (int i = 0; i < 20'000'000; i += at_once) edge.add_visits(0.4f, at_once, 0);
  CHECK(edge.counts().visits() == 40'000'000);
  CHECK(edge.counts().player() == 1);
  CHECK_THAT(edge.value(), near(0.45, 1e-6));
}

TEST_CASE("packed means hold the results of games exactly, and stop at the ends of their range") {
  const auto stored = [](const hornbeam::Wdl& value) {
    PackedEdge edge{};
    edge.add_first_visits(value, 0, 1, 0);
    for (int i = 0; i < 100; ++i) edge.add_visits(value, 1 + i % 3, 0);
    return std::array{edge.value().win_minus_loss, edge.value().draw, edge.value().moves_left};
  };
  CHECK(stored({}) == std::array<float, 3>{});
  CHECK(stored({1, 0, 7}) == std::array<float, 3>{1, 0, 7});
  CHECK(stored({-1, 0, 300}) == std::array<float, 3>{-1, 0, 300});
  CHECK(stored({0, 1, 0}) == std::array<float, 3>{0, 1, 0});
  CHECK(stored({-9, -1, 1e9f}) == std::array<float, 3>{-2, 0, 512 - 1.0f / 512});
  CHECK(PackedEdge{}.value().win_minus_loss == 0);
}

TEST_CASE("packed means follow exact ones, even when each step is below their last bit",
          "[serial]") {
  for (const std::uint32_t before : {1, 30'000'000}) {
    PackedEdge packed{};
    EdgeWith<hornbeam::detail::DoubleMeans<hornbeam::Wdl>> exact{};
    packed.add_first_visits({-0.5f, 0.1f, 20}, 0, before, 0);
    exact.add_first_visits({-0.5f, 0.1f, 20}, 0, before, 0);
    hornbeam::Random random(before);
    for (int i = 0; i < 200'000; ++i) {
      const auto next = [&] { return static_cast<float>(random.uniform()); };
      const hornbeam::Wdl value{next() - 0.3f, next() * 0.7f, 40 + 80 * next()};
      packed.add_visits(value, 8, 0);
      exact.add_visits(value, 8, 0);
    }
    REQUIRE(exact.value().moves_left > 23);
    CHECK_THAT(packed.value().win_minus_loss, near(exact.value().win_minus_loss, 1e-4));
    CHECK_THAT(packed.value().draw, near(exact.value().draw, 4e-4));
    CHECK_THAT(packed.value().moves_left, near(exact.value().moves_left, 0.15));
  }
}

TEST_CASE("packed means lose no thread's visits") {
  PackedEdge edge{};
  edge.add_first_visits({0, 0.5f, 30}, 0, 1000, 0);
  {
    std::vector<hornbeam::JoiningThread> threads;
    for (const float side : {-1.0f, 1.0f, 1.0f}) {
      threads.emplace_back([&edge, side] {
        for (int i = 0; i < 3000; ++i) edge.add_visits({side, 0, 10}, 1, 0);
      });
    }
  }
  CHECK(edge.counts().visits() == 10'000);
  CHECK_THAT(edge.value().win_minus_loss, near(0.3, 0.01));
  CHECK_THAT(edge.value().moves_left, near(12, 0.2));
}
