// Matrix products in fixed point; see ../fixed_point.hpp. An instruction set that gains from them
// includes this after all.inc. The elements of a and b are pairs of integers, and the sums are
// integers too, but all of them pass through floats.

/// A way to multiply pairs, for processors on which `Sum::add` is one instruction.
template <class Sum>
struct OneInstruction {
  /// The largest register tile.
  static constexpr std::size_t rows = tile_rows;
  static constexpr std::size_t vectors = panel_vectors;
  /// The pairs that one turn of the loop takes.
  static constexpr std::size_t steps = 1;

  /// The products of the strip's tile that starts at `row`.
  template <std::size_t Rows, std::size_t Vectors>
  HORNBEAM_INLINE static void sum(const Strip& strip, std::size_t row, Lookahead& ahead,
                                  Vec (&sums)[Rows][Vectors]) {
    HORNBEAM_UNROLL for (std::size_t r = 0; r < Rows; ++r) {
      HORNBEAM_UNROLL for (std::size_t v = 0; v < Vectors; ++v) sums[r][v] = splat(0);
    }
    accumulate<Sum>(strip, row, ahead, sums);
  }
};

/// `row_units` is that of the tile's first row. Those of the columns lie just before the weights.
template <std::size_t Rows, std::size_t Vectors>
HORNBEAM_INLINE void to_floats(const Strip& strip, const float* row_units,
                               Vec (&sums)[Rows][Vectors]) {
  HORNBEAM_UNROLL for (std::size_t v = 0; v < Vectors; ++v) {
    const Vec units = load(strip.b - (Vectors - v) * lanes);
    const Vec bias = strip.bias ? load(strip.bias + v * lanes) : splat(0);
    HORNBEAM_UNROLL for (std::size_t r = 0; r < Rows; ++r) {
      const Vec sum = __builtin_convertvector(reinterpret_cast<Ints>(sums[r][v]), Vec);
      sums[r][v] = fma(row_units[r * strip.a_stride], sum * units, bias);
    }
  }
}

/// The rows and columns of `p` are whole tiles. It applies no activation but a ReLU.
template <class Tile, std::size_t Rows, std::size_t Vectors>
void multiply_fixed_tiles(const Product& p, const fixed::Layout& layout) {
  constexpr std::size_t width = Vectors * lanes;
  constexpr std::size_t least_lead = 4096;  // Bytes that arrive from memory while one is awaited.
  const std::size_t rows = p.rows;
  const std::size_t pace = pace_of(Tile::steps * width, rows / Rows);
  const std::size_t lead = std::max(least_lead, (layout.piece + 1) * width * sizeof(float));
  const float* b = p.b;
  for (std::size_t first = 0; first < p.panels.columns; first += width) {
    Strip strip{p.a,
                p.a_stride,
                b,
                0,
                p.c + first,
                p.c_stride,
                p.bias ? p.bias + first : nullptr,
                p.skip ? p.skip + first : nullptr,
                p.skip_stride};
    for (std::size_t piece = 0; piece < layout.pieces; ++piece) {
      strip.b = b + width;
      strip.depth = layout.pairs_of(piece);
      const float* const row_units = p.a + layout.pairs + piece;
      const bool rectifies = p.activation == Activation::relu && piece + 1 == layout.pieces;
      Lookahead ahead{reinterpret_cast<const char*>(b) + lead, pace};
      for (std::size_t row = 0; row < rows; row += Rows) {
        Vec sums[Rows][Vectors];
        Tile::sum(strip, row, ahead, sums);
        to_floats(strip, row_units + row * strip.a_stride, sums);
        if (strip.skip) add_tile(strip.skip + row * strip.skip_stride, strip.skip_stride, sums);
        if (rectifies) rectify_tile(sums);
        store_tile(sums, strip.c + row * strip.c_stride, strip.c_stride);
      }
      // Later pieces add to the first.
      b = strip.b + strip.depth * width;
      strip.a += strip.depth;
      strip.bias = nullptr;
      strip.skip = strip.c;
      strip.skip_stride = strip.c_stride;
    }
  }
}

