// Winograd's transforms of tiles that span a small board: WholeRank across, and F(4, 3) down.

using Rank = Vec[WholeRank::width];
using RankValues = Vec[WholeRank::width + 2];

/// The polynomial whose coefficients lie `Step` apart from `d` on, at 0, a, -a, b and -b.
template <std::ptrdiff_t Step>
HORNBEAM_INLINE void evaluate_rank(const Vec* d, Vec* values) {
  values[0] = d[0];
  HORNBEAM_UNROLL for (int i = 1; i < WholeRank::points; i += 2) {
    const float p = i == 1 ? WholeRank::a : WholeRank::b;
    Vec even = d[6 * Step];
    Vec odd = d[7 * Step];
    HORNBEAM_UNROLL for (int k = 4; k >= 0; k -= 2) {
      even = fma(p * p, even, d[k * Step]);
      odd = fma(p * p, odd, d[(k + 1) * Step]);
    }
    values[i] = fma(p, odd, even);
    values[i + 1] = fma(-p, odd, even);
  }
}

/// The product's odd terms are the even ones of the product written backwards.
HORNBEAM_INLINE void interpolate_rank(const RankValues& m, Vec bias, Rank& y) {
  static constexpr auto matrix = WholeRank::interpolation();
  const Vec even[] = {m[0], m[1] + m[2], m[3] + m[4], m[6] - m[7], m[8] - m[9]};
  const Vec odd[] = {m[5], m[6] + m[7], m[8] + m[9], m[1] - m[2], m[3] - m[4]};
  HORNBEAM_UNROLL for (Vec& sum : y) sum = bias;
  HORNBEAM_UNROLL for (int i = 0; i < WholeRank::points; ++i) {
    HORNBEAM_UNROLL for (int power = 1; power < WholeRank::points; ++power) {
      Vec& forward = y[2 * power - 1];
      Vec& backward = y[WholeRank::width - 2 * power];
      const Vec factor = splat(matrix[i][power]);
      forward = fma(factor, even[i], forward);
      backward = fma(factor, odd[i], backward);
    }
  }
}

/// Transforms each rank of a board once, though two tiles may need it.
HORNBEAM_INLINE void transform_ranks(const float* x, std::size_t stride, Board board,
                                     RankValues* ranks) {
  for (int y = 0; y < board.height; ++y, x += board.width * stride) {
    Rank d;
    HORNBEAM_UNROLL for (int j = 0; j < WholeRank::width; ++j) {
      d[j] = j < board.width ? load(x + j * stride) : splat(0);
    }
    evaluate_rank<1>(d, ranks[y]);
    evaluate_rank<-1>(d + WholeRank::width - 1, ranks[y] + WholeRank::points);
  }
}

/// Has the members of SquareTiles. A board's tiles are one group.
struct WideTiles {
  static constexpr Tiling tiling = Tiling::widest();

  static std::size_t groups(Board /*board*/) { return 1; }

  static void transform(const View& x, Board board, std::size_t /*group*/, const float* /*zeros*/,
                        TilePlanes to) {
    const std::size_t channels = x.stride;
    RankValues ranks[1 + 2 * tiling.height + 1];  // With one more at each end.
    HORNBEAM_UNROLL for (Vec& value : ranks[0]) value = splat(0);
    for (int y = board.height; y <= 2 * tiling.height; ++y) {
      HORNBEAM_UNROLL for (Vec& value : ranks[y + 1]) value = splat(0);
    }
    for (std::size_t c = 0; c < channels; c += lanes) {
      transform_ranks(x.data + c, channels, board, ranks + 1);
      float* tile = to.data + c;
      for (int top = 0; top < board.height; top += tiling.height, tile += to.tile) {
        transform_columns<tiling.height>(ranks + top, tile, to.plane);
      }
    }
  }

  static void restore(const step::Winograd& conv, const float* from, std::size_t plane, Board board,
                      std::size_t /*group*/, const float* skip, float* y) {
    const std::size_t channels = conv.panels.columns;
    const std::size_t line = board.width * channels;
    const Vec floor = splat(floor_of(conv.activation));
    for (int top = 0; top < board.height; top += tiling.height, from += channels) {
      const int height = std::min(tiling.height, board.height - top);
      for (std::size_t c = 0; c < channels; c += lanes) {
        RankValues ranks[tiling.height];
        restore_columns<tiling.height>(from + c, plane, ranks);
        const Vec bias = load(conv.bias + c);
        for (int i = 0; i < height; ++i) {
          Rank out;
          interpolate_rank(ranks[i], bias, out);
          std::size_t at = (top + i) * line + c;
          HORNBEAM_UNROLL for (int j = 0; j < tiling.width; ++j, at += channels) {
            if (j >= board.width) continue;
            store(y + at, max(floor, skip ? out[j] + load(skip + at) : out[j]));
          }
        }
      }
    }
    finish(conv.activation, {y, 0, 1, board.height * line});
  }
};
