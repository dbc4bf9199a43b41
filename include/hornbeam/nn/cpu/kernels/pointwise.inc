// Steps that pass over a tensor once or twice, and are bound by the cache rather than arithmetic.

/// An operand of a map on one row. A constant or a flat tensor stays put from point to point.
struct Stream {
  const float* data;
  std::size_t stride;

  Stream(const Chunk& chunk, int node, std::size_t row, const float* otherwise) {
    const View view = chunk.tensor(node);
    data = view.data ? chunk.start(view, row) : otherwise;
    stride = view.shape.spatial ? view.stride : 0;
  }
  [[nodiscard]] const float* at(std::size_t vector) const { return data + vector * stride; }
};

/// (x + offset) * factor + shift + skip on one row, and no less than `floor`.
struct MapRow {
  Stream x, offset, factor, shift, skip;
  float floor;

  /// Whether the same offset, factor and shift serve all points.
  [[nodiscard]] bool uniform() const { return offset.stride + factor.stride + shift.stride == 0; }

  /// For `Points` vectors from `first` on, which share those three.
  template <std::size_t Points>
  HORNBEAM_INLINE void apply(std::size_t first, float* y, std::size_t width) const {
    for (std::size_t c = 0; c < width; c += lanes) {
      const Vec plus = load(offset.at(first) + c);
      const Vec times = load(factor.at(first) + c);
      const Vec then = load(shift.at(first) + c);
      HORNBEAM_UNROLL for (std::size_t i = 0; i < Points; ++i) {
        const Vec mapped = fma(load(x.at(first + i) + c) + plus, times, then);
        store(y + i * width + c, max(splat(floor), mapped + load(skip.at(first + i) + c)));
      }
    }
  }

  HORNBEAM_INLINE void apply(std::size_t first, const Patch& y) const {
    constexpr std::size_t group = 4;
    std::size_t i = 0;
    for (; uniform() && i + group <= y.rows; i += group) {
      apply<group>(first + i, y.data + i * y.width, y.width);
    }
    for (; i < y.rows; ++i) apply<1>(first + i, y.data + i * y.width, y.width);
  }
};

inline void run(const step::Map& map, const Step& step, const Chunk& chunk) {
  const Destination to(step, chunk);
  const bool spatial = to.floats.shape.spatial;
  const std::size_t width = to.floats.stride;
  for (std::size_t row = 0; row < chunk.rows(); ++row) {
    const MapRow terms{{chunk, step.inputs[slot::x], row, nullptr},
                       {chunk, step.inputs[slot::offset], row, chunk.zeros},
                       {chunk, step.inputs[slot::factor], row, map.scale ? map.scale : chunk.ones},
                       {chunk, step.inputs[slot::shift], row, map.bias ? map.bias : chunk.zeros},
                       {chunk, step.inputs[slot::skip], row, chunk.zeros},
                       floor_of(map.activation)};
    const Range vectors = spatial ? chunk.points_of(row) : Range{0, 1};
    const std::size_t start = spatial ? chunk.starts[row] : row;
    for (std::size_t first = vectors.first; first < vectors.last; first += rounded_block) {
      const Patch y{to.block(start + first), width, std::min(rounded_block, vectors.last - first),
                    width};
      terms.apply(first, y);
      finish(map.activation, {y.data, 0, 1, y.rows * width});
      to.end_block(start + first, y.rows);
    }
  }
}

inline float sum(const float* x, std::size_t count) {
  Vec sums = splat(0);
  std::size_t c = 0;
  for (; c + lanes <= count; c += lanes) sums += load(x + c);
  float total = sum_of(sums);
  for (; c < count; ++c) total += x[c];
  return total;
}

inline float sum_of_squares(const float* x, std::size_t count, float centre) {
  Vec sums = splat(0);
  std::size_t c = 0;
  for (; c + lanes <= count; c += lanes) {
    const Vec deviation = load(x + c) - centre;
    sums = fma(deviation, deviation, sums);
  }
  float total = sum_of(sums);
  for (; c < count; ++c) total += (x[c] - centre) * (x[c] - centre);
  return total;
}

HORNBEAM_INLINE void normalise(const step::Norm& norm, const float* x, std::size_t width,
                               float centre, float factor, float* y) {
  for (std::size_t c = 0; c < width; c += lanes) {
    store(y + c, fma((load(x + c) - centre) * factor, load(norm.scale + c), load(norm.bias + c)));
  }
}

