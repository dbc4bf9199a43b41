#pragma once

#include "hornbeam/nn/cpu/isa/common.hpp"

#ifdef HORNBEAM_GNU_X86_64
#include <immintrin.h>

HORNBEAM_BEGIN_TARGET("avx512f,avx512vl,avx512dq,avx2,fma")

// See portable.hpp for the meaning of each name.
namespace hornbeam::nn::detail::cpu::avx512 {

using Vec [[gnu::vector_size(64)]] = float;
using Ints [[gnu::vector_size(64)]] = std::int32_t;

inline constexpr const char* name = "avx512";
inline constexpr std::size_t lanes = 16;
inline constexpr std::size_t tile_rows = 6;
inline constexpr std::size_t panel_vectors = 4;

/// With this mask the masked intrinsics give the plain instructions. The plain intrinsics draw
/// false warnings about uninitialised values from g++ 12.
inline constexpr __mmask16 all = 0xffff;

HORNBEAM_INLINE Vec splat(float x) { return _mm512_set1_ps(x); }
HORNBEAM_INLINE Vec fma(Vec a, Vec b, Vec c) { return _mm512_fmadd_ps(a, b, c); }
HORNBEAM_INLINE Vec max(Vec bound, Vec x) { return _mm512_maskz_max_ps(all, bound, x); }
HORNBEAM_INLINE Vec min(Vec bound, Vec x) { return _mm512_maskz_min_ps(all, bound, x); }
HORNBEAM_INLINE Vec swap_pairs(Vec x) { return _mm512_maskz_permute_ps(all, x, 0xb1); }

HORNBEAM_INLINE float sum_of(Vec x) {
  x += _mm512_maskz_shuffle_f32x4(all, x, x, 0x4e);
  x += _mm512_maskz_shuffle_f32x4(all, x, x, 0xb1);
  x += _mm512_maskz_permute_ps(all, x, 0x4e);
  return (x + swap_pairs(x))[0];
}

HORNBEAM_INLINE Vec nearest(Vec x) {
  return _mm512_mask_roundscale_ps(x, 0xffff, x, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
}

HORNBEAM_INLINE Vec scale(Vec x, Vec n) { return _mm512_maskz_scalef_ps(all, x, n); }

HORNBEAM_INLINE Vec zip_low(Vec a, Vec b) {
  return _mm512_permutex2var_ps(
      a, _mm512_set_epi32(23, 7, 22, 6, 21, 5, 20, 4, 19, 3, 18, 2, 17, 1, 16, 0), b);
}

HORNBEAM_INLINE Vec zip_high(Vec a, Vec b) {
  return _mm512_permutex2var_ps(
      a, _mm512_set_epi32(31, 15, 30, 14, 29, 13, 28, 12, 27, 11, 26, 10, 25, 9, 24, 8), b);
}

HORNBEAM_INLINE Vec zip_fours_low(Vec a, Vec b) { return _mm512_maskz_unpacklo_ps(all, a, b); }
HORNBEAM_INLINE Vec zip_fours_high(Vec a, Vec b) { return _mm512_maskz_unpackhi_ps(all, a, b); }
HORNBEAM_INLINE Vec even_fours(Vec a, Vec b) { return _mm512_maskz_shuffle_f32x4(all, a, b, 0x88); }
HORNBEAM_INLINE Vec odd_fours(Vec a, Vec b) { return _mm512_maskz_shuffle_f32x4(all, a, b, 0xdd); }
HORNBEAM_INLINE Vec root(Vec x) { return _mm512_maskz_sqrt_ps(all, x); }

HORNBEAM_INLINE Vec join_low_halves(Vec a, Vec b) {
  return reinterpret_cast<Vec>((reinterpret_cast<Ints>(a) & 0xffff) | reinterpret_cast<Ints>(b)
                                                                          << 16);
}

#include "hornbeam/nn/cpu/kernels/all.inc"
#include "hornbeam/nn/cpu/kernels/fixed_point.inc"

/// In assembly, so that the other kernels stay free of VNNI, which Skylake lacks.
struct DotProduct {
  HORNBEAM_INLINE static Vec add(Vec a, Vec b, Vec sums) {
    __asm__("vpdpwssd {%2, %1, %0|%0, %1, %2}" : "+v"(sums) : "v"(a), "v"(b));
    return sums;
  }
};

inline constexpr const IntegerFormat* vnni_fixed_point = &fixed_point<OneInstruction<DotProduct>>;

}  // namespace hornbeam::nn::detail::cpu::avx512

HORNBEAM_END_TARGET
#endif
