// Fixed point for Arm, whose dot products take only bytes. A number is two signed digits of base
// 256, scaled by the largest of its row or column. The product of the low digits is left out, as it
// is about as small as their rounding. Three instructions so do the work of four on floats.
//
// A matrix is cut into pieces in depth. A piece is a strip for each vector of columns: their units,
// and then for every four inputs a vector of high digits and one of low ones.

inline constexpr std::size_t digit_piece = 256;
inline constexpr std::size_t digit_step = 8;  ///< Inputs whose digits fill a vector.
inline constexpr float largest_number = 127 * 256;

constexpr std::size_t strip_size(std::size_t depth) { return (1 + depth / 2) * lanes; }

inline std::size_t digits_size(std::size_t depth, std::size_t columns) {
  return (divide_up(depth, digit_piece) + round_up(depth, digit_step) / 2) * columns;
}

HORNBEAM_INLINE Vec largest_of(const float* from, std::size_t stride, std::size_t vectors) {
  Vec largest = splat(1e-30f);  // Keeps the unit of zeros finite.
  for (std::size_t i = 0; i < vectors; ++i)
    largest = max(largest, vabsq_f32(load(from + i * stride)));
  return largest;
}

inline void pack_strip(const float* from, std::size_t stride, std::size_t depth, float* to) {
  const Vec factor = largest_number / largest_of(from, stride, depth);
  store(to, 256 / factor);
  for (std::size_t k = 0; k < round_up(depth, digit_step); k += 4) {
    uint32x4_t high{};
    uint32x4_t low{};
    for (std::size_t i = 0; i < 4 && k < depth; ++i) {
      const uint32x4_t whole =
          vreinterpretq_u32_s32(vcvtnq_s32_f32(load(from + (k + i) * stride) * factor));
      high |= ((whole + 128) >> 8 & 255) << (8 * i);
      low |= (whole & 255) << (8 * i);
    }
    store(to += lanes, vreinterpretq_f32_u32(high));
    store(to += lanes, vreinterpretq_f32_u32(low));
  }
}

inline void pack_digits(const float* from, std::size_t stride, std::size_t depth,
                        std::size_t columns, float* to) {
  for (std::size_t top = 0; top < depth; top += digit_piece) {
    const std::size_t lines = std::min(digit_piece, depth - top);
    for (std::size_t c = 0; c < columns;
         c += lanes, to += strip_size(round_up(lines, digit_step))) {
      pack_strip(from + top * stride + c, stride, lines, to);
    }
  }
}

/// One piece of some rows of inputs. Each step is eight high digits and then eight low ones.
struct DigitRows {
  static constexpr std::size_t most = 48;

  int8x16_t steps[most][digit_piece / digit_step];
  float units[most];

  /// A NaN or an infinity in a row makes its unit one, and so still reaches the outputs.
  void set(const Product& p) {
    const std::size_t depth = p.panels.depth;
    for (std::size_t r = 0; r < p.rows; ++r) {
      const float* a = p.a + r * p.a_stride;
      units[r] = vmaxvq_f32(largest_of(a, lanes, depth / lanes)) / largest_number;
      const Vec factor = splat(1 / units[r]);
      for (std::size_t k = 0; k < depth; k += digit_step) {
        const Vec second = k + lanes < depth ? load(a + k + lanes) : splat(0);
        const int16x8_t whole = vcombine_s16(vmovn_s32(vcvtnq_s32_f32(load(a + k) * factor)),
                                             vmovn_s32(vcvtnq_s32_f32(second * factor)));
        steps[r][k / digit_step] = vcombine_s8(vrshrn_n_s16(whole, 8), vmovn_s16(whole));
      }
    }
  }
};

/// `sdot`: adds to each lane the products of its four digits of `b` with the four in that lane of
/// `a`. It is encoded here because an assembler takes its name only for a newer processor, and the
/// other kernels must run on the oldest.
template <int Lane>
HORNBEAM_INLINE int32x4_t add_dot(int32x4_t sums, Vec b, int8x16_t a) {
  __asm__(
      ".irp "
      "n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
      ".equ .Lhornbeam_v\\n, \\n\n"
      ".endr\n"
      ".inst %c3 + .Lhornbeam_%0 + (.Lhornbeam_%1 << 5) + (.Lhornbeam_%2 << 16)"
      : "+w"(sums)
      : "w"(b), "w"(a), "i"(0x4f80e000 | Lane % 2 << 21 | Lane / 2 << 11));
  return sums;
}

