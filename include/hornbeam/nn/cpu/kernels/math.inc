// Loads, the exponential and the activation functions.

inline constexpr Geometry geometry{lanes, panel_vectors};
inline constexpr float log2_e = std::numbers::log2e_v<float>;
/// Below any real value, and finite, so that it also serves under -ffast-math.
inline constexpr float lowest = std::numeric_limits<float>::lowest();

#ifdef __GNUC__
/// As wide as a Vec, but it may lie at any float's address.
using Loose [[gnu::vector_size(sizeof(Vec)), gnu::aligned(alignof(float))]] = float;

HORNBEAM_INLINE Vec load(const float* from) { return *reinterpret_cast<const Loose*>(from); }
HORNBEAM_INLINE void store(float* to, Vec x) { *reinterpret_cast<Loose*>(to) = x; }
HORNBEAM_INLINE Vec where_less(Vec a, Vec b, Vec x, Vec otherwise) { return a < b ? x : otherwise; }
#else
HORNBEAM_INLINE Vec load(const float* from) {
  Vec x;
  std::memcpy(static_cast<void*>(&x), from, sizeof x);
  return x;
}
HORNBEAM_INLINE void store(float* to, Vec x) { std::memcpy(to, &x, sizeof x); }
HORNBEAM_INLINE Vec where_less(Vec a, Vec b, Vec x, Vec otherwise) {
  float chosen[lanes];
  for (std::size_t i = 0; i < lanes; ++i) chosen[i] = a[i] < b[i] ? x[i] : otherwise[i];
  return load(chosen);
}
#endif

HORNBEAM_INLINE Vec fma(float a, Vec b, Vec c) { return fma(splat(a), b, c); }

/// Copies a few floats, and touches none beyond them.
HORNBEAM_INLINE void copy(const float* from, std::size_t count, float* to) {
  std::size_t i = 0;
  for (; i + lanes <= count; i += lanes) store(to + i, load(from + i));
  if (i < count) std::memcpy(to + i, from + i, (count - i) * sizeof(float));
}

/// 2^x for x up to 126, with a relative error of 2e-7. Exactly 1 at 0.
HORNBEAM_INLINE Vec exp2(Vec x) {
  x = max(splat(-126), x);
  const Vec whole = nearest(x);
  const Vec f = x - whole;
  // The polynomial of least maximum relative error on [-1/2, 1/2].
  Vec p = fma(f, splat(0.00132647273f), splat(0.00967151305f));
  p = fma(f, p, splat(0.0555073375f));
  p = fma(f, p, splat(0.240222421f));
  p = fma(f, p, splat(0.693146978f));
  return scale(fma(f, p, splat(1)), whole);
}

/// The same with a relative error of 8e-5, which is that of fixed point.
HORNBEAM_INLINE Vec coarse_exp2(Vec x) {
  x = max(splat(-125), x);
  const Vec whole = nearest(x);
  const Vec f = x - whole;
  const Vec p = fma(f, fma(f, splat(0.05517167f), splat(0.24261112f)), splat(0.69326099f));
  return scale(fma(f, p, splat(0.99992807f)), whole);
}

template <Activation Function>
HORNBEAM_INLINE Vec activated(Vec x) {
  const Vec zero = splat(0);
  const Vec one = splat(1);
  if constexpr (Function == Activation::relu) {
    return max(zero, x);
  } else if constexpr (Function == Activation::squared_relu) {
    return max(zero, x) * max(zero, x);
  } else if constexpr (Function == Activation::mish) {
    // tanh(ln(1 + e)) = n / (n + 2) with n = e (e + 2). It is 1 long before n overflows.
    const Vec e = exp2(min(splat(30), x * log2_e));
    const Vec n = e * (e + 2.0f);
    return x * (n / fma(e, e + 2.0f, splat(2)));
  } else if constexpr (Function == Activation::selu) {
    const Vec negative = exp2(min(zero, x * log2_e)) - one;
    return fma(1.67326324f, negative, max(zero, x)) * 1.05070098f;
  } else if constexpr (Function == Activation::tanh) {
    const Vec e = exp2(min(splat(60), x * (2 * log2_e)));
    return (e - one) / (e + one);
  } else {
    static_assert(Function == Activation::silu || Function == Activation::sigmoid);
    return (Function == Activation::silu ? x : one) / (one + exp2(min(splat(126), x * -log2_e)));
  }
}

/// `rows` runs of `width` floats, a multiple of the lanes.
struct Patch {
  float* data;
  std::size_t stride;
  std::size_t rows;
  std::size_t width;
};

template <Activation Function>
void activate(Patch patch) {
  for (std::size_t row = 0; row < patch.rows; ++row) {
    float* x = patch.data + row * patch.stride;
    for (std::size_t c = 0; c < patch.width; c += lanes) {
      store(x + c, activated<Function>(load(x + c)));
    }
  }
}

/// Kernels apply a ReLU in registers, as a maximum with this, at no cost in code or time.
constexpr float floor_of(Activation function) { return function == Activation::relu ? 0 : lowest; }

[[gnu::noinline]] inline void activate(Activation function, const Patch& patch) {
  switch (function) {
    case Activation::identity:
      return;
    case Activation::relu:
      return activate<Activation::relu>(patch);
    case Activation::squared_relu:
      return activate<Activation::squared_relu>(patch);
    case Activation::mish:
      return activate<Activation::mish>(patch);
    case Activation::silu:
      return activate<Activation::silu>(patch);
    case Activation::selu:
      return activate<Activation::selu>(patch);
    case Activation::sigmoid:
      return activate<Activation::sigmoid>(patch);
    case Activation::tanh:
      return activate<Activation::tanh>(patch);
  }
}

/// Applies any function but a ReLU to what a kernel has just stored, while that is still in cache.
HORNBEAM_INLINE void finish(Activation function, const Patch& patch) {
  if (function != Activation::identity && function != Activation::relu) activate(function, patch);
}