inline void normalise_boards(const step::Norm& norm, const View& x, const View& y,
                             const Chunk& chunk) {
  for (std::size_t row = 0; row < chunk.rows(); ++row) {
    double squares = 0;
    for (std::size_t v = chunk.starts[row]; v < chunk.starts[row + 1]; ++v) {
      squares += sum_of_squares(x.at(v), x.shape.channels, 0);
    }
    const double mean = squares / static_cast<double>(x.shape.size(chunk.boards[row]));
    const auto factor = static_cast<float>(1 / std::sqrt(mean + norm.epsilon));
    for (std::size_t v = chunk.starts[row]; v < chunk.starts[row + 1]; ++v) {
      normalise(norm, x.at(v), x.stride, 0, factor, y.at(v));
    }
  }
}

inline void run(const step::Norm& norm, const Step& step, const Chunk& chunk) {
  const View x = chunk.tensor(step.inputs[slot::x]);
  const Destination to(step, chunk);
  if (norm.kind == op::Norm::Kind::board_rms) return normalise_boards(norm, x, to.floats, chunk);
  const std::size_t channels = x.shape.channels;
  const float share = 1 / static_cast<float>(channels);
  const Range vectors = chunk.part.of(chunk.vectors(x), row_grain);
  // Each pass is one long chain of dependent operations, so several vectors take it together.
  for (std::size_t first = vectors.first; first < vectors.last; first += rounded_block) {
    const std::size_t count = std::min(rounded_block, vectors.last - first);
    float centres[rounded_block] = {};
    float factors[rounded_block];
    for (std::size_t i = 0; i < count && norm.kind == op::Norm::Kind::layer; ++i) {
      centres[i] = sum(x.at(first + i), channels) * share;
    }
    for (std::size_t i = 0; i < count; ++i) {
      const float squares = sum_of_squares(x.at(first + i), channels, centres[i]);
      factors[i] = 1 / std::sqrt(squares * share + norm.epsilon);
    }
    for (std::size_t i = 0; i < count; ++i) {
      normalise(norm, x.at(first + i), x.stride, centres[i], factors[i],
                to.block(first) + i * x.stride);
    }
    to.end_block(first, count);
  }
}

/// The sum or maximum over the points of one vector of channels, in four independent chains.
template <bool Maximum>
Vec reduce_points(const float* x, std::size_t stride, int points) {
  Vec parts[4];
  HORNBEAM_UNROLL for (Vec& part : parts) part = splat(Maximum ? lowest : 0);
  for (; points >= 4; points -= 4) {
    HORNBEAM_UNROLL for (int i = 0; i < 4; ++i, x += stride) {
      parts[i] = Maximum ? max(parts[i], load(x)) : parts[i] + load(x);
    }
  }
  for (; points > 0; --points, x += stride) {
    parts[0] = Maximum ? max(parts[0], load(x)) : parts[0] + load(x);
  }
  if constexpr (Maximum) return max(max(parts[0], parts[1]), max(parts[2], parts[3]));
  return (parts[0] + parts[1]) + (parts[2] + parts[3]);
}

inline void run(const op::Pool& pool, const Step& step, const Chunk& chunk) {
  const View x = chunk.tensor(step.inputs[slot::x]);
  const View y = chunk.tensor(step.output);
  const std::size_t channels = x.shape.channels;
  for (std::size_t row = 0; row < chunk.rows(); ++row) {
    const int points = chunk.boards[row].points();
    for (std::size_t c = 0; c < channels; c += lanes) {
      const float* from = chunk.start(x, row) + c;
      const Vec sums = reduce_points<false>(from, x.stride, points);
      float* to = y.at(row) + c;
      for (const op::Pool::Term& term : pool.terms) {
        const auto factor = static_cast<float>(term.factor(points) / (term.maximum ? 1 : points));
        float values[lanes];
        store(values, (term.maximum ? reduce_points<true>(from, x.stride, points) : sums) * factor);
        copy(values, std::min(lanes, channels - c), to);
        to += channels;
      }
    }
    std::fill(y.at(row) + y.shape.channels, y.at(row + 1), 0.0f);
  }
}

inline void run(const step::Rotate& rotate, const Step& step, const Chunk& chunk) {
  const View x = chunk.tensor(step.inputs[slot::x]);
  const std::size_t width = x.stride;
  const View y = chunk.tensor(step.output);
  for (std::size_t row = 0; row < chunk.rows(); ++row) {
    const std::size_t across = chunk.boards[row].width;
    const Range points = chunk.points_of(row);
    for (std::size_t point = points.first; point < points.last; ++point) {
      const float* by_x = rotate.by_x + 2 * width * (point % across);
      const float* by_y = rotate.by_y + 2 * width * (point / across);
      const float* from = x.at(chunk.starts[row] + point);
      float* to = y.at(chunk.starts[row] + point);
      for (std::size_t c = 0; c < width; c += lanes) {
        Vec v = load(from + c);
        v = fma(v, load(by_x + c), swap_pairs(v) * load(by_x + width + c));
        store(to + c, fma(v, load(by_y + c), swap_pairs(v) * load(by_y + width + c)));
      }
    }
  }
}
