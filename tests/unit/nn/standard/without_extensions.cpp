// Reads the search, both games and the CPU back end as a compiler without GNU's extensions does,
// and makes any use of those an error. Other libraries come first, since they do use them.
#include <bits/stdc++.h>
#include <immintrin.h>
#include <sys/mman.h>

#undef __GNUC__
#undef M_PI
#pragma GCC poison __attribute__ __asm__ asm __int128 __restrict__ __PRETTY_FUNCTION__ typeof
#pragma GCC poison vector_size ssize_t M_PI unroll
#pragma GCC poison __builtin_prefetch __builtin_expect __builtin_unreachable __builtin_popcountll
#pragma GCC poison __builtin_ctzll __builtin_clzll __builtin_bswap64 __builtin_convertvector
#pragma GCC poison __builtin_cpu_supports
// Macros of <windows.h>.
#pragma GCC poison near far small interface

#include "hornbeam/games/chess/epd.hpp"
#include "hornbeam/games/chess/pgn.hpp"
#include "hornbeam/games/go/sgf.hpp"
#include "hornbeam/hornbeam.hpp"
#include "hornbeam/nn/cpu.hpp"

#include "support/backends.hpp"

hornbeam::nn::Backend hornbeam::backends::cpu(nn::CpuOptions options) {
  return nn::cpu_backend(options);
}
