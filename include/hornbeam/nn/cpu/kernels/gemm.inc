// Matrix products, and the layers that are little else.

/// All rows of a times one piece of one panel of b, with the fields of a Product.
struct Strip {
  const float* a;
  std::size_t a_stride;
  const float* b;
  std::size_t depth;
  float* c;
  std::size_t c_stride;
  const float* bias = nullptr;
  const float* skip = nullptr;
  std::size_t skip_stride = 0;
  Activation activation = Activation::identity;
};

/// Weights are stored in the order of their use. Each tile fetches a share of the next strip's, so
/// that the wait for memory is spread over all the arithmetic.
struct Lookahead {
  const char* next;
  std::size_t pace;  ///< Bytes for each turn of a loop; at most two cache lines.
};

constexpr std::size_t pace_of(std::size_t width, std::size_t tiles) {
  return std::min(divide_up(width * sizeof(float), tiles), 2 * line_bytes);
}

struct FloatingPoint {
  HORNBEAM_INLINE static Vec add(Vec a, Vec b, Vec sum) { return fma(a, b, sum); }
};

template <class Sum = FloatingPoint, std::size_t Rows, std::size_t Vectors>
HORNBEAM_INLINE void accumulate(const Strip& strip, std::size_t row, Lookahead& ahead,
                                Vec (&sums)[Rows][Vectors]) {
  const std::size_t a_stride = strip.a_stride;
  const float* a = strip.a + row * a_stride;
  const float* b = strip.b;
  const float* const end = a + strip.depth;
  do {
    HORNBEAM_PREFETCH(ahead.next);
    if (Vectors * sizeof(Vec) > line_bytes && ahead.pace > line_bytes) {
      HORNBEAM_PREFETCH(ahead.next + line_bytes);
    }
    ahead.next += ahead.pace;
    Vec weights[Vectors];
    HORNBEAM_UNROLL for (std::size_t v = 0; v < Vectors; ++v) weights[v] = load(b + v * lanes);
    HORNBEAM_UNROLL for (std::size_t r = 0; r < Rows; ++r) {
      const Vec x = splat(a[r * a_stride]);
      HORNBEAM_UNROLL for (std::size_t v = 0; v < Vectors; ++v) {
        sums[r][v] = Sum::add(x, weights[v], sums[r][v]);
      }
    }
    b += Vectors * lanes;
  } while (++a != end);
}

template <std::size_t Rows, std::size_t Vectors>
HORNBEAM_INLINE void store_tile(const Vec (&sums)[Rows][Vectors], float* to, std::size_t stride) {
  HORNBEAM_UNROLL for (std::size_t r = 0; r < Rows; ++r, to += stride) {
    HORNBEAM_UNROLL for (std::size_t v = 0; v < Vectors; ++v) store(to + v * lanes, sums[r][v]);
  }
}

template <std::size_t Rows, std::size_t Vectors>
HORNBEAM_INLINE void add_tile(const float* from, std::size_t stride, Vec (&sums)[Rows][Vectors]) {
  HORNBEAM_UNROLL for (std::size_t r = 0; r < Rows; ++r, from += stride) {
    HORNBEAM_UNROLL for (std::size_t v = 0; v < Vectors; ++v) sums[r][v] += load(from + v * lanes);
  }
}

template <std::size_t Rows, std::size_t Vectors>
HORNBEAM_INLINE void rectify_tile(Vec (&sums)[Rows][Vectors]) {
  HORNBEAM_UNROLL for (std::size_t r = 0; r < Rows; ++r) {
    HORNBEAM_UNROLL for (Vec& sum : sums[r]) sum = max(splat(0), sum);
  }
}

/// Computes rows `first` up to `last` of a strip, in register tiles. Returns where to fetch next.
template <std::size_t Rows, std::size_t Vectors>
const char* multiply_tiles(const Strip& strip, std::size_t first, std::size_t last,
                           Lookahead ahead) {
  for (std::size_t row = first; row < last; row += Rows) {
    Vec sums[Rows][Vectors];
    HORNBEAM_UNROLL for (std::size_t v = 0; v < Vectors; ++v) {
      const Vec start = strip.bias ? load(strip.bias + v * lanes) : splat(0);
      HORNBEAM_UNROLL for (std::size_t r = 0; r < Rows; ++r) sums[r][v] = start;
    }
    accumulate(strip, row, ahead, sums);
    if (strip.skip) add_tile(strip.skip + row * strip.skip_stride, strip.skip_stride, sums);
    if (strip.activation == Activation::relu) rectify_tile(sums);
    const Patch c{strip.c + row * strip.c_stride, strip.c_stride, Rows, Vectors * lanes};
    store_tile(sums, c.data, c.stride);
    finish(strip.activation, c);
  }
  return ahead.next;
}

/// A narrow panel leaves registers for more rows. Eight is as many as have their addresses in
/// registers too.
inline constexpr std::size_t max_tile_rows = 8;

constexpr std::size_t most_rows(std::size_t vectors) {
  return std::min(max_tile_rows, tile_rows * panel_vectors / vectors);
}

template <class Indices>
struct TileKernels;

/// By [vectors - 1][rows - 1].
template <std::size_t... I>
struct TileKernels<std::index_sequence<I...>> {
  static constexpr decltype(&multiply_tiles<1, 1>) table[] = {
      multiply_tiles<std::min(I % max_tile_rows + 1, most_rows(I / max_tile_rows + 1)),
                     I / max_tile_rows + 1>...};
};

/// How the rows of strips of one width are cut into tiles. A tile of very few rows would wait on
/// its own sums, so the heights differ by at most one.
struct Cut {
  std::size_t width = 0;
  std::size_t height = 0;     ///< Of the lower tiles.
  std::size_t tall_rows = 0;  ///< Rows in the tiles that are one higher.
  std::size_t pace = 0;

