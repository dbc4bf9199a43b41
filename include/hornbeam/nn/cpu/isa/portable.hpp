#pragma once

#include "hornbeam/nn/cpu/isa/common.hpp"

// The compiler's own vectors, which become SSE2 on any x86-64. This file also documents what the
// kernels ask of an instruction set. They use + - * / and [] on a Vec directly.
namespace hornbeam::nn::detail::cpu::portable {

inline constexpr const char* name = "portable";
inline constexpr std::size_t lanes = 4;
/// The widest register tile of a matrix product is `tile_rows` by `panel_vectors` vectors.
inline constexpr std::size_t tile_rows = 5;
inline constexpr std::size_t panel_vectors = 2;

#ifdef __GNUC__
using Vec [[gnu::vector_size(16)]] = float;
using Ints [[gnu::vector_size(16)]] = std::int32_t;

/// Both pass on a NaN in `x`, so that a broken network is noticed.
HORNBEAM_INLINE Vec max(Vec bound, Vec x) { return bound > x ? bound : x; }
HORNBEAM_INLINE Vec min(Vec bound, Vec x) { return bound < x ? bound : x; }

/// The nearest whole number, for x within 126 of 0.
HORNBEAM_INLINE Vec nearest(Vec x) {
  return __builtin_convertvector(__builtin_convertvector(x + 127.5f, Ints), Vec) - 127.0f;
}
/// x * 2^n, for x near 1 and whole n within 126 of 0.
HORNBEAM_INLINE Vec scale(Vec x, Vec n) {
  return x * reinterpret_cast<Vec>(__builtin_convertvector(n + 127.0f, Ints) << 23);
}
/// In each lane, the low 16 bits of `a`, and above them those of `b`.
HORNBEAM_INLINE Vec join_low_halves(Vec a, Vec b) {
  return reinterpret_cast<Vec>((reinterpret_cast<Ints>(a) & 0xffff) | reinterpret_cast<Ints>(b)
                                                                          << 16);
}
#else
#include "hornbeam/nn/cpu/isa/four_floats.inc"
#endif

HORNBEAM_INLINE Vec splat(float x) { return Vec{x, x, x, x}; }
/// a * b + c
HORNBEAM_INLINE Vec fma(Vec a, Vec b, Vec c) { return a * b + c; }
HORNBEAM_INLINE float sum_of(Vec x) { return (x[0] + x[2]) + (x[1] + x[3]); }

HORNBEAM_INLINE Vec swap_pairs(Vec x) { return Vec{x[1], x[0], x[3], x[2]}; }
/// Interleaves the first halves, or the second halves.
HORNBEAM_INLINE Vec zip_low(Vec a, Vec b) { return Vec{a[0], b[0], a[1], b[1]}; }
HORNBEAM_INLINE Vec zip_high(Vec a, Vec b) { return Vec{a[2], b[2], a[3], b[3]}; }
/// The same within each group of four lanes.
HORNBEAM_INLINE Vec zip_fours_low(Vec a, Vec b) { return zip_low(a, b); }
HORNBEAM_INLINE Vec zip_fours_high(Vec a, Vec b) { return zip_high(a, b); }
/// Counting through the groups of `a` and then those of `b`: the even ones, or the odd ones.
HORNBEAM_INLINE Vec even_fours(Vec a, Vec /*b*/) { return a; }
HORNBEAM_INLINE Vec odd_fours(Vec /*a*/, Vec b) { return b; }

HORNBEAM_INLINE Vec root(Vec x) {
  return Vec{std::sqrt(x[0]), std::sqrt(x[1]), std::sqrt(x[2]), std::sqrt(x[3])};
}

#include "hornbeam/nn/cpu/kernels/all.inc"

}  // namespace hornbeam::nn::detail::cpu::portable
