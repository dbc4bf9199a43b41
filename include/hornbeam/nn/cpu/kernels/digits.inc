// Floats as signed digits of base 256, for a unit that multiplies only bytes (after Ootomo, Ozaki
// and Yokota, 2024). Each row of inputs and each column of weights is scaled by its largest value.
// Three digits then hold that value as exactly as a float does, and two stand for int16.

/// Slabs are cut into blocks, in the order of their use, that stay in the second cache. A block
/// is a run of strips of 16 columns: a line with their units, and then the tiles of each step in
/// depth.
inline constexpr std::size_t block_depth = 256;
inline constexpr std::size_t step_depth = 4 * lanes;

/// A tile for each digit, the highest first.
template <int Digits>
using Places = std::array<Tile, Digits>;

/// What the highest digit counts for.
template <int Digits>
inline constexpr float top_place = Digits == 3 ? 65'536 : 256;

/// Sizes are compared as bits, by which a NaN is the largest. It so makes its row's unit a NaN,
/// and still reaches the outputs.
HORNBEAM_INLINE Vec larger(Vec a, Vec b) {
  const auto x = reinterpret_cast<Ints>(a);
  const auto y = reinterpret_cast<Ints>(b);
  return reinterpret_cast<Vec>(x > y ? x : y);
}