template <class Tile, class Indices = std::make_index_sequence<Tile::rows * Tile::vectors>>
struct FixedKernels;

/// By [vectors - 1][rows - 1].
template <class Tile, std::size_t... I>
struct FixedKernels<Tile, std::index_sequence<I...>> {
  static constexpr decltype(&multiply_fixed_tiles<Tile, 1, 1>) table[] = {
      multiply_fixed_tiles<Tile, I % Tile::rows + 1, I / Tile::rows + 1>...};
};

/// The columns of `p` are panels of that many vectors. A tile of very few rows would wait on its
/// own sums, so the heights differ by at most one.
template <class Tile>
HORNBEAM_INLINE void multiply_fixed_panels(const Product& p, const fixed::Layout& layout,
                                           std::size_t vectors) {
  const auto* by_height = FixedKernels<Tile>::table + (vectors - 1) * Tile::rows;
  if (p.rows % Tile::rows == 0) return by_height[Tile::rows - 1](p, layout);
  const std::size_t tiles = divide_up(p.rows, Tile::rows);
  const std::size_t height = p.rows / tiles;
  const std::size_t tall_rows = p.rows % tiles * (height + 1);
  if (tall_rows > 0) by_height[height](p.with_rows({0, tall_rows}), layout);
  by_height[height - 1](p.with_rows({tall_rows, p.rows}), layout);
}

/// Takes the rows in blocks, whose inputs stay in cache while all the weights pass.
template <class Tile>
void multiply_fixed(const Product& whole) {
  constexpr std::size_t most_rows = 64;
  const fixed::Layout layout(lanes, whole.panels.depth);
  const std::size_t columns = whole.panels.columns;
  const std::size_t rest = columns % (Tile::vectors * lanes);
  const std::size_t blocks = divide_up(whole.rows, most_rows);
  for (std::size_t block = 0; block < blocks; ++block) {
    const Product p = whole.with_rows(Part{block, blocks}.of(whole.rows, Tile::rows));
    const std::size_t first = columns - rest;
    multiply_fixed_panels<Tile>(p.with_columns({0, first}, p.b), layout, Tile::vectors);
    if (rest > 0) {
      multiply_fixed_panels<Tile>(p.with_columns({first, columns}, p.b + first * layout.lines()),
                                  layout, rest / lanes);
    }
    finish(p.activation, {p.c, p.c_stride, p.rows, columns});
  }
}

inline std::size_t fixed_size(std::size_t depth, std::size_t columns) {
  return fixed::Layout(lanes, depth).lines() * columns;
}

template <std::size_t Vectors>
void pack_fixed(const float* from, std::size_t stride, std::size_t depth, std::size_t columns,
                float* to) {
  const fixed::Layout layout(lanes, depth);
  for (std::size_t piece = 0; piece < layout.pieces; ++piece) {
    const std::size_t top = 2 * piece * layout.piece;
    const FloatColumns floats(from + top * stride, stride, std::min(2 * layout.piece, depth - top),
                              columns);
    for (std::size_t line = 0; line < layout.pairs_of(piece); line += lanes) {
      for (std::size_t c = 0; c < columns; c += lanes) {
        const std::size_t first = c - c % (Vectors * lanes);
        const std::size_t width = std::min(Vectors * lanes, columns - first);
        float* const units =
            to + first * layout.lines() + piece * (1 + layout.piece) * width + c - first;
        if (line == 0) store(units, floats.units(c));
        floats.round(line, c, units + (1 + line) * width, width);
      }
    }
  }
}

template <class Tile>
inline constexpr IntegerFormat fixed_point{fixed_size, pack_fixed<Tile::vectors>,
                                           multiply_fixed<Tile>, true};
