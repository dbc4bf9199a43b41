#pragma once

#include "hornbeam/nn/cpu/isa/avx512.hpp"

#ifdef HORNBEAM_GNU_X86_64
#include <cpuid.h>

// AVX-512 with Intel's matrix unit, which takes over the products. In assembly, because the
// intrinsics of g++ 12 do not tell the optimiser which memory they read.
namespace hornbeam::nn::detail::cpu::amx {

/// Linux lends the unit only to a process that asks, since its registers make signal frames 8 KB
/// larger. It refuses if a thread's own signal stack has no room for that.
inline bool usable() {
#ifdef __linux__
  static const bool granted = [] {
    unsigned a = 0, b = 0, c = 0, d = 0;
    constexpr unsigned tiles_and_int8 = 3U << 24U;
    if (!__get_cpuid_count(7, 0, &a, &b, &c, &d) || (~d & tiles_and_int8) != 0) return false;
    constexpr long arch_prctl = 158, request_permission = 0x1023, tile_data = 18;
    long result = arch_prctl;
    __asm__ volatile("syscall"
                     : "+a"(result)
                     : "D"(request_permission), "S"(tile_data)
                     : "rcx", "r11", "memory");
    return result == 0;
  }();
  return granted;
#else
  return false;
#endif
}

/// What one of the unit's eight registers holds: 16 lines of 64 bytes.
struct Tile {
  alignas(line_bytes) float lines[16][line_floats];
};

/// Gives every register the shape of a Tile, while it lives.
class Unit {
 public:
  Unit() { __asm__ volatile("ldtilecfg %0" : : "m"(shapes)); }
  ~Unit() { __asm__ volatile("tilerelease"); }
  Unit(const Unit&) = delete;
  Unit& operator=(const Unit&) = delete;

 private:
  struct Shapes {
    std::uint8_t palette[16];
    std::uint16_t bytes[16];
    std::uint8_t lines[16];
  };
  static constexpr Shapes shapes{
      {1}, {64, 64, 64, 64, 64, 64, 64, 64}, {16, 16, 16, 16, 16, 16, 16, 16}};
};

template <int Register>
HORNBEAM_INLINE void clear_tile() {
  __asm__ volatile("tilezero {%%tmm%c0|tmm%c0}" : : "n"(Register));
}

template <int Register>
HORNBEAM_INLINE void load_tile(const float* from) {
  __asm__ volatile("tileloadd {(%1,%2), %%tmm%c0|tmm%c0, [%1+%2]}"
                   :
                   : "n"(Register), "r"(from), "r"(line_bytes)
                   : "memory");
}

template <int Register>
HORNBEAM_INLINE void store_tile(Tile& to) {
  __asm__ volatile("tilestored {%%tmm%c1, (%2,%3)|[%2+%3], tmm%c1}"
                   : "=m"(to)
                   : "n"(Register), "r"(&to), "r"(line_bytes));
}

/// 32-bit sums of 16 x 16 += signed bytes of 16 x 64 times signed bytes of 64 x 16. A line of B
/// holds four consecutive rows, interleaved.
template <int Sums, int A, int B>
HORNBEAM_INLINE void add_tile_product() {
  __asm__ volatile("tdpbssd {%%tmm%c2, %%tmm%c1, %%tmm%c0|tmm%c0, tmm%c1, tmm%c2}"
                   :
                   : "n"(Sums), "n"(A), "n"(B));
}

}  // namespace hornbeam::nn::detail::cpu::amx

HORNBEAM_BEGIN_TARGET("avx512f,avx512vl,avx512dq,avx512bw,avx2,fma")

namespace hornbeam::nn::detail::cpu::amx {

using namespace avx512;

// clang-format off
#include "hornbeam/nn/cpu/kernels/digits.inc"
#include "hornbeam/nn/cpu/kernels/digit_products.inc"
// clang-format on

inline void run_with_unit(const Step& step, const Chunk& chunk) {
  const Unit unit;
  run_step(step, chunk);
}

inline constexpr Kernels kernels{"amx", geometry, run_with_unit, transform_filters, digits_for<3>};

}  // namespace hornbeam::nn::detail::cpu::amx

HORNBEAM_END_TARGET
#endif
