// From floats to fixed point; see ../fixed_point.hpp.

/// Keeps the unit of a vector of zeros finite.
inline constexpr float least_square = 1e-30f;

/// Rounds each lane of two vectors to 16 bits, and joins them. Adding 1.5 * 2^23 leaves the nearest
/// integer in the lowest bits of a float.
HORNBEAM_INLINE Vec round_pair(Vec low, Vec high, Vec factor) {
  const Vec shift = splat(12'582'912);
  return join_low_halves(fma(low, factor, shift), fma(high, factor, shift));
}

/// Up to `lanes` rows of floats, whose depth is whole vectors.
struct FloatRows {
  const float* data;
  std::size_t stride;
  std::size_t count;
  std::size_t depth;

  /// One in each lane.
  [[nodiscard]] HORNBEAM_INLINE Vec squared_lengths() const {
    Vec sums[lanes];
    HORNBEAM_UNROLL for (std::size_t r = 0; r < lanes; r += 4) {
      const float* from[4];
      HORNBEAM_UNROLL for (std::size_t i = 0; i < 4; ++i) {
        from[i] = data + std::min(r + i, count - 1) * stride;
        sums[r + i] = splat(least_square);
      }
      for (std::size_t k = 0; k < depth && r < count; k += lanes) {
        HORNBEAM_UNROLL for (std::size_t i = 0; i < 4; ++i) {
          sums[r + i] = fma(load(from[i] + k), load(from[i] + k), sums[r + i]);
        }
      }
    }
    return reduce_each<false>(sums);
  }

  /// Writes the pairs of each row, and its unit `unit_offset` floats after their start.
  HORNBEAM_INLINE void round(Vec factors, Vec units, float* to, std::size_t to_stride,
                             std::size_t unit_offset) const {
    float factor_of[lanes];
    float unit_of[lanes];
    store(factor_of, factors);
    store(unit_of, units);
    const float* from = data;
    const std::size_t whole = depth / (2 * lanes) * lanes;
    for (std::size_t r = 0; r < count; ++r, from += stride, to += to_stride) {
      const Vec factor = splat(factor_of[r]);
      for (std::size_t k = 0; k < whole; k += lanes) {
        store(to + k, round_pair(load(from + 2 * k), load(from + 2 * k + lanes), factor));
      }
      if (2 * whole < depth) store(to + whole, round_pair(load(from + 2 * whole), Vec{}, factor));
      to[unit_offset] = unit_of[r];
    }
  }
};

/// A NaN or an infinity in a row makes its unit one, and so still reaches the outputs.
inline void round_rows(const float* from, std::size_t stride, std::size_t rows, std::size_t depth,
                       float* to, std::size_t to_stride) {
  constexpr std::size_t groups = 4;  // Each waits long for its root, so several are under way.
  const fixed::Layout layout(lanes, depth);
  for (std::size_t top = 0; top < rows; top += groups * lanes) {
    const std::size_t count = std::min(groups, divide_up(rows - top, lanes));
    for (std::size_t piece = 0; piece < layout.pieces; ++piece) {
      const std::size_t first = piece * layout.piece;
      FloatRows group[groups];
      Vec factors[groups];
      Vec units[groups];
      for (std::size_t i = 0, r = top; i < count; ++i, r += lanes) {
        group[i] = {from + r * stride + 2 * first, stride, std::min(lanes, rows - r),
                    std::min(2 * layout.piece, depth - 2 * first)};
        const Vec lengths = root(group[i].squared_lengths());
        factors[i] = fixed::row_length / lengths;
        units[i] = lengths * (1 / fixed::row_length);
      }
      for (std::size_t i = 0, r = top; i < count; ++i, r += lanes) {
        group[i].round(factors[i], units[i], to + r * to_stride + first, to_stride,
                       layout.pairs + piece - first);
      }
    }
  }
}

/// Up to a slab of the columns of one piece of a matrix. Both passes take them line by line, as a
/// column's values would all compete for one set of the cache.
class FloatColumns {
 public:
  FloatColumns(const float* data, std::size_t stride, std::size_t depth, std::size_t count)
      : data_(data), stride_(stride), depth_(depth) {
    Vec squares[slab_columns / lanes];
    Vec greatest[slab_columns / lanes];
    for (std::size_t i = 0; i < count / lanes; ++i) squares[i] = greatest[i] = splat(least_square);
    for (std::size_t k = 0; k < depth; k += 4) {
      for (std::size_t i = 0; i < count / lanes; ++i) {
        Vec sum = squares[i];
        Vec most = greatest[i];
        HORNBEAM_UNROLL for (std::size_t j = 0; j < 4; ++j) {
          const Vec x = at(k + j, i * lanes);
          sum += x * x;
          most = max(most, x * x);
        }
        squares[i] = sum;
        greatest[i] = most;
      }
    }
    for (std::size_t i = 0; i < count / lanes; ++i) {
      units_[i] = max(root(greatest[i]) / fixed::largest, root(squares[i]) / fixed::column_length);
      factors_[i] = 1 / units_[i];
    }
  }

  [[nodiscard]] HORNBEAM_INLINE Vec units(std::size_t column) const {
    return units_[column / lanes];
  }

  /// Writes `lanes` lines of pairs of one vector of columns, from line `first` on.
  HORNBEAM_INLINE void round(std::size_t first, std::size_t column, float* to,
                             std::size_t to_stride) const {
    const Vec factor = factors_[column / lanes];
    HORNBEAM_UNROLL for (std::size_t i = 0; i < lanes; ++i) {
      const std::size_t k = 2 * first + i;
      store(to + i * to_stride, round_pair(at(k, column), at(k + lanes, column), factor));
    }
  }

 private:
  [[nodiscard]] HORNBEAM_INLINE Vec at(std::size_t k, std::size_t column) const {
    return k < depth_ ? load(data_ + k * stride_ + column) : splat(0);
  }

  const float* data_;
  std::size_t stride_;
  std::size_t depth_;
  Vec units_[slab_columns / lanes];
  Vec factors_[slab_columns / lanes];
};

/// Where a step leaves blocks of vectors: as floats, in fixed point, or both. It rounds each block
/// while that is in the first cache.
struct Destination {
  View floats;
  View rounded;
  float* scratch;

  Destination(const Step& step, const Chunk& chunk)
      : floats(chunk.tensor(step.output)),
        rounded(chunk.tensor(step.rounded)),
        scratch(chunk.scratch) {}

  /// For up to `rounded_block` vectors.
  [[nodiscard]] float* block(std::size_t first) const {
    return floats.data ? floats.at(first) : scratch;
  }
  void end_block(std::size_t first, std::size_t count) const {
    if (!rounded.data) return;
    round_rows(block(first), floats.stride, count, floats.stride, rounded.at(first),
               rounded.stride);
  }
};

inline void run(const step::Round& round, const Step& step, const Chunk& chunk) {
  const View x = chunk.tensor(step.inputs[slot::x]);
  const View y = chunk.tensor(step.output);
  const std::size_t runs = x.stride / round.depth;
  const std::size_t stride = y.stride / runs;
  const Range rows = chunk.part.of(chunk.vectors(x) * runs, row_grain);
  round_rows(x.data + rows.first * round.depth, round.depth, rows.size(), round.depth,
             y.data + rows.first * stride, stride);
}
