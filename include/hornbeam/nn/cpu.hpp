#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "hornbeam/core/error.hpp"
#include "hornbeam/nn/backend.hpp"
#include "hornbeam/nn/cpu/compiler.hpp"
#include "hornbeam/nn/cpu/isa/amx.hpp"
#include "hornbeam/nn/cpu/isa/avx2.hpp"
#include "hornbeam/nn/cpu/isa/avx512.hpp"
#include "hornbeam/nn/cpu/isa/neon.hpp"
#include "hornbeam/nn/cpu/isa/portable.hpp"
#include "hornbeam/nn/cpu/isa/wasm.hpp"
#include "hornbeam/nn/cpu/options.hpp"

namespace hornbeam::nn {

namespace detail::cpu {

/// Null if this processor, or its operating system, cannot run that set.
inline const Kernels* find_kernels(InstructionSet set) {
  const bool best = set == InstructionSet::best;
#ifdef HORNBEAM_GNU_X86_64
  __builtin_cpu_init();  // In case this runs before main.
  const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  const bool has_avx512 = has_avx2 && __builtin_cpu_supports("avx512f") &&
                          __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq");
  const bool suits_amx =
      has_avx512 && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vnni");
  if (suits_amx && (best || set == InstructionSet::amx) && amx::usable()) return &amx::kernels;
  if (has_avx512 && (best || set == InstructionSet::avx512)) return &avx512::kernels;
  if (has_avx2 && (best || set == InstructionSet::avx2)) return &avx2::kernels;
#elif defined(__GNUC__) && defined(__aarch64__)
  if (best || set == InstructionSet::neon) return &neon::kernels;
#elif defined(__AVX2__)
  if (best || set == InstructionSet::avx2) return &avx2::kernels;
#elif defined(__wasm_simd128__)
  if (best || set == InstructionSet::wasm) return &wasm::kernels;
#endif
  return best || set == InstructionSet::portable ? &portable::kernels : nullptr;
}

inline std::string title_of(InstructionSet set) {
  if (set == InstructionSet::amx) return "AMX, or the system does not lend it";
  if (set == InstructionSet::avx512) return "AVX-512";
  if (set == InstructionSet::wasm) return "WebAssembly SIMD";
  return set == InstructionSet::avx2 ? "AVX2" : "NEON";
}

inline Kernels tuned_to_processor(Kernels kernels) {
#ifdef HORNBEAM_GNU_X86_64
  // A Xeon's core multiplies wide vectors faster than its last cache can bring it their weights.
  if (kernels.geometry.lanes == avx512::lanes && !__builtin_cpu_is("amd"))
    kernels.tiles = Tiles::five;
  if (kernels.digits_for) kernels.tiles = Tiles::five;  // They round too coarsely for wide ones.
  // Zen 3 hides the stores of eight sums better than those of twelve. Older cores need more sums
  // than that to keep busy.
  kernels.four_rows = kernels.geometry.lanes == avx2::lanes && __builtin_cpu_is("amdfam19h");
#endif
  return kernels;
}

/// Nothing where it would be no faster than single precision.
inline std::optional<Kernels> in_fixed_point(const Kernels& found) {
  Kernels kernels = tuned_to_processor(found);
#ifdef HORNBEAM_GNU_X86_64
  if (&found == &avx2::kernels) {
    kernels.fixed_point = avx2::has_vnni() ? avx2::vnni_fixed_point : avx2::plain_fixed_point;
  } else if (found.geometry.lanes == avx512::lanes && __builtin_cpu_supports("avx512vnni")) {
    kernels.fixed_point = avx512::vnni_fixed_point;
  }
  if (&found == &amx::kernels) kernels.digits_for = amx::digits_for<2>;
#elif defined(__GNUC__) && defined(__aarch64__)
  if (&found == &neon::kernels && neon::has_dot_products())
    kernels.fixed_point = &neon::dot_products;
#elif defined(__wasm_simd128__)
  if (&found == &wasm::kernels) kernels.fixed_point = wasm::dot_products;
#endif
  return kernels.fixed_point ? std::optional(kernels) : std::nullopt;
}

inline CpuCompiler compiler_for(const Kernels& found, Precision precision) {
  if (precision == Precision::fp16) {
    throw Error("the cpu back end has no half precision. Use fp32 or int16.");
  }
  const Kernels single = tuned_to_processor(found);
  std::optional<Kernels> fixed = in_fixed_point(found);
  if (fixed && precision == Precision::automatic) {
    // With AVX2, narrower layers were no faster than in single precision. Arm's products gain less.
    const bool is_arm = std::string_view(found.name) == "neon";
    if (found.geometry.lanes < 16) fixed->least_fixed_depth = is_arm ? 128 : 64;
    return CpuCompiler(*fixed, single);
  }
  if (precision != Precision::int16) return CpuCompiler(single);
  if (!fixed) {
    throw Error("int16 gains nothing with this processor's " + std::string(found.name) +
                " instructions. Use fp32.");
  }
  fixed->tiles = Tiles::five;  // Wide ones round too coarsely to be taken without a trial.
  return CpuCompiler(*fixed);
}

}  // namespace detail::cpu

/// Runs networks on the thread that evaluates a batch, with kernels chosen for
/// the processor at run time. They need no -march, but do need -O2 or more to be fast. Including
/// this header costs seconds of compile time, so a large program does it in one file.
inline Backend cpu_backend(CpuOptions options = {}) {
  const InstructionSet set = options.instruction_set;
  const detail::cpu::Kernels* kernels = detail::cpu::find_kernels(set);
  if (!kernels) {
    throw Error("this processor has no " + detail::cpu::title_of(set) +
                ". Leave the choice of instruction set open.");
  }
  return Backend(std::make_shared<detail::cpu::CpuCompiler>(
      detail::cpu::compiler_for(*kernels, options.precision)));
}

}  // namespace hornbeam::nn