  static Cut of(std::size_t rows, std::size_t width) {
    const std::size_t tiles = divide_up(rows, most_rows(width / lanes));
    return {width, rows / tiles, rows % tiles * (rows / tiles + 1), pace_of(width, tiles)};
  }

  HORNBEAM_INLINE void multiply(const Strip& strip, std::size_t rows) const {
    using Table = TileKernels<std::make_index_sequence<max_tile_rows * panel_vectors>>;
    const auto* kernel = Table::table + (width / lanes - 1) * max_tile_rows + height - 1;
    const char* next = reinterpret_cast<const char*>(strip.b + strip.depth * width);
    if (tall_rows > 0) next = kernel[1](strip, 0, tall_rows, {next, pace});
    kernel[0](strip, tall_rows, rows, {next, pace});
  }
};

/// Keeps a strip's weights well within the second cache.
inline constexpr std::size_t max_depth = 512;

inline void multiply(const Product& p) {
  if (p.rows == 0 || p.panels.columns == 0) return;
  if (p.panels.integers) return p.panels.integers->multiply(p);
  const std::size_t depth = p.panels.depth;
  const std::size_t piece =
      depth <= max_depth ? depth : divide_up(depth, divide_up(depth, max_depth));
  Cut cut;
  for (std::size_t first = 0; first < p.panels.columns; first += p.panels.width) {
    const std::size_t width = p.panels.width_at(first);
    if (width != cut.width) cut = Cut::of(p.rows, width);
    const float* bias = p.bias ? p.bias + first : nullptr;
    const float* skip = p.skip ? p.skip + first : nullptr;
    std::size_t skip_stride = p.skip_stride;
    for (std::size_t k = 0; k < depth; k += piece) {
      const Activation activation = k + piece < depth ? Activation::identity : p.activation;
      cut.multiply(
          {p.a + k, p.a_stride, p.b + first * depth + k * width, std::min(piece, depth - k),
           p.c + first, p.c_stride, bias, skip, skip_stride, activation},
          p.rows);
      // Later pieces add to the first.
      bias = nullptr;
      skip = p.c + first;
      skip_stride = p.c_stride;
    }
  }
}

/// For runs of channels that are not whole vectors, and so cannot pass for rows of a matrix.
inline void multiply_runs(Product product, std::size_t outputs, const View& x, const View& y,
                          const Chunk& chunk) {
  const std::size_t runs = y.shape.channels / outputs;
  product.c = chunk.scratch;
  const Range vectors = chunk.part.of(chunk.vectors(y));
  for (std::size_t v = vectors.first; v < vectors.last; ++v) {
    for (std::size_t first = 0; first < runs; first += unfolded_points) {
      product.rows = std::min(unfolded_points, runs - first);
      product.a = x.at(v) + first * product.a_stride;
      multiply(product);
      copy_runs(product.c, product.c_stride, y.at(v) + first * outputs, outputs, product.rows,
                outputs);
    }
    std::fill(y.at(v) + y.shape.channels, y.at(v + 1), 0.0f);
  }
}

/// The share of a layer with few rows, whose time goes to reading its weights.
inline Product columns_of(const Product& whole, const Part& part) {
  const Panels& panels = whole.panels;
  const std::size_t grain = panels.integers ? slab_columns : panels.width;
  const std::size_t size =
      panels.integers ? panels.integers->size(panels.depth, grain) : panels.depth * grain;
  const Range columns = part.of(panels.columns, grain);
  return whole.with_columns(columns, whole.b + columns.first / grain * size);
}

inline void run(const step::Dense& dense, const Step& step, const Chunk& chunk) {
  const View x = chunk.tensor(step.inputs[slot::x]);
  const View skip = chunk.tensor(step.inputs[slot::skip]);
  const View y = chunk.tensor(step.output);
  const Panels& panels = dense.panels;
  const std::size_t runs = y.shape.channels / dense.outputs;
  const Product product{chunk.vectors(y) * runs,
                        x.data,
                        runs == 1 ? x.stride : x.shape.channels / runs,
                        dense.weights,
                        panels,
                        y.data,
                        panels.columns,
                        dense.bias,
                        skip.data,
                        skip.stride,
                        dense.activation};
  if (runs * product.a_stride == x.stride && (runs == 1 || dense.outputs % lanes == 0)) {
    multiply(y.shape.spatial ? product.with_rows(chunk.part.of(product.rows, row_grain))
                             : columns_of(product, chunk.part));
  } else {
    multiply_runs(product, dense.outputs, x, y, chunk);
  }
}

inline void run(const step::Unfold& conv, const Step& step, const Chunk& chunk) {
  const View x = chunk.tensor(step.inputs[slot::x]);
  const View skip = chunk.tensor(step.inputs[slot::skip]);
  const View y = chunk.tensor(step.output);
  const std::size_t depth = conv.panels.depth;
  for (std::size_t row = 0; row < chunk.rows(); ++row) {
    const Board board = chunk.boards[row];
    const View source{chunk.start(x, row), x.stride, x.shape};
    const Range points = chunk.points_of(row);
    for (std::size_t first = points.first; first < points.last; first += unfolded_points) {
      const std::size_t count = std::min(unfolded_points, points.last - first);
      for (std::size_t i = 0; i < count; ++i) {
        unfold(source, board, conv.window, static_cast<int>(first + i), chunk.scratch + i * depth);
      }
      const std::size_t at = chunk.starts[row] + first;
      multiply({count, chunk.scratch, depth, conv.weights, conv.panels, y.at(at), y.stride,
                conv.bias, skip.at(at), skip.stride, conv.activation});
    }
  }
}
