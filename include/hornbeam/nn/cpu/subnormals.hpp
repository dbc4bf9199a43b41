#pragma once

#include <cstdint>

#if defined(__x86_64__) || defined(_M_X64)
#include <xmmintrin.h>
#endif

namespace hornbeam::nn::detail::cpu {

/// Makes this thread treat subnormal numbers as 0 while it lives. The dead channels of trained
/// networks are full of them, and on many x86 processors each costs over a hundred cycles.
class FlushSubnormals {
 public:
  FlushSubnormals(const FlushSubnormals&) = delete;
  FlushSubnormals& operator=(const FlushSubnormals&) = delete;

#if defined(__x86_64__) || defined(_M_X64)
  FlushSubnormals() : saved_(_mm_getcsr()) { _mm_setcsr(saved_ | flush_results | flush_operands); }
  ~FlushSubnormals() { _mm_setcsr(saved_); }

 private:
  static constexpr std::uint32_t flush_results = 1 << 15;
  static constexpr std::uint32_t flush_operands = 1 << 6;

  std::uint32_t saved_;
#else
  FlushSubnormals() {}  // Not trivial, so that a guard does not count as an unused variable.
#endif
};

}  // namespace hornbeam::nn::detail::cpu
