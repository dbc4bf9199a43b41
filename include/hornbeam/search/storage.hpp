#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "hornbeam/search/tree/means.hpp"

// How a tree stores its numbers: the third argument of `Search`.
namespace hornbeam {

/// Priors in two bytes: 5 bits of exponent and 10 of mantissa, so within 0.05% down to 2^-30. They
/// are most of a tree's memory, so this is the default.
struct CompactPriors {
  using Bits = std::int16_t;

  static Bits pack(float prior) {
    const std::int32_t rounded = std::bit_cast<std::int32_t>(prior) + (1 << (dropped - 1));
    return static_cast<Bits>((std::max(rounded, offset) - offset) >> dropped);
  }
  static float unpack(Bits bits) { return std::bit_cast<float>((bits << dropped) + offset); }

 private:
  static constexpr int dropped = 13;
  static constexpr std::int32_t offset = (127 - 31) << 23;
};

/// Priors as they are, for exact comparisons with other searches.
struct FloatPriors {
  using Bits = std::int32_t;

  static Bits pack(float prior) { return std::max(std::bit_cast<Bits>(prior), 0); }
  static float unpack(Bits bits) { return std::bit_cast<float>(bits); }
};

/// For games with `WdlValues`: compact priors, and a move's three means in 8 bytes rather than 24.
/// Rounding moves a mean by about 0.0001 in win less loss, 0.0004 in draws and 0.15 in moves left,
/// however many visits it has. Moves left stop at 512.
struct PackedWdl : CompactPriors {
  using Means = detail::PackedWdlMeans;
};

}  // namespace hornbeam
