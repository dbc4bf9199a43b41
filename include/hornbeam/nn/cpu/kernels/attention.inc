// Attention, one head of one row at a time. Keys and values are packed as weights are, so that both
// products use the ordinary kernel.

/// Packs `factor` times the keys as [depth][point]. The last key is repeated in the padding. Up to
/// a vector is read beyond each key, and dropped; every buffer has that much room after it.
inline void pack_keys(const float* keys, std::size_t stride, std::size_t points, float factor,
                      Panels panels, float* packed) {
  for (std::size_t first = 0; first < panels.columns; first += panels.width) {
    const std::size_t width = panels.width_at(first);
    for (std::size_t c = 0; c < width; c += lanes) {
      for (std::size_t k = 0; k < panels.depth; k += lanes) {
        Vec square[lanes];
        HORNBEAM_UNROLL for (std::size_t i = 0; i < lanes; ++i) {
          square[i] = load(keys + std::min(first + c + i, points - 1) * stride + k) * factor;
        }
        transpose(square);
        float* to = packed + first * panels.depth + k * width + c;
        HORNBEAM_UNROLL for (std::size_t i = 0; i < lanes; ++i) {
          if (k + i < panels.depth) store(to + i * width, square[i]);
        }
      }
    }
  }
}

/// Packs the values as [point][depth]. The padding takes whatever follows, and is dropped later.
inline void pack_values(const float* values, std::size_t stride, Panels panels, float* packed) {
  for (std::size_t first = 0; first < panels.columns; first += panels.width) {
    const std::size_t width = panels.width_at(first);
    for (std::size_t c = 0; c < width; c += lanes) {
      for (std::size_t point = 0; point < panels.depth; ++point) {
        store(packed + first * panels.depth + point * width + c,
              load(values + point * stride + first + c));
      }
    }
  }
}

/// Of up to `lanes` rows of attention weights, one in each lane.
struct Moments {
  Vec sums;
  Vec squares;
};

/// The greatest of each of up to `lanes` rows. Their padding is replaced outright: through the bias
/// it may hold anything, even a NaN.
HORNBEAM_INLINE Vec greatest_logits(const Patch& logits, std::size_t points) {
  const std::size_t last = logits.width - lanes;
  const Vec real = splat(static_cast<float>(points - last));
  float places[lanes];
  HORNBEAM_UNROLL for (std::size_t i = 0; i < lanes; ++i) places[i] = static_cast<float>(i);
  const Vec lane = load(places);
  Vec most[lanes];
  HORNBEAM_UNROLL for (std::size_t first = 0; first < lanes; first += 4) {
    float* x[4];
    HORNBEAM_UNROLL for (std::size_t i = 0; i < 4; ++i) {
      x[i] = logits.data + std::min(first + i, logits.rows - 1) * logits.stride;
      most[first + i] = where_less(lane, real, load(x[i] + last), splat(lowest));
      store(x[i] + last, most[first + i]);
    }
    for (std::size_t c = 0; c < last; c += lanes) {
      HORNBEAM_UNROLL for (std::size_t i = 0; i < 4; ++i) {
        most[first + i] = max(most[first + i], load(x[i] + c));
      }
    }
  }
  return reduce_each<true>(most);
}

/// Replaces up to `lanes` rows of logits by exp(logit - the row's greatest). The division by their
/// sum waits until after the product with the values, which has fewer columns.
template <bool FixedPoint>
HORNBEAM_INLINE Moments soften(const Patch& logits, std::size_t points) {
  float greatest[lanes];
  store(greatest, greatest_logits(logits, points));
  Vec sums[lanes];
  Vec squares[lanes];
  for (std::size_t row = 0; row < lanes; ++row) {
    Vec sum = splat(row < logits.rows ? 0 : 1);
    Vec square = sum;
    float* x = logits.data + row * logits.stride;
    const Vec most = splat(greatest[row]);
    for (std::size_t c = 0; c < logits.width && row < logits.rows; c += lanes) {
      const Vec weight = FixedPoint ? coarse_exp2(fma(log2_e, load(x + c), most * -log2_e))
                                    : exp2((load(x + c) - most) * log2_e);
      store(x + c, weight);
      sum += weight;
      if constexpr (FixedPoint) square = fma(weight, weight, square);
    }
    sums[row] = sum;
    squares[row] = square;
  }
  return {reduce_each<false>(sums), FixedPoint ? reduce_each<false>(squares) : Vec{}};
}

