// Winograd's transforms of square tiles; see ToomCook. Wide tiles share those of the columns.

/// B^T d. The row for a point p applies the polynomial whose roots are all the other points. So
/// the factor (x - c) comes first, and what remains is F(4, 3), whose rows pair up as p and -p.
template <int Side>
HORNBEAM_INLINE void transform_input(Vec (&d)[Side + 2]) {
  constexpr ToomCook t = ToomCook::of(Side);
  constexpr float aa = t.a * t.a;
  constexpr float bb = t.b * t.b;
  Vec e[6];
  HORNBEAM_UNROLL for (int i = 0; i < 6; ++i) {
    if constexpr (Side == 5) {
      e[i] = fma(-t.c, d[i], d[i + 1]);
    } else {
      e[i] = d[i];
    }
  }
  if constexpr (Side == 5) d[6] = fma(aa * bb, d[1], fma(-aa - bb, d[3], d[5]));
  const Vec even_a = fma(-bb, e[2], e[4]);
  const Vec odd_a = fma(-bb, e[1], e[3]);
  const Vec even_b = fma(-aa, e[2], e[4]);
  const Vec odd_b = fma(-aa, e[1], e[3]);
  d[0] = fma(aa * bb, e[0], fma(-aa - bb, e[2], e[4]));
  d[1] = fma(t.a, odd_a, even_a);
  d[2] = fma(-t.a, odd_a, even_a);
  d[3] = fma(t.b, odd_b, even_b);
  d[4] = fma(-t.b, odd_b, even_b);
  d[5] = fma(aa * bb, e[1], fma(-aa - bb, e[3], e[5]));
}

/// A^T m: output j is the sum over the points p of p^j m[p]. Infinity counts only for the last.
template <int Side>
HORNBEAM_INLINE void transform_output(const Vec (&m)[Side + 2], Vec (&y)[Side]) {
  constexpr ToomCook t = ToomCook::of(Side);
  const Vec pair_a[2] = {m[1] + m[2], m[1] - m[2]};
  const Vec pair_b[2] = {m[3] + m[4], m[3] - m[4]};
  y[0] = (m[0] + pair_a[0]) + pair_b[0];
  if constexpr (Side == 5) y[0] += m[6];
  float a = t.a;
  float b = t.b;
  float c = t.c;
  HORNBEAM_UNROLL for (int j = 1; j < Side; ++j, a *= t.a, b *= t.b, c *= t.c) {
    Vec sum = j == Side - 1 ? fma(a, pair_a[j % 2], m[5]) : pair_a[j % 2] * a;
    if constexpr (Side == 5) sum = fma(c, m[6], sum);
    y[j] = fma(b, pair_b[j % 2], sum);
  }
}

/// From Side + 2 lines, each transformed already, to a tile.
template <int Side, int Columns>
HORNBEAM_INLINE void transform_columns(const Vec (*lines)[Columns], float* to, std::size_t plane) {
  for (int j = 0; j < Columns; ++j) {
    Vec d[Side + 2];
    HORNBEAM_UNROLL for (int i = 0; i < Side + 2; ++i) d[i] = lines[i][j];
    transform_input<Side>(d);
    HORNBEAM_UNROLL for (int i = 0; i < Side + 2; ++i, to += plane) {
      store(to, d[i]);
      HORNBEAM_PREFETCH(to + line_floats, 1);  // Too many streams for the hardware to follow.
    }
  }
}

/// From a tile to Side lines, each still to be restored.
template <int Side, int Columns>
HORNBEAM_INLINE void restore_columns(const float* from, std::size_t plane, Vec (*lines)[Columns]) {
  for (int j = 0; j < Columns; ++j) {
    Vec m[Side + 2];
    Vec out[Side];
    HORNBEAM_UNROLL for (int i = 0; i < Side + 2; ++i, from += plane) {
      m[i] = load(from);
      HORNBEAM_PREFETCH(from + line_floats);
    }
    transform_output<Side>(m, out);
    HORNBEAM_UNROLL for (int i = 0; i < Side; ++i) lines[i][j] = out[i];
  }
}

/// A tile's place on the board of its row.
struct TilePlace {
  Board board;
  int left;
  int top;
};

template <int Side>
void transform_tile(const View& x, TilePlace place, const float* zeros, float* to,
                    std::size_t plane) {
  constexpr int size = Side + 2;
  const float* points[size][size];
  for (int i = 0; i < size; ++i) {
    const unsigned y = place.top + i - 1;
    HORNBEAM_UNROLL for (int j = 0; j < size; ++j) {
      const unsigned column = place.left + j - 1;
      const unsigned width = place.board.width;
      const bool inside = y < static_cast<unsigned>(place.board.height) && column < width;
      points[i][j] = inside ? x.at(y * width + column) : zeros;
    }
  }
  const std::size_t channels = x.stride;
  for (std::size_t c = 0; c < channels; c += lanes) {
    Vec half[size][size];
    for (int i = 0; i < size; ++i) {
      Vec d[size];
      HORNBEAM_UNROLL for (int j = 0; j < size; ++j) d[j] = load(points[i][j] + c);
      transform_input<Side>(d);
      HORNBEAM_UNROLL for (int j = 0; j < size; ++j) half[i][j] = d[j];
    }
    transform_columns<Side>(half, to + c, plane);
  }
}

/// `skip`, which may be null, and `y` point to the row's first point.
template <int Side>
void restore_tile(const step::Winograd& conv, const float* from, std::size_t plane, TilePlace place,
                  const float* skip, float* y) {
  constexpr int size = Side + 2;
  const std::size_t channels = conv.panels.columns;
  const int width = std::min(Side, place.board.width - place.left);
  const int height = std::min(Side, place.board.height - place.top);
  const std::size_t line = place.board.width * channels;
  const std::size_t corner = place.top * line + place.left * channels;
  const Vec floor = splat(floor_of(conv.activation));
  for (std::size_t c = 0; c < channels; c += lanes) {
    Vec half[Side][size];
    restore_columns<Side>(from + c, plane, half);
    const Vec bias = load(conv.bias + c);
    for (int i = 0; i < height; ++i) {
      Vec out[Side];
      transform_output<Side>(half[i], out);
      std::size_t at = corner + i * line + c;
      HORNBEAM_UNROLL for (int j = 0; j < Side; ++j, at += channels) {
        if (j >= width) continue;
        const Vec sum = out[j] + bias;
        store(y + at, max(floor, skip ? sum + load(skip + at) : sum));
      }
    }
  }
  finish(conv.activation, {y + corner, line, static_cast<std::size_t>(height), width * channels});
}

/// Where transformed tiles go.
struct TilePlanes {
  float* data;
  std::size_t tile;   ///< Floats from one tile to the next,
  std::size_t plane;  ///< and from one value of a tile to the next.
};

/// Each tile is a group of its own.
template <int Side>
struct SquareTiles {
  static constexpr Tiling tiling{Side, Side};

  static std::size_t groups(Board board) { return tiling.tiles(board); }

  static TilePlace place(Board board, std::size_t tile) {
    const std::size_t across = divide_up(board.width, Side);
    return {board, static_cast<int>(tile % across * Side), static_cast<int>(tile / across * Side)};
  }

  static void transform(const View& x, Board board, std::size_t group, const float* zeros,
                        TilePlanes to) {
    transform_tile<Side>(x, place(board, group), zeros, to.data, to.plane);
  }

  static void restore(const step::Winograd& conv, const float* from, std::size_t plane, Board board,
                      std::size_t group, const float* skip, float* y) {
    restore_tile<Side>(conv, from, plane, place(board, group), skip, y);
  }
};