HORNBEAM_INLINE Vec magnitude(Vec x) {
  return reinterpret_cast<Vec>(reinterpret_cast<Ints>(x) & 0x7fff'ffff);
}

inline constexpr float least_size = 1e-30f;  ///< Keeps the scale of zeros finite.

template <int Digits>
HORNBEAM_INLINE Vec factor_for(Vec largest) {
  return 127 * top_place<Digits> / largest;
}

/// In each 32 bits, the lower half of a and then that of b; or their upper halves.
template <bool Upper>
HORNBEAM_INLINE __m512i zip_halves(__m512i a, __m512i b) {
  const __m512i swap = _mm512_set4_epi32(0x0d0c'0f0e, 0x0908'0b0a, 0x0504'0706, 0x0100'0302);
  return Upper ? _mm512_mask_shuffle_epi8(b, 0x3333'3333'3333'3333, a, swap)
               : _mm512_mask_shuffle_epi8(a, 0xcccc'cccc'cccc'cccc, b, swap);
}

/// The same for the bytes of each 16 bits.
template <bool Upper>
HORNBEAM_INLINE __m512i zip_bytes(__m512i a, __m512i b) {
  const __m512i swap = _mm512_set4_epi32(0x0e0f'0c0d, 0x0a0b'0809, 0x0607'0405, 0x0203'0001);
  return Upper ? _mm512_mask_shuffle_epi8(b, 0x5555'5555'5555'5555, a, swap)
               : _mm512_mask_shuffle_epi8(a, 0xaaaa'aaaa'aaaa'aaaa, b, swap);
}

/// Writes a line for each digit, in which the four values of a lane lie side by side.
template <int Digits>
HORNBEAM_INLINE void split(const Vec (&x)[4], Vec factor, float* line, std::size_t digit_stride) {
  // Adding 128 to the lower digits, and flipping it out again, centres them on zero.
  const Vec offset = splat(Digits == 3 ? 0x8080 : 0x80);
  const __m512i flip = _mm512_set1_epi8(-128);
  __m512i v[4];
  HORNBEAM_UNROLL for (int i = 0; i < 4; ++i) {
    v[i] = _mm512_maskz_cvtps_epi32(all, fma(x[i], factor, offset));
  }
  const __m512i even = zip_halves<false>(v[0], v[2]);
  const __m512i odd = zip_halves<false>(v[1], v[3]);
  _mm512_store_si512(line + (Digits - 1) * digit_stride, zip_bytes<false>(even, odd) ^ flip);
  if constexpr (Digits == 3) {
    _mm512_store_si512(line + digit_stride, zip_bytes<true>(even, odd) ^ flip);
    _mm512_store_si512(
        line, zip_bytes<false>(zip_halves<true>(v[0], v[2]), zip_halves<true>(v[1], v[3])));
  } else {
    _mm512_store_si512(line, zip_bytes<true>(even, odd));
  }
}

/// A step takes its inputs from four runs of this length, and its weights have as many lines. If
/// that is under 16 the unit reads on into whatever follows, and multiplies it by zeros.
constexpr std::size_t lines_of_step(std::size_t depth_left) {
  return std::min(depth_left, step_depth) / 4;
}

/// In floats.
template <int Digits>
constexpr std::size_t strip_size(std::size_t depth) {
  return (1 + Digits * depth / 4) * line_floats;
}

/// With room for the unit to read on.
template <int Digits>
std::size_t packed_size(std::size_t depth, std::size_t columns) {
  const std::size_t lines = divide_up(depth, block_depth) + Digits * depth / 4;
  return lines * columns + (round_up(depth, step_depth) - depth) / 4 * lanes;
}

template <int Digits>
void pack_strip(const float* from, std::size_t stride, std::size_t depth, float* to) {
  Vec largest = splat(least_size);
  for (std::size_t k = 0; k < depth; ++k)
    largest = larger(largest, magnitude(load(from + k * stride)));
  const Vec factor = factor_for<Digits>(largest);
  store(to, top_place<Digits> / factor);
  for (std::size_t k = 0; k < depth; k += step_depth) {
    const std::size_t lines = lines_of_step(depth - k);
    for (std::size_t line = 0; line < lines; ++line) {
      Vec x[4];
      HORNBEAM_UNROLL for (std::size_t i = 0; i < 4; ++i) {
        x[i] = load(from + (k + i * lines + line) * stride);
      }
      split<Digits>(x, factor, to + strip_size<Digits>(k) + line * line_floats,
                    lines * line_floats);
    }
  }
}

template <int Digits>
void pack_digits(const float* from, std::size_t stride, std::size_t depth, std::size_t columns,
                 float* to) {
  for (std::size_t top = 0; top < depth; top += block_depth) {
    const std::size_t lines = std::min(block_depth, depth - top);
    for (std::size_t c = 0; c < columns; c += lanes, to += strip_size<Digits>(lines)) {
      pack_strip<Digits>(from + top * stride + c, stride, lines, to);
    }
  }
}

/// Up to 16 rows of inputs, as deep as a block.
template <int Digits>
struct DigitRows {
  Places<Digits> steps[block_depth / step_depth];
  alignas(line_bytes) float units[lanes];

  void set(const float* a, std::size_t stride, std::size_t rows, std::size_t depth) {
    alignas(line_bytes) float factors[lanes];
    const Vec factor = factor_for<Digits>(largest_of(a, stride, rows, depth));
    store(factors, factor);
    store(units, 1 / factor);
    for (std::size_t k = 0; k < depth; k += step_depth) {
      const std::size_t run = lines_of_step(depth - k);
      const auto mask = static_cast<__mmask16>((1U << run) - 1);
      const float* from = a + k;
      for (std::size_t r = 0; r < rows; ++r, from += stride) {
        Vec x[4];
        HORNBEAM_UNROLL for (std::size_t i = 0; i < 4; ++i) {
          x[i] =
              run == lanes ? load(from + i * lanes) : _mm512_maskz_loadu_ps(mask, from + i * run);
        }
        split<Digits>(x, splat(factors[r]), steps[k / step_depth][0].lines[r], lanes * line_floats);
      }
    }
  }

 private:
  /// One in each lane. Comparing interleaved halves reduces all the rows at once.
  HORNBEAM_INLINE static Vec largest_of(const float* a, std::size_t stride, std::size_t rows,
                                        std::size_t depth) {
    Vec tops[lanes];
    HORNBEAM_UNROLL for (Vec& top : tops) top = splat(least_size);
    for (std::size_t k = 0; k < depth; k += lanes) {
      const float* from = a + k;
      HORNBEAM_UNROLL for (std::size_t r = 0; r < lanes; ++r, from += stride) {
        if (r == rows) break;
        tops[r] = larger(tops[r], magnitude(load(from)));
      }
    }
    HORNBEAM_UNROLL for (std::size_t half = lanes / 2; half > 0; half /= 2) {
      HORNBEAM_UNROLL for (std::size_t r = 0; r < half; ++r) {
        tops[r] = larger(zip_low(tops[r], tops[r + half]), zip_high(tops[r], tops[r + half]));
      }
    }
    return tops[0];
  }
};
