#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "machine.hpp"

namespace emulation {

inline constexpr unsigned warp_size = 32;

/// One thread of the block that is running.
struct Thread {
  struct Copy {
    void* to;
    const void* from;
    std::size_t bytes;
    std::size_t group;
  };

  unsigned number = 0;  ///< In its block.
  /// A hash of its calls that a whole warp must make together, with their arguments.
  std::uint64_t trace = 0;
  unsigned shuffles = 0;
  float offered[2]{};  ///< To its last two shuffles, as a slower lane may still want the earlier.
  std::vector<Copy> copies{};
  std::size_t groups = 0;  ///< Of copies, committed.

  void record(std::uint64_t value) { trace = (trace + value + 1) * 0x9E3779B97F4A7C15; }
};

inline constinit thread_local Thread* this_thread = nullptr;

bool is_shared(const void* first, std::size_t bytes);

}  // namespace emulation
