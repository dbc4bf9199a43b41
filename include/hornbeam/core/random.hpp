#pragma once

#include <bit>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <numbers>

namespace hornbeam {

namespace detail {

/// The finaliser of SplitMix64: a bijection in which each input bit reaches every output bit.
constexpr std::uint64_t mix(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
  return x ^ (x >> 31);
}

/// Folds `item` into a hash. The order of the items matters.
constexpr std::uint64_t combine(std::uint64_t hash, std::uint64_t item) {
  return mix(hash * 0xD1342543DE82EF95 + item + 0x9E3779B97F4A7C15);
}

}  // namespace detail

/// Folds whole numbers and floats into a hash, for a `fingerprint`, a `cache_key` or a seed. Their
/// order matters, and the result is the same on every platform.
template <class... Items>
[[nodiscard]] constexpr std::uint64_t combined_hash(std::uint64_t hash, Items... items) {
  [[maybe_unused]] const auto bits = []<class Item>(Item item) -> std::uint64_t {
    static_assert(std::integral<Item> || std::same_as<Item, float>,
                  "combined_hash takes whole numbers and floats");
    if constexpr (std::same_as<Item, float>) return std::bit_cast<std::uint32_t>(item);
    return static_cast<std::uint64_t>(item);
  };
  ((hash = detail::combine(hash, bits(items))), ...);
  return hash;
}

/// Counter-based random numbers: the nth number is a function of the seed and n alone. The `std::`
/// distributions are avoided because their results differ between standard libraries.
class Random {
 public:
  constexpr explicit Random(std::uint64_t seed) : key_(detail::mix(seed)) {}

  constexpr std::uint64_t next() { return detail::combine(key_, counter_++); }

  /// In [0, bound), for a bound from 1 to 2^32.
  constexpr std::size_t below(std::size_t bound) {
    return static_cast<std::size_t>(((next() >> 32) * bound) >> 32);
  }

  /// In (0, 1): never an end point, so its logarithm is finite.
  constexpr double uniform() { return (static_cast<double>(next() >> 12) + 0.5) * 0x1p-52; }

  /// Standard normal, by Box and Muller.
  double normal() {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  /// Gamma with unit scale, by Marsaglia and Tsang (2000).
  double gamma(double shape) {
    const double boost = shape < 1 ? std::pow(uniform(), 1 / shape) : 1;
    const double d = (shape < 1 ? shape + 1 : shape) - 1.0 / 3;
    while (true) {
      const double x = normal();
      const double v = std::pow(1 + x / std::sqrt(9 * d), 3);
      if (v > 0 && std::log(uniform()) < x * x / 2 + d - d * v + d * std::log(v)) {
        return boost * d * v;
      }
    }
  }

 private:
  std::uint64_t key_;
  std::uint64_t counter_ = 0;
};

}  // namespace hornbeam
