#pragma once

#include "hornbeam/nn/cpu/isa/common.hpp"

#if defined(__GNUC__) && defined(__aarch64__)
#include <arm_neon.h>
#ifdef __linux__
#include <sys/auxv.h>
#endif

// See portable.hpp for the meaning of each name. Every 64-bit Arm processor has all but the dot
// products.
namespace hornbeam::nn::detail::cpu::neon {

using Vec = float32x4_t;

inline constexpr const char* name = "neon";
inline constexpr std::size_t lanes = 4;
inline constexpr std::size_t tile_rows = 5;
inline constexpr std::size_t panel_vectors = 4;

inline bool has_dot_products() {
#ifdef __ARM_FEATURE_DOTPROD
  return true;
#elif defined(__linux__)
  return (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0;
#else
  return false;
#endif
}

HORNBEAM_INLINE Vec splat(float x) { return vdupq_n_f32(x); }
HORNBEAM_INLINE Vec fma(Vec a, Vec b, Vec c) { return vfmaq_f32(c, a, b); }
HORNBEAM_INLINE Vec max(Vec bound, Vec x) { return vmaxq_f32(bound, x); }
HORNBEAM_INLINE Vec min(Vec bound, Vec x) { return vminq_f32(bound, x); }
HORNBEAM_INLINE float sum_of(Vec x) { return vaddvq_f32(x); }
HORNBEAM_INLINE Vec nearest(Vec x) { return vrndnq_f32(x); }

HORNBEAM_INLINE Vec scale(Vec x, Vec n) {
  return x * vreinterpretq_f32_s32(vshlq_n_s32(vcvtq_s32_f32(n + splat(127)), 23));
}

HORNBEAM_INLINE Vec swap_pairs(Vec x) { return vrev64q_f32(x); }
HORNBEAM_INLINE Vec zip_low(Vec a, Vec b) { return vzip1q_f32(a, b); }
HORNBEAM_INLINE Vec zip_high(Vec a, Vec b) { return vzip2q_f32(a, b); }
HORNBEAM_INLINE Vec zip_fours_low(Vec a, Vec b) { return zip_low(a, b); }
HORNBEAM_INLINE Vec zip_fours_high(Vec a, Vec b) { return zip_high(a, b); }
HORNBEAM_INLINE Vec even_fours(Vec a, Vec /*b*/) { return a; }
HORNBEAM_INLINE Vec odd_fours(Vec /*a*/, Vec b) { return b; }
HORNBEAM_INLINE Vec root(Vec x) { return vsqrtq_f32(x); }

HORNBEAM_INLINE Vec join_low_halves(Vec a, Vec b) {
  return vreinterpretq_f32_s16(vtrn1q_s16(vreinterpretq_s16_f32(a), vreinterpretq_s16_f32(b)));
}

#include "hornbeam/nn/cpu/kernels/all.inc"
#include "hornbeam/nn/cpu/kernels/dot_products.inc"

}  // namespace hornbeam::nn::detail::cpu::neon

#endif
