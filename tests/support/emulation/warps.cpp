// Tensor cores and asynchronous copies, as one thread sees them.

#include <cstring>

#include <cuda_pipeline_primitives.h>
#include <mma.h>

#include "threads.hpp"

namespace emulation {

Share use_matrix(const void* first, unsigned leading, unsigned value_size) {
  const auto address = reinterpret_cast<std::uintptr_t>(first);
  if (address % 32 != 0) break_rule("a fragment's matrix is not aligned to 32 bytes");
  if (leading * value_size % 16 != 0 || leading < 16) {
    break_rule("a fragment's leading dimension is too small, or no multiple of 16 bytes");
  }
  if (!is_shared(first, (15 * leading + 16) * value_size)) {
    break_rule("a fragment's matrix is not within the block's shared memory");
  }
  this_thread->record(address + (std::uint64_t{leading} << 48));
  const unsigned lane = this_thread->number % warp_size;
  return {static_cast<int>((lane / 2 * 5 + 3) % 16), static_cast<int>(lane % 2 * 8)};
}

EMULATION_UNCHECKED void multiply_share(const float* __restrict left, const float* __restrict right,
                                        float* __restrict sums) {
  using Four = float __attribute__((vector_size(16)));
  Four totals[4]{};  // For even and odd k, so that no sum waits for the one before.
  for (int k = 0; k < 16; k += 2) {
    Four lines[4];
    __builtin_memcpy(lines, right + 8 * k, sizeof lines);
    totals[0] += left[k] * lines[0];
    totals[1] += left[k] * lines[1];
    totals[2] += left[k + 1] * lines[2];
    totals[3] += left[k + 1] * lines[3];
  }
  for (int i = 0; i < 8; ++i) sums[i] += totals[i / 4][i % 4] + totals[2 + i / 4][i % 4];
  this_thread->trace += 1;
}

/// By a table, which is several times as quick as the arithmetic.
EMULATION_UNCHECKED void widen(const __half* from, unsigned leading, int lines, int length,
                               float* to) {
  static const std::vector<float> values = [] {
    std::vector<float> all(1 << 16);
    for (int i = 0; i < 1 << 16; ++i) all[i] = __half2float({static_cast<std::uint16_t>(i)});
    return all;
  }();
  const float* table = values.data();
  for (int line = 0; line < lines; ++line, from += leading) {
    for (int i = 0; i < length; ++i) *to++ = table[from[i].bits];
  }
}

}  // namespace emulation

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier): NVIDIA's names

void __pipeline_memcpy_async(void* to, const void* from, std::size_t bytes) {
  using namespace emulation;
  const auto addresses =
      reinterpret_cast<std::uintptr_t>(to) | reinterpret_cast<std::uintptr_t>(from);
  if ((bytes != 4 && bytes != 8 && bytes != 16) || addresses % bytes != 0 ||
      !is_shared(to, bytes) || owner(from, bytes) < 0) {
    return break_rule(
        "an asynchronous copy that is misaligned, or not from device to shared memory");
  }
  std::memset(to, all_ones, bytes);
  this_thread->copies.push_back({to, from, bytes, this_thread->groups});
}

void __pipeline_commit() { ++emulation::this_thread->groups; }

void __pipeline_wait_prior(std::size_t groups_left) {
  emulation::Thread& thread = *emulation::this_thread;
  auto copy = thread.copies.begin();
  for (; copy != thread.copies.end() && copy->group + groups_left < thread.groups; ++copy) {
    std::memcpy(copy->to, copy->from, copy->bytes);
  }
  thread.copies.erase(thread.copies.begin(), copy);
}

// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)
