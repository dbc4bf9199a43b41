// Work across the lanes of many vectors at once.

inline constexpr int lane_bits = std::countr_zero(lanes);

/// Transposes a square of vectors: a perfect shuffle, once for each bit of a lane's number.
HORNBEAM_INLINE void transpose(Vec (&square)[lanes]) {
  HORNBEAM_UNROLL for (int bit = 0; bit < lane_bits; ++bit) {
    Vec next[lanes];
    HORNBEAM_UNROLL for (std::size_t i = 0; i < lanes / 2; ++i) {
      next[2 * i] = zip_low(square[i], square[i + lanes / 2]);
      next[2 * i + 1] = zip_high(square[i], square[i + lanes / 2]);
    }
    HORNBEAM_UNROLL for (std::size_t i = 0; i < lanes; ++i) square[i] = next[i];
  }
}

template <bool Maximum>
HORNBEAM_INLINE Vec combined(Vec a, Vec b) {
  return Maximum ? max(a, b) : a + b;
}

/// Lane i of the result is the sum, or the maximum, of vector i. This takes a third of the
/// instructions that reducing each by itself would. Most of the shuffles stay within groups of four
/// lanes, where they are cheapest.
template <bool Maximum>
HORNBEAM_INLINE Vec reduce_each(const Vec* vectors) {
  Vec fours[lanes / 4];
  HORNBEAM_UNROLL for (std::size_t i = 0; i < lanes / 4; ++i, vectors += 4) {
    Vec twos[2];
    HORNBEAM_UNROLL for (std::size_t j = 0; j < 2; ++j) {
      twos[j] = combined<Maximum>(zip_fours_low(vectors[j], vectors[j + 2]),
                                  zip_fours_high(vectors[j], vectors[j + 2]));
    }
    fours[i] = combined<Maximum>(zip_fours_low(twos[0], twos[1]), zip_fours_high(twos[0], twos[1]));
  }
  HORNBEAM_UNROLL for (std::size_t half = lanes / 8; half > 0; half /= 2) {
    HORNBEAM_UNROLL for (std::size_t i = 0; i < half; ++i) {
      fours[i] = combined<Maximum>(even_fours(fours[2 * i], fours[2 * i + 1]),
                                   odd_fours(fours[2 * i], fours[2 * i + 1]));
    }
  }
  return fours[0];
}
