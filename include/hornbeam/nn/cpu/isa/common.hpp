#pragma once

// Everything that the kernels include. It must be read before an instruction set is switched on:
// an inline function built for two sets would be chosen by the linker, not by the processor.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <limits>
#include <numbers>
#include <utility>
#include <variant>

#include "hornbeam/core/compiler.hpp"
#include "hornbeam/nn/cpu/fixed_point.hpp"
#include "hornbeam/nn/cpu/moves.hpp"
#include "hornbeam/nn/cpu/steps.hpp"

// Without GNU's extensions, as with MSVC, there are the portable kernels and, if the compiler's
// flags ask for it, AVX2 in single precision.
#if defined(__GNUC__) && defined(__x86_64__)
#define HORNBEAM_GNU_X86_64
#endif

// Between these two, functions are compiled for the given features whatever the compiler's flags.
#ifndef __GNUC__
#define HORNBEAM_BEGIN_TARGET(features)
#define HORNBEAM_END_TARGET
#elif defined(__clang__)
#define HORNBEAM_BEGIN_TARGET(features) \
  HORNBEAM_PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define HORNBEAM_END_TARGET HORNBEAM_PRAGMA(clang attribute pop)
#else
#define HORNBEAM_BEGIN_TARGET(features) \
  HORNBEAM_PRAGMA(GCC push_options) HORNBEAM_PRAGMA(GCC target(features))
#define HORNBEAM_END_TARGET HORNBEAM_PRAGMA(GCC pop_options)
#endif

// Arrays of vectors live in registers only if their loops are unrolled and their users inlined,
// and at -O2 neither happens by itself.
#define HORNBEAM_UNROLL HORNBEAM_UNROLL_BY(16)
#ifdef _MSC_VER
#define HORNBEAM_INLINE __forceinline
#else
#define HORNBEAM_INLINE [[gnu::always_inline]] inline
#endif
