#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>

#include "control.hpp"

#if defined(__has_feature)
#define EMULATION_HAS(feature) __has_feature(feature)
#else
#define EMULATION_HAS(feature) 0
#endif
#if defined(__SANITIZE_ADDRESS__) || EMULATION_HAS(address_sanitizer)
#define EMULATION_ASAN
#endif
#if defined(__SANITIZE_THREAD__) || EMULATION_HAS(thread_sanitizer)
#define EMULATION_TSAN
#endif

// For the loops that take most of the time, and whose ranges have been checked.
#define EMULATION_UNCHECKED __attribute__((no_sanitize("address", "undefined"), noinline))

namespace emulation {

using Work = std::function<void()>;

/// A call that fails. With a `rule`, the program broke it.
struct Refusal {
  cudaError_t error;
  std::string rule{};
};

inline void require(bool holds, cudaError_t error, const char* rule) {
  if (!holds) throw Refusal{error, rule};
}

inline constexpr int pinned = -1;
inline constexpr int all_ones = 0xFF;  // NaN in both precisions.

struct Allocation {
  std::size_t size = 0;
  int device = pinned;
  char* pages = nullptr;  ///< Of device memory: those between the guards.
  std::size_t page_bytes = 0;
};

struct Machine {
  std::mutex mutex;
  std::map<const char*, Allocation> allocations;
  std::map<const void*, int> handles;  ///< With their devices.
  std::set<cudaStream_t> streams;
  std::map<std::pair<const void*, int>, std::size_t> shared_limits;  ///< By kernel and device.
};

Machine& machine();
int current_device();
const Gpu& gpu(int device);

enum class Call { counted, freeing };

/// Runs the body of a call under the machine's lock, and turns a Refusal into its status.
cudaError_t enter(const Work& body, Call kind = Call::counted);

template <class Handle>
Handle* open_handle() {
  auto* handle = new Handle{};
  machine().handles[handle] = current_device();
  return handle;
}

void check_handle(const void* handle);

template <class Handle>
void close_handle(Handle* handle) {
  check_handle(handle);
  machine().handles.erase(handle);
  delete handle;
}

/// The device of the allocation that holds all those bytes, `pinned`, or else -2.
int owner(const void* first, std::size_t bytes);
void expose_memory(int device, bool exposed);
void check_arguments(std::span<const std::byte> arguments);

void enqueue(cudaStream_t stream, Work work);
bool is_capturing(cudaStream_t stream);
/// For calls that a thread may not make while it captures, or while any does in the global mode.
void refuse_during_capture();
void finish_device(int device);
void spoil_captures(int device);

/// Throws if a thread broke a rule.
void run_grid(const Work& thread, const cudaLaunchConfig_t& config, bool reversed);

}  // namespace emulation
