#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

/// The two-byte numbers that networks are stored in.
namespace hornbeam::detail {

/// Drops `count` low bits, rounding to the nearest and ties to even.
constexpr std::uint32_t round_off(std::uint32_t bits, int count) {
  return (bits + (1U << (count - 1)) - 1 + ((bits >> count) & 1)) >> count;
}

inline std::uint16_t to_float16(float value) {
  const std::uint32_t sign = std::signbit(value) ? 0x8000 : 0;
  const float size = std::abs(value);
  if (std::isnan(value)) return 0x7E00;
  if (size >= 65520) return sign | 0x7C00;
  if (size < 0x1p-14f) return sign | static_cast<std::uint32_t>(std::nearbyint(size * 0x1p24f));
  return sign | round_off(std::bit_cast<std::uint32_t>(size * 0x1p-112f), 13);
}

inline float from_float16(std::uint16_t bits) {
  const std::uint32_t size = bits & 0x7FFFU;
  // Scaling corrects the exponent. Subnormal halves are converted as integers, because a subnormal
  // float would be lost in a program that flushes them to zero.
  const float value = size < 0x400    ? static_cast<float>(size) * 0x1p-24f
                      : size < 0x7C00 ? std::bit_cast<float>(size << 13) * 0x1p112f
                                      : std::bit_cast<float>(size << 13 | 0x7F800000);
  return (bits & 0x8000) != 0 ? -value : value;
}

inline std::uint16_t to_bfloat16(float value) {
  return std::isnan(value) ? 0x7FC0 : round_off(std::bit_cast<std::uint32_t>(value), 16);
}

inline float from_bfloat16(std::uint16_t bits) {
  return std::bit_cast<float>(std::uint32_t{bits} << 16);
}

}  // namespace hornbeam::detail
