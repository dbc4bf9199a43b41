#pragma once

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier): NVIDIA's names

#include <bit>
#include <cstdint>

/// IEEE 754 binary16. It has no arithmetic, so nothing can be summed in it by mistake.
struct __half {
  std::uint16_t bits;
};

inline float __half2float(__half x) {
  const std::uint32_t sign = (x.bits & 0x8000u) << 16;
  const std::uint32_t rest = x.bits & 0x7FFFu;
  // Subnormals are converted as integers; the others only change their exponent's bias.
  const auto tiny =
      std::bit_cast<std::uint32_t>(static_cast<float>(static_cast<int>(rest)) * 0x1p-24f);
  const std::uint32_t normal = (rest << 13) + ((rest >= 0x7C00 ? 224u : 112u) << 23);
  return std::bit_cast<float>(sign | (rest < 0x400 ? tiny : normal));
}

/// To nearest, and to even on a tie. From 65520 on the result is infinite.
inline __half __float2half_rn(float x) {
  const auto bits = std::bit_cast<std::uint32_t>(x);
  const std::uint32_t rest = bits & 0x7FFFFFFFu;
  std::uint32_t result = (rest - (112u << 23) + 0xFFF + (rest >> 13 & 1)) >> 13;
  // Next to 0.5, floats are 2^-24 apart, as subnormal halves are: the sum does the rounding.
  const auto tiny = std::bit_cast<std::uint32_t>(std::bit_cast<float>(rest) + 0.5f) - 0x3F000000u;
  if (rest < 113u << 23) result = tiny;
  if (rest >= 143u << 23) result = rest > 0x7F800000u ? 0x7FFF : 0x7C00;
  return {static_cast<std::uint16_t>((bits >> 16 & 0x8000u) | result)};
}

struct alignas(4) __half2 {
  __half x, y;
};

inline __half2 __floats2half2_rn(float x, float y) {
  return {__float2half_rn(x), __float2half_rn(y)};
}

// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)
