// 3x3 convolution by Winograd's minimal filtering (Lavin and Gray, 2016); see Tiling.
// Transformed tiles lie in the chunk's planes as [value of the tile][tile][channel].

/// The products are small and many, so calls and tests between their register tiles would cost 3%.
/// This needs rows and columns that make whole tiles, and gives the same bits as `multiply`.
template <std::size_t Rows>
void multiply_whole_tiles(const Product& p, std::size_t products, std::size_t plane) {
  constexpr std::size_t width = panel_vectors * lanes;
  const std::size_t pace = pace_of(width, p.rows / Rows);
  Strip strip{p.a, p.a_stride, p.b, p.panels.depth, p.c, p.c_stride};
  for (; products > 0; --products, strip.a += plane, strip.c += plane) {
    for (std::size_t first = 0; first < p.panels.columns; first += width) {
      const float* next = strip.b + strip.depth * width;
      Lookahead ahead{reinterpret_cast<const char*>(next), pace};
      for (std::size_t row = 0; row < p.rows; row += Rows) {
        Vec sums[Rows][panel_vectors] = {};
        accumulate(strip, row, ahead, sums);
        store_tile(sums, strip.c + row * strip.c_stride + first, strip.c_stride);
      }
      strip.b = next;
    }
  }
}

/// `p` is the first product.
inline void multiply_planes(const step::Winograd& conv, Product p, std::size_t products,
                            std::size_t plane) {
  if (!p.panels.integers && p.panels.depth <= max_depth &&
      p.panels.columns % (panel_vectors * lanes) == 0) {
    if (conv.four_rows && p.rows % 4 == 0) return multiply_whole_tiles<4>(p, products, plane);
    if (p.rows % tile_rows == 0) return multiply_whole_tiles<tile_rows>(p, products, plane);
  }
  const std::size_t matrix = p.panels.stored_size();
  for (std::size_t i = 0; i < products; ++i, p.a += plane, p.b += matrix, p.c += plane) multiply(p);
}

/// One step's three phases. `Shape` transforms a board in groups of tiles.
template <class Shape>
class Convolution {
 public:
  Convolution(const step::Winograd& conv, const Step& step, const Chunk& chunk)
      : conv_(conv),
        chunk_(chunk),
        x_(chunk.tensor(step.inputs[slot::x])),
        skip_(chunk.tensor(step.inputs[slot::skip])),
        y_(chunk.tensor(step.output)),
        stride_(conv.panels.takes_rounded_rows() ? fixed::Layout(lanes, x_.stride).stride
                                                 : x_.stride) {
    for (const Board board : chunk.boards) {
      tiles_ += tiling.tiles(board);
      groups_ += Shape::groups(board);
    }
    plane_ = tile_plane_size(tiles_, std::max(stride_, y_.stride));
    // Where one thread does them in order, each product overwrites the input of the one before it,
    // which halves the cache that is needed.
    inputs_ = chunk.planes + plane_ * (chunk.part.count == 1 ? 1 : tiling.products());
  }

  void run() const {
    if (chunk_.part.phase == 1) return multiply_part();
    const Range mine = chunk_.part.of(groups_);
    for (std::size_t row = 0, group = 0, tile = 0; row < chunk_.rows(); ++row) {
      const Board board = chunk_.boards[row];
      const Range groups = mine.within(group, group + Shape::groups(board));
      for (std::size_t i = groups.first; i < groups.last; ++i) {
        chunk_.part.phase == 0 ? transform(row, i, tile + i) : restore(row, i, tile + i);
      }
      group += Shape::groups(board);
      tile += tiling.tiles(board);
    }
  }

 private:
  static constexpr Tiling tiling = Shape::tiling;

  /// Tiles that are to be rounded pass through this thread's scratch space, and so its first cache.
  void transform(std::size_t row, std::size_t group, std::size_t first_tile) const {
    const Board board = chunk_.boards[row];
    const View x{chunk_.start(x_, row), x_.stride, x_.shape};
    float* const to = inputs_ + first_tile * stride_;
    if (!conv_.panels.takes_rounded_rows()) {
      return Shape::transform(x, board, group, chunk_.zeros, {to, x.stride, plane_});
    }
    const std::size_t plane = tile_plane_size(1, x.stride);
    const std::size_t tile = plane * tiling.products();
    Shape::transform(x, board, group, chunk_.zeros, {chunk_.scratch, tile, plane});
    for (std::size_t i = 0; i < tiling.tiles(board) / Shape::groups(board); ++i) {
      round_rows(chunk_.scratch + i * tile, plane, tiling.products(), x.stride, to + i * stride_,
                 plane_);
    }
  }

  /// A thread that takes its own tiles through every product exchanges nothing with the others, but
  /// reads all the weights. With too few tiles to hide that, it takes some products for all tiles.
  void multiply_part() const {
    const Part& part = chunk_.part;
    const bool by_tiles = tiles_ >= 8 * part.count;
    const Range products = by_tiles ? Range{0, tiling.products()} : part.of(tiling.products());
    const Product first{tiles_,       inputs_ + products.first * plane_,
                        stride_,      conv_.weights + products.first * conv_.panels.stored_size(),
                        conv_.panels, chunk_.planes + products.first * plane_,
                        y_.stride};
    multiply_planes(conv_, by_tiles ? first.with_rows(part.of(tiles_)) : first, products.size(),
                    plane_);
  }

  void restore(std::size_t row, std::size_t group, std::size_t first_tile) const {
    Shape::restore(conv_, chunk_.planes + first_tile * y_.stride, plane_, chunk_.boards[row], group,
                   chunk_.start(skip_, row), chunk_.start(y_, row));
  }

  const step::Winograd& conv_;
  const Chunk& chunk_;
  View x_;
  View skip_;
  View y_;
  std::size_t stride_;  ///< Of a transformed input.
  std::size_t tiles_ = 0;
  std::size_t groups_ = 0;
  std::size_t plane_;
  float* inputs_;
};

inline void run(const step::Winograd& conv, const Step& step, const Chunk& chunk) {
  if (conv.tiling.wide()) return Convolution<WideTiles>(conv, step, chunk).run();
  if (conv.tiling.width == 4) return Convolution<SquareTiles<4>>(conv, step, chunk).run();
  Convolution<SquareTiles<5>>(conv, step, chunk).run();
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
