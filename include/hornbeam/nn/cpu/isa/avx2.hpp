#pragma once

#include "hornbeam/nn/cpu/isa/common.hpp"

#ifdef HORNBEAM_GNU_X86_64
#include <cpuid.h>

namespace hornbeam::nn::detail::cpu::avx2 {

/// Not every compiler's `__builtin_cpu_supports` knows AVX-VNNI.
inline bool has_vnni() {
  unsigned a = 0, b = 0, c = 0, d = 0;
  return __get_cpuid_count(7, 1, &a, &b, &c, &d) != 0 && (a & 1U << 4U) != 0;
}

}  // namespace hornbeam::nn::detail::cpu::avx2
#endif

#if defined(HORNBEAM_GNU_X86_64) || defined(__AVX2__)
#include <immintrin.h>

HORNBEAM_BEGIN_TARGET("avx2,fma")

// See portable.hpp for the meaning of each name.
namespace hornbeam::nn::detail::cpu::avx2 {

#ifdef __GNUC__
using Vec [[gnu::vector_size(32)]] = float;
using Ints [[gnu::vector_size(32)]] = std::int32_t;
#else
#include "hornbeam/nn/cpu/isa/eight_floats.inc"
#endif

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
  const __m256i exponent = _mm256_slli_epi32(_mm256_cvttps_epi32(n), 23);
  return _mm256_castsi256_ps(_mm256_add_epi32(_mm256_castps_si256(x), exponent));
}

HORNBEAM_INLINE Vec zip_low(Vec a, Vec b) {
  return _mm256_permute2f128_ps(_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b), 0x20);
}

HORNBEAM_INLINE Vec zip_high(Vec a, Vec b) {
  return _mm256_permute2f128_ps(_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b), 0x31);
}

HORNBEAM_INLINE Vec zip_fours_low(Vec a, Vec b) { return _mm256_unpacklo_ps(a, b); }
HORNBEAM_INLINE Vec zip_fours_high(Vec a, Vec b) { return _mm256_unpackhi_ps(a, b); }
HORNBEAM_INLINE Vec even_fours(Vec a, Vec b) { return _mm256_permute2f128_ps(a, b, 0x20); }
HORNBEAM_INLINE Vec odd_fours(Vec a, Vec b) { return _mm256_permute2f128_ps(a, b, 0x31); }
HORNBEAM_INLINE Vec root(Vec x) { return _mm256_sqrt_ps(x); }

HORNBEAM_INLINE Vec join_low_halves(Vec a, Vec b) {
  const __m256i high = _mm256_slli_epi32(_mm256_castps_si256(b), 16);
  return _mm256_castsi256_ps(_mm256_blend_epi16(_mm256_castps_si256(a), high, 0xaa));
}

#include "hornbeam/nn/cpu/kernels/all.inc"

#ifdef HORNBEAM_GNU_X86_64
#include "hornbeam/nn/cpu/kernels/fixed_point.inc"
#include "hornbeam/nn/cpu/kernels/pairs_avx2.inc"

/// AVX-VNNI's instruction for both. In assembly, so that the other kernels stay free of it.
struct DotProduct {
  HORNBEAM_INLINE static Vec add(Vec a, Vec b, Vec sums) {
    __asm__("%{vex%} vpdpwssd {%2, %1, %0|%0, %1, %2}" : "+x"(sums) : "x"(a), "x"(b));
    return sums;
  }
};

inline constexpr const IntegerFormat* plain_fixed_point = &fixed_point<MultiplyThenAdd>;
inline constexpr const IntegerFormat* vnni_fixed_point = &fixed_point<OneInstruction<DotProduct>>;
#endif

}  // namespace hornbeam::nn::detail::cpu::avx2

HORNBEAM_END_TARGET
#endif