/// Sums of the products of two high digits, and of a high one and a low one.
struct DigitSums {
  int32x4_t high;
  int32x4_t mixed;

  HORNBEAM_INLINE void add_step(int8x16_t a, const float* b) {
    high = add_dot<1>(add_dot<0>(high, load(b), a), load(b + 2 * lanes), a);
    mixed = add_dot<0>(add_dot<2>(mixed, load(b), a), load(b + lanes), a);
    mixed = add_dot<1>(add_dot<3>(mixed, load(b + 2 * lanes), a), load(b + 3 * lanes), a);
  }
  [[nodiscard]] HORNBEAM_INLINE Vec joined() const {
    return fma(256, vcvtq_f32_s32(high), vcvtq_f32_s32(mixed));
  }
};

/// `Rows` rows of the piece `p` from `row` on, times the strip of `column`.
template <std::size_t Rows>
void multiply_digit_tile(const Product& p, const DigitRows& a, std::size_t row,
                         std::size_t column) {
  const std::size_t steps = divide_up(p.panels.depth, digit_step);
  const float* const strip = p.b + column / lanes * strip_size(steps * digit_step);
  DigitSums digits[Rows];
  HORNBEAM_UNROLL for (std::size_t r = 0; r < Rows; ++r)
      digits[r] = {vdupq_n_s32(0), vdupq_n_s32(0)};
  for (std::size_t k = 0; k < steps; ++k) {
    const float* const b = strip + strip_size(k * digit_step);
    __builtin_prefetch(b + strip_size(steps * digit_step));
    HORNBEAM_UNROLL for (std::size_t r = 0; r < Rows; ++r) digits[r].add_step(a.steps[row + r][k],
                                                                              b);
  }
  const Vec bias = p.bias ? load(p.bias + column) : splat(0);
  Vec sums[Rows][1];
  HORNBEAM_UNROLL for (std::size_t r = 0; r < Rows; ++r) {
    sums[r][0] = fma(a.units[row + r], digits[r].joined() * load(strip), bias);
  }
  if (p.skip) add_tile(p.skip + row * p.skip_stride + column, p.skip_stride, sums);
  store_tile(sums, p.c + row * p.c_stride + column, p.c_stride);
}

/// `p` is one piece of one slab, for at most DigitRows::most rows. It is not activated.
inline void multiply_digit_piece(const Product& p) {
  DigitRows a;
  a.set(p);
  for (std::size_t column = 0; column < p.panels.columns; column += lanes) {
    std::size_t row = 0;
    for (; row + 8 <= p.rows; row += 8) multiply_digit_tile<8>(p, a, row, column);
    for (; row + 4 <= p.rows; row += 4) multiply_digit_tile<4>(p, a, row, column);
    for (; row < p.rows; ++row) multiply_digit_tile<1>(p, a, row, column);
  }
}

inline void multiply_digits(const Product& whole) {
  const std::size_t depth = whole.panels.depth;
  for (std::size_t row = 0; row < whole.rows; row += DigitRows::most) {
    const Product block = whole.with_rows({row, std::min(row + DigitRows::most, whole.rows)});
    for (std::size_t left = 0; left < whole.panels.columns; left += slab_columns) {
      Product p = block.with_columns({left, std::min(left + slab_columns, whole.panels.columns)},
                                     whole.b + digits_size(depth, left));
      for (std::size_t top = 0; top < depth; top += digit_piece) {
        p.panels.depth = std::min(digit_piece, depth - top);
        multiply_digit_piece(p);
        p.add_next_piece(digits_size(p.panels.depth, p.panels.columns));
      }
    }
    activate(whole.activation, {block.c, block.c_stride, block.rows, block.panels.columns});
  }
}

inline constexpr IntegerFormat dot_products{digits_size, pack_digits, multiply_digits};
