// 3x3 convolution by Winograd's minimal filtering (Lavin and Gray, 2016); see Tiling.
// Transformed tiles lie in the scratch space as [value of the tile][tile][channel].

/// The products are small and many, so calls and tests between their register tiles would cost 3%.
/// This needs rows and columns that make whole tiles, and gives the same bits as `multiply`.
template <std::size_t Rows>
void multiply_whole_tiles(const Product& p, std::size_t products) {
  constexpr std::size_t width = panel_vectors * lanes;
  const std::size_t plane = p.a - p.c;
  const std::size_t pace = pace_of(width, p.rows / Rows);
  Strip strip{p.a, p.a_stride, p.b, p.panels.depth, p.c, p.c_stride};
  for (; products > 0; --products, strip.a += plane, strip.c += plane) {
    for (std::size_t first = 0; first < p.panels.columns; first += width) {
      const float* next = strip.b + strip.depth * width;
      Lookahead ahead{reinterpret_cast<const char*>(next), pace};
      for (std::size_t row = 0; row < p.rows; row += Rows) {
        Vec sums[Rows][panel_vectors] = {};
        accumulate<FloatingPoint>(strip, row, ahead, sums);
        store_tile(sums, strip.c + row * strip.c_stride + first, strip.c_stride);
      }
      strip.b = next;
    }
  }
}

/// `p` is the first product. Each overwrites the input of the one before it, which halves the cache
/// that is needed.
inline void multiply_planes(const step::Winograd& conv, Product p) {
  const std::size_t products = conv.tiling.products();
  if (!p.panels.integers && p.panels.depth <= max_depth &&
      p.panels.columns % (panel_vectors * lanes) == 0) {
    if (conv.four_rows && p.rows % 4 == 0) return multiply_whole_tiles<4>(p, products);
    if (p.rows % tile_rows == 0) return multiply_whole_tiles<tile_rows>(p, products);
  }
  const std::size_t plane = p.a - p.c;
  const std::size_t matrix = p.panels.stored_size();
  for (std::size_t i = 0; i < products; ++i, p.a += plane, p.b += matrix, p.c += plane) multiply(p);
}

template <class Tiles>
void convolve(const step::Winograd& conv, const Step& step, const Chunk& chunk) {
  const View x = chunk.tensor(step.inputs[slot::x]);
  const View skip = chunk.tensor(step.inputs[slot::skip]);
  const View y = chunk.tensor(step.output);
  constexpr Tiling tiling = Tiles::tiling;
  std::size_t tiles = 0;
  for (const Board board : chunk.boards) tiles += tiling.tiles(board);
  const std::size_t plane = tile_plane_size(tiles, std::max(x.stride, y.stride));

  float* to = chunk.scratch + plane;
  for (std::size_t row = 0; row < chunk.rows(); ++row) {
    const Board board = chunk.boards[row];
    Tiles::transform({chunk.start(x, row), x.stride, x.shape}, board, chunk.zeros, to, plane);
    to += tiling.tiles(board) * x.stride;
  }
  multiply_planes(conv, {tiles, chunk.scratch + plane, x.stride, conv.weights, conv.panels,
                         chunk.scratch, y.stride});
  const float* from = chunk.scratch;
  for (std::size_t row = 0; row < chunk.rows(); ++row) {
    const Board board = chunk.boards[row];
    Tiles::restore(conv, from, plane, board, chunk.start(skip, row), chunk.start(y, row));
    from += tiling.tiles(board) * y.stride;
  }
}

inline void run(const step::Winograd& conv, const Step& step, const Chunk& chunk) {
  if (conv.tiling.wide()) return convolve<WideTiles>(conv, step, chunk);
  if (conv.tiling.width == 4) return convolve<SquareTiles<4>>(conv, step, chunk);
  convolve<SquareTiles<5>>(conv, step, chunk);
}

HORNBEAM_INLINE Vec combine(const std::array<float, 3>& g, Vec a, Vec b, Vec c) {
  return fma(g[0], a, fma(g[1], b, c * g[2]));
}

/// G f G^T, with the values of a tile column by column.
inline void transform_filters(const float* filters, Tiling tiling, Panels panels, float* packed) {
  constexpr std::size_t band = 16;  // Inputs whose filters stay in cache while they are reread.
  const FilterTransform across = tiling.across();
  const FilterTransform down = tiling.down();
  const int size = tiling.height + 2;
  const std::size_t matrix = panels.size();
  for (std::size_t first = 0; first < panels.columns; first += panels.width) {
    const std::size_t width = panels.width_at(first);
    for (std::size_t top = 0; top < panels.depth; top += band) {
      for (int j = 0; j < tiling.width + 2; ++j) {
        for (std::size_t k = top; k < std::min(panels.depth, top + band); ++k) {
          for (std::size_t c = 0; c < width; c += lanes) {
            const float* f = filters + k * panels.columns + first + c;
            Vec half[3];
            HORNBEAM_UNROLL for (int y = 0; y < 3; ++y, f += 3 * matrix) {
              half[y] = combine(across[j], load(f), load(f + matrix), load(f + 2 * matrix));
            }
            float* to = packed + j * size * matrix + first * panels.depth + k * width + c;
            for (int i = 0; i < size; ++i) {
              store(to + i * matrix, combine(down[i], half[0], half[1], half[2]));
            }
          }
        }
      }
    }
  }
}
