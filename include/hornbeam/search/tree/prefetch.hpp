#pragma once

#include <cstddef>
#include <initializer_list>

namespace hornbeam::detail {

inline void prefetch([[maybe_unused]] const void* start, [[maybe_unused]] std::size_t bytes) {
#ifdef __GNUC__
  const auto* memory = static_cast<const char*>(start);
  for (std::size_t offset = 0; offset < bytes; offset += 64) __builtin_prefetch(memory + offset);
  __builtin_prefetch(memory + bytes - 1);
  __asm__ volatile("");  // Or g++ finds that a function which only prefetches has no effect.
#endif
}

/// Also takes the object's cache lines from other cores. An atomic write would wait for that, and
/// hold up all that follows it.
template <class T>
void prefetch_to_write([[maybe_unused]] const T& object) {
#ifdef __GNUC__
  const auto* first = reinterpret_cast<const char*>(&object);
  for (const char* byte : {first, first + sizeof(T) - 1}) {
#ifdef __x86_64__
    __asm__ volatile("prefetchw %0" : : "m"(*byte));  // The builtin would need a -march for this.
#else
    __builtin_prefetch(byte, 1);
#endif
  }
#endif
}

}  // namespace hornbeam::detail
