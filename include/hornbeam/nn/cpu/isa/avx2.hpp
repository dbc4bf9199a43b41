#pragma once

#include "hornbeam/nn/cpu/isa/common.hpp"

#ifdef __x86_64__
#include <immintrin.h>

HORNBEAM_BEGIN_TARGET("avx2,fma")

// See portable.hpp for the meaning of each name.
namespace hornbeam::nn::detail::cpu::avx2 {

using Vec [[gnu::vector_size(32)]] = float;

inline constexpr const char* name = "avx2";
inline constexpr std::size_t lanes = 8;
inline constexpr std::size_t tile_rows = 6;
inline constexpr std::size_t panel_vectors = 2;

HORNBEAM_INLINE Vec splat(float x) { return _mm256_set1_ps(x); }
HORNBEAM_INLINE Vec fma(Vec a, Vec b, Vec c) { return _mm256_fmadd_ps(a, b, c); }
HORNBEAM_INLINE Vec max(Vec bound, Vec x) { return _mm256_max_ps(bound, x); }
HORNBEAM_INLINE Vec min(Vec bound, Vec x) { return _mm256_min_ps(bound, x); }
HORNBEAM_INLINE Vec swap_pairs(Vec x) { return _mm256_permute_ps(x, 0xb1); }

HORNBEAM_INLINE float sum_of(Vec x) {
  x += _mm256_permute2f128_ps(x, x, 1);
  x += _mm256_permute_ps(x, 0x4e);
  return (x + swap_pairs(x))[0];
}

HORNBEAM_INLINE Vec nearest(Vec x) {
  return _mm256_round_ps(x, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
}

HORNBEAM_INLINE Vec scale(Vec x, Vec n) {
  return x * _mm256_castsi256_ps(_mm256_slli_epi32(_mm256_cvttps_epi32(n + 127.0f), 23));
}

HORNBEAM_INLINE Vec zip_low(Vec a, Vec b) {
  return _mm256_permute2f128_ps(_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b), 0x20);
}

HORNBEAM_INLINE Vec zip_high(Vec a, Vec b) {
  return _mm256_permute2f128_ps(_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b), 0x31);
}

// For fixed point.
using Ints [[gnu::vector_size(32)]] = std::int32_t;

HORNBEAM_INLINE Vec root(Vec x) { return _mm256_sqrt_ps(x); }

/// Each lane of `a` and `b` holds two 16-bit integers, and each of `sums` one of 32 bits. In
/// assembly, because g++ would do all of a tile's multiplications first, and run out of registers.
HORNBEAM_INLINE Vec add_pair_products(Vec a, Vec b, Vec sums) {
  Vec products;
  __asm__("vpmaddwd {%3, %2, %1|%1, %2, %3}\n\tvpaddd {%1, %0, %0|%0, %0, %1}"
          : "+x"(sums), "=&x"(products)
          : "x"(a), "x"(b));
  return sums;
}

/// As 16-bit integers, which take half a vector's room.
HORNBEAM_INLINE void store_rounded(float* to, Vec x) {
  const __m256i whole = _mm256_cvtps_epi32(x);
  _mm_storeu_si128(
      reinterpret_cast<__m128i*>(to),
      _mm_packs_epi32(_mm256_castsi256_si128(whole), _mm256_extracti128_si256(whole, 1)));
}

#include "hornbeam/nn/cpu/kernels/all.inc"
#include "hornbeam/nn/cpu/kernels/fixed_point.inc"

}  // namespace hornbeam::nn::detail::cpu::avx2

HORNBEAM_END_TARGET
#endif
