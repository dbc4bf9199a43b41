#pragma once

#include "hornbeam/nn/cpu/isa/common.hpp"

#ifdef __wasm_simd128__
#include <wasm_simd128.h>

// WebAssembly's SIMD, as every current browser has it: without a fused multiply-add. See
// portable.hpp for the meaning of each name.
namespace hornbeam::nn::detail::cpu::wasm {

using Vec [[gnu::vector_size(16)]] = float;
using Ints = v128_t;

inline constexpr const char* name = "wasm";
inline constexpr std::size_t lanes = 4;
/// The browser's compiler has at most 15 registers on x86-64, and spills what does not fit.
inline constexpr std::size_t tile_rows = 4;
inline constexpr std::size_t panel_vectors = 2;

HORNBEAM_INLINE Ints bits(Vec x) { return reinterpret_cast<Ints>(x); }
HORNBEAM_INLINE Vec floats(Ints x) { return reinterpret_cast<Vec>(x); }

HORNBEAM_INLINE Vec splat(float x) { return floats(wasm_f32x4_splat(x)); }
HORNBEAM_INLINE Vec fma(Vec a, Vec b, Vec c) { return a * b + c; }
/// The "pseudo" forms, which are one instruction on x86-64.
HORNBEAM_INLINE Vec max(Vec bound, Vec x) { return floats(wasm_f32x4_pmax(bits(x), bits(bound))); }
HORNBEAM_INLINE Vec min(Vec bound, Vec x) { return floats(wasm_f32x4_pmin(bits(x), bits(bound))); }
HORNBEAM_INLINE float sum_of(Vec x) { return (x[0] + x[2]) + (x[1] + x[3]); }
HORNBEAM_INLINE Vec nearest(Vec x) { return floats(wasm_f32x4_nearest(bits(x))); }

/// A conversion saturates, which is slow. Adding 2^23 leaves a whole number in the lowest bits.
HORNBEAM_INLINE Vec scale(Vec x, Vec n) {
  return x * floats(wasm_i32x4_shl(bits(n + (8'388'608.0f + 127)), 23));
}

HORNBEAM_INLINE Vec swap_pairs(Vec x) { return __builtin_shufflevector(x, x, 1, 0, 3, 2); }
HORNBEAM_INLINE Vec zip_low(Vec a, Vec b) { return __builtin_shufflevector(a, b, 0, 4, 1, 5); }
HORNBEAM_INLINE Vec zip_high(Vec a, Vec b) { return __builtin_shufflevector(a, b, 2, 6, 3, 7); }
HORNBEAM_INLINE Vec zip_fours_low(Vec a, Vec b) { return zip_low(a, b); }
HORNBEAM_INLINE Vec zip_fours_high(Vec a, Vec b) { return zip_high(a, b); }
HORNBEAM_INLINE Vec even_fours(Vec a, Vec /*b*/) { return a; }
HORNBEAM_INLINE Vec odd_fours(Vec /*a*/, Vec b) { return b; }
HORNBEAM_INLINE Vec root(Vec x) { return floats(wasm_f32x4_sqrt(bits(x))); }

HORNBEAM_INLINE Vec join_low_halves(Vec a, Vec b) {
  return floats((bits(a) & 0xffff) | wasm_i32x4_shl(bits(b), 16));
}

#include "hornbeam/nn/cpu/kernels/all.inc"
#include "hornbeam/nn/cpu/kernels/fixed_point.inc"

struct DotProduct {
  HORNBEAM_INLINE static Vec add(Vec a, Vec b, Vec sums) {
    return floats(wasm_i32x4_add(bits(sums), wasm_i32x4_dot_i16x8(bits(a), bits(b))));
  }
};

inline constexpr const IntegerFormat* dot_products = &fixed_point<OneInstruction<DotProduct>>;

}  // namespace hornbeam::nn::detail::cpu::wasm

#endif
