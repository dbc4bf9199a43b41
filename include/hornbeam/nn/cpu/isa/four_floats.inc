// The portable Vec in standard C++, for a compiler that has no vectors of its own.

struct Vec {
  float lane[4];

  Vec() = default;
  Vec(float x) : lane{x, x, x, x} {}
  Vec(float a, float b, float c, float d) : lane{a, b, c, d} {}
  float operator[](std::size_t index) const { return lane[index]; }
};

template <class Operation>
HORNBEAM_INLINE Vec each_lane(Vec a, Vec b, Operation on) {
  return {on(a[0], b[0]), on(a[1], b[1]), on(a[2], b[2]), on(a[3], b[3])};
}

HORNBEAM_INLINE Vec operator+(Vec a, Vec b) { return each_lane(a, b, std::plus()); }
HORNBEAM_INLINE Vec operator-(Vec a, Vec b) { return each_lane(a, b, std::minus()); }
HORNBEAM_INLINE Vec operator*(Vec a, Vec b) { return each_lane(a, b, std::multiplies()); }
HORNBEAM_INLINE Vec operator/(Vec a, Vec b) { return each_lane(a, b, std::divides()); }

#include "hornbeam/nn/cpu/isa/operators.inc"

HORNBEAM_INLINE Vec max(Vec bound, Vec x) {
  return each_lane(bound, x, [](float a, float b) { return a > b ? a : b; });
}
HORNBEAM_INLINE Vec min(Vec bound, Vec x) {
  return each_lane(bound, x, [](float a, float b) { return a < b ? a : b; });
}

HORNBEAM_INLINE Vec nearest(Vec x) {
  return each_lane(x, 0.5f, [](float a, float half) { return std::floor(a + half); });
}

/// Adding 2^23 leaves a whole number in the lowest bits of a float.
HORNBEAM_INLINE Vec scale(Vec x, Vec n) {
  return each_lane(x, n + (8'388'608.0f + 127), [](float a, float exponent) {
    return a * std::bit_cast<float>(std::bit_cast<std::uint32_t>(exponent) << 23);
  });
}

HORNBEAM_INLINE Vec join_low_halves(Vec a, Vec b) {
  return each_lane(a, b, [](float low, float high) {
    return std::bit_cast<float>((std::bit_cast<std::uint32_t>(low) & 0xffff) |
                                std::bit_cast<std::uint32_t>(high) << 16);
  });
}