/// Some queries of one head, and where their results go.
struct Queries {
  std::size_t count;  ///< At most `query_block`.
  const float* q;
  std::size_t q_stride;
  const float* bias;  ///< May be null.
  float* y;
  std::size_t y_stride;
};

struct HeadShape {
  std::size_t points;
  std::size_t depth;
  std::size_t value_depth;

  [[nodiscard]] float factor() const { return 1 / std::sqrt(static_cast<float>(depth)); }
};

/// One head of one row, in single precision.
class FloatHead {
 public:
  FloatHead(const step::Attention& /*attention*/, HeadShape shape, float* scratch)
      : shape_(shape),
        key_panels_(geometry, shape.depth, shape.points),
        value_panels_(geometry, shape.points, shape.value_depth),
        keys_(scratch),
        values_(keys_ + key_panels_.size()),
        logits_(values_ + value_panels_.size()),
        mixed_(logits_ + query_block * key_panels_.columns) {}

  void pack(const float* k, std::size_t k_stride, const float* v, std::size_t v_stride) const {
    pack_keys(k, k_stride, shape_.points, shape_.factor(), key_panels_, keys_);
    pack_values(v, v_stride, value_panels_, values_);
  }

  void attend(const Queries& block) const {
    const std::size_t columns = key_panels_.columns;
    multiply({block.count, block.q, block.q_stride, keys_, key_panels_, logits_, columns, nullptr,
              block.bias, shape_.points});
    float reciprocals[query_block];
    for (std::size_t row = 0; row < block.count; row += lanes) {
      const Patch rows{logits_ + row * columns, columns, std::min(lanes, block.count - row),
                       columns};
      store(reciprocals + row, 1 / soften<false>(rows, shape_.points).sums);
    }
    const std::size_t width = value_panels_.columns;
    multiply({block.count, logits_, columns, values_, value_panels_, mixed_, width});
    for (std::size_t i = 0; i < block.count; ++i) {
      const float* from = mixed_ + i * width;
      float* to = block.y + i * block.y_stride;
      std::size_t c = 0;
      for (; c + lanes <= shape_.value_depth; c += lanes) {
        store(to + c, load(from + c) * reciprocals[i]);
      }
      for (; c < shape_.value_depth; ++c) to[c] = from[c] * reciprocals[i];
    }
  }

 private:
  HeadShape shape_;
  Panels key_panels_;
  Panels value_panels_;
  float* keys_;
  float* values_;
  float* logits_;
  float* mixed_;
};

/// The same in fixed point. Both depths are whole vectors, and the points are one piece. The
/// softmax finds the length of each row of weights, and its division becomes part of their unit.
class FixedHead {
 public:
  FixedHead(const step::Attention& attention, HeadShape shape, float* scratch)
      : shape_(shape),
        format_(*attention.fixed_point),
        key_panels_(geometry, shape.depth, shape.points),
        value_panels_(geometry, shape.points, shape.value_depth),
        keys_(scratch),
        values_(keys_ + format_.size(shape.depth, key_panels_.columns)),
        logits_(values_ + format_.size(shape.points, shape.value_depth)),
        rounded_(logits_ + query_block * key_panels_.columns) {
    key_panels_.width = key_panels_.columns;
  }

  void pack(const float* k, std::size_t k_stride, const float* v, std::size_t v_stride) const {
    const std::size_t columns = key_panels_.columns;
    pack_keys(k, k_stride, shape_.points, shape_.factor(), key_panels_, logits_);
    format_.pack(logits_, columns, shape_.depth, columns, keys_);
    format_.pack(v, v_stride, shape_.points, shape_.value_depth, values_);
  }

