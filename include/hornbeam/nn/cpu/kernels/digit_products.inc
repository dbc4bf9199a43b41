// Matrix products of digits, by long multiplication. Products of the lowest places are left out:
// together they are as small as the rounding of the digits. Registers 0 to 2 hold the sums of each
// place, 3 to 5 the digits of the inputs, and 6 and 7 those of the weights.

template <int Digits>
HORNBEAM_INLINE void load_inputs(const Places<Digits>& a) {
  load_tile<3>(a[0].lines[0]);
  load_tile<4>(a[1].lines[0]);
  if constexpr (Digits == 3) load_tile<5>(a[2].lines[0]);
}

template <int Digits>
HORNBEAM_INLINE void add_step(const float* weights, std::size_t digit_stride) {
  load_tile<6>(weights);
  add_tile_product<0, 3, 6>();
  load_tile<7>(weights + digit_stride);
  add_tile_product<1, 4, 6>();
  if constexpr (Digits == 3) add_tile_product<2, 5, 6>();
  add_tile_product<1, 3, 7>();
  if constexpr (Digits == 3) {
    load_tile<6>(weights + 2 * digit_stride);
    add_tile_product<2, 4, 7>();
    add_tile_product<2, 3, 6>();
  }
}

/// Leaves the sums in their registers. Inputs of a single step stay in theirs from strip to strip.
template <int Digits>
HORNBEAM_INLINE void sum_strip(const DigitRows<Digits>& a, const float* strip, std::size_t depth,
                               bool first) {
  clear_tile<0>();
  clear_tile<1>();
  clear_tile<2>();
  for (std::size_t k = 0; k < depth; k += step_depth) {
    if (first || depth > step_depth) load_inputs<Digits>(a.steps[k / step_depth]);
    add_step<Digits>(strip + strip_size<Digits>(k), lines_of_step(depth - k) * line_floats);
  }
}

template <int Digits>
HORNBEAM_INLINE void store_sums(Places<Digits>& sums) {
  store_tile<0>(sums[0]);
  store_tile<1>(sums[1]);
  if constexpr (Digits == 3) store_tile<2>(sums[2]);
}

template <int Digits>
HORNBEAM_INLINE Vec join(const Places<Digits>& sums, std::size_t row) {
  Vec sum{};
  HORNBEAM_UNROLL for (int d = 0; d < Digits; ++d) {
    const Vec place =
        __builtin_convertvector(reinterpret_cast<Ints>(load(sums[d].lines[row])), Vec);
    sum = d == 0 ? place : fma(256, sum, place);
  }
  return sum;
}

/// Into the second cache only, since the first is full with the present block.
HORNBEAM_INLINE void fetch(const char* line) { __builtin_prefetch(line, 0, 2); }

/// The product of one block. `Plain` is for Winograd's, which have nothing to add or activate.
template <int Digits, bool Plain>
class BlockProduct {
 public:
  explicit BlockProduct(const Product& p)
      : p_(p),
        strip_(strip_size<Digits>(p.panels.depth)),
        next_(reinterpret_cast<const char*>(strip_at(p.panels.columns))),
        pace_(divide_up(strip_ * sizeof(float), p.rows)) {}

  /// A tile cannot be read soon after it was written, so rows are split a turn before their use,
  /// and sums are joined a turn after it.
  void run() {
    split_rows(0);
    for (std::size_t row = 0; row < p_.rows; row += lanes) {
      for (std::size_t column = 0; column < p_.panels.columns; column += lanes) {
        sum_strip(rows_[turn(row)], strip_at(column), p_.panels.depth, column == 0);
        column == 0 ? split_rows(row + lanes) : write(row, column - lanes);
        store_sums<Digits>(sums_[turn(column)]);
      }
      write(row, p_.panels.columns - lanes);
    }
  }

 private:
  static std::size_t turn(std::size_t index) { return index / lanes % 2; }

  [[nodiscard]] const float* strip_at(std::size_t column) const {
    return p_.b + column / lanes * strip_;
  }

  void split_rows(std::size_t row) {
    if (row >= p_.rows) return;
    rows_[turn(row)].set(p_.a + row * p_.a_stride, p_.a_stride, std::min(lanes, p_.rows - row),
                         p_.panels.depth);
  }

  /// Each row also fetches its share of the next block.
  HORNBEAM_INLINE void write(std::size_t row, std::size_t column) {
    const Patch c{p_.c + row * p_.c_stride + column, p_.c_stride, std::min(lanes, p_.rows - row),
                  lanes};
    const float* skip = p_.skip ? p_.skip + row * p_.skip_stride + column : nullptr;
    const float* row_units = rows_[turn(row)].units;
    const Places<Digits>& sums = sums_[turn(column)];
    const Vec units = load(strip_at(column));
    const Vec bias = p_.bias ? load(p_.bias + column) : splat(0);
    const Vec floor = splat(floor_of(p_.activation));
    const std::size_t pace = pace_;
    const char* next = next_;
    next_ += c.rows * pace;
    for (std::size_t r = 0; r < c.rows; ++r, next += pace) {
      fetch(next);
      for (std::size_t i = line_bytes; i < pace; i += line_bytes) fetch(next + i);
      Vec sum = join<Digits>(sums, r) * units;
      if constexpr (Plain) {
        sum *= row_units[r];
      } else {
        sum = fma(row_units[r], sum, bias);
        sum = max(floor, skip ? sum + load(skip + r * p_.skip_stride) : sum);
      }
      store(c.data + r * c.stride, sum);
    }
    if constexpr (!Plain) finish(p_.activation, c);
  }

  DigitRows<Digits> rows_[2];
  Places<Digits> sums_[2];
  Product p_;
  std::size_t strip_;
  const char* next_;
  std::size_t pace_;
};

template <int Digits>
void multiply_block(const Product& p) {
  if (!p.bias && !p.skip && p.activation == Activation::identity) {
    BlockProduct<Digits, true>(p).run();
  } else {
    BlockProduct<Digits, false>(p).run();
  }
}

/// A Unit must be alive on this thread.
template <int Digits>
void multiply_digits(const Product& whole) {
  const std::size_t slab = packed_size<Digits>(whole.panels.depth, slab_columns);
  for (std::size_t left = 0; left < whole.panels.columns; left += slab_columns) {
    Product p = whole.with_columns({left, std::min(left + slab_columns, whole.panels.columns)},
                                   whole.b + left / slab_columns * slab);
    for (std::size_t top = 0; top < whole.panels.depth; top += block_depth) {
      p.panels.depth = std::min(block_depth, whole.panels.depth - top);
      p.activation =
          top + block_depth < whole.panels.depth ? Activation::identity : whole.activation;
      multiply_block<Digits>(p);
      p.add_next_piece(p.panels.columns / lanes * strip_size<Digits>(p.panels.depth));
    }
  }
}

template <int Digits>
inline constexpr IntegerFormat digits{packed_size<Digits>, pack_digits<Digits>,
                                      multiply_digits<Digits>};

/// A step that is only partly filled costs as much as a whole one, which shallow matrices feel.
template <int Digits>
const IntegerFormat* digits_for(std::size_t depth) {
  return depth == step_depth || depth >= 2 * step_depth ? &digits<Digits> : nullptr;
}