  void attend(const Queries& block) const {
    const std::size_t columns = key_panels_.columns;
    const std::size_t q_stride = fixed::Layout(lanes, shape_.depth).stride;
    round_rows(block.q, block.q_stride, block.count, shape_.depth, rounded_, q_stride);
    format_.multiply({block.count, rounded_, q_stride, keys_, key_panels_, logits_, columns,
                      nullptr, block.bias, shape_.points});
    const fixed::Layout weights(lanes, shape_.points);
    for (std::size_t row = 0; row < block.count; row += lanes) {
      const Patch rows{logits_ + row * columns, columns, std::min(lanes, block.count - row),
                       columns};
      const Moments moments = soften<true>(rows, shape_.points);
      const Vec factors = fixed::row_length / root(moments.squares);
      FloatRows{rows.data, columns, rows.rows, columns}.round(factors, 1 / (factors * moments.sums),
                                                              rounded_ + row * weights.stride,
                                                              weights.stride, weights.pairs);
    }
    format_.multiply(
        {block.count, rounded_, weights.stride, values_, value_panels_, block.y, block.y_stride});
  }

 private:
  HeadShape shape_;
  const IntegerFormat& format_;
  Panels key_panels_;
  Panels value_panels_;
  float* keys_;
  float* values_;
  float* logits_;
  float* rounded_;
};

/// `queries` counts through the points of each head of the row in turn.
template <class Head>
void attend_row(const step::Attention& attention, const Step& step, const Chunk& chunk,
                std::size_t row, Range queries) {
  const View q = chunk.tensor(step.inputs[0]);
  const View k = chunk.tensor(step.inputs[1]);
  const View v = chunk.tensor(step.inputs[2]);
  const View bias = chunk.tensor(step.inputs[3]);
  const View y = chunk.tensor(step.output);
  const std::size_t heads = attention.heads;
  const std::size_t points = chunk.boards[row].points();
  const HeadShape shape{points, q.shape.channels / heads, y.shape.channels / heads};
  const Head head(attention, shape, chunk.scratch);
  std::size_t packed = heads;
  for (std::size_t h = 0; h < heads; ++h) {
    const Range mine = queries.within(h * points, (h + 1) * points);
    const std::size_t shared = h * attention.key_heads / heads;
    if (mine.size() > 0 && std::exchange(packed, shared) != shared) {
      head.pack(chunk.start(k, row) + shared * shape.depth, k.stride,
                chunk.start(v, row) + shared * shape.value_depth, v.stride);
    }
    for (std::size_t first = mine.first; first < mine.last; first += query_block) {
      const std::size_t at = chunk.starts[row] + first;
      head.attend({std::min(query_block, mine.last - first), q.at(at) + h * shape.depth, q.stride,
                   bias.data ? bias.at(row) + (h * points + first) * points : nullptr,
                   y.at(at) + h * shape.value_depth, y.stride});
    }
  }
}

inline void run(const step::Attention& attention, const Step& step, const Chunk& chunk) {
  const View y = chunk.tensor(step.output);
  const std::size_t heads = attention.heads;
  const Range queries = chunk.part.of(chunk.vectors(y) * heads);
  const auto attend = attention.fixed_point ? attend_row<FixedHead> : attend_row<FloatHead>;
  for (std::size_t row = 0; row < chunk.rows(); ++row) {
    attend(attention, step, chunk, row,
           queries.within(chunk.starts[row] * heads, chunk.starts[row + 1] * heads));
  }
  const Range padded = chunk.part.of(y.shape.channels % lanes == 0 ? 0 : chunk.vectors(y));
  for (std::size_t i = padded.first; i < padded.last; ++i) {
    std::fill(y.at(i) + y.shape.channels, y.at(i + 1), 0.0f);
  }
}

inline void run(const op::Pairs& pairs, const Step& step, const Chunk& chunk) {
  const View q = chunk.tensor(step.inputs[0]);
  const View k = chunk.tensor(step.inputs[1]);
  const View y = chunk.tensor(step.output);
  const std::size_t points = y.shape.channels;
  const Panels panels(geometry, k.shape.channels, points);
  for (std::size_t row = 0; row < chunk.rows(); ++row) {
    pack_keys(chunk.start(k, row), k.stride, points, pairs.scale, panels, chunk.scratch);
    multiply({points, chunk.start(q, row), q.stride, chunk.scratch, panels, chunk.start(y, row),
              y.stride});
  }
}
