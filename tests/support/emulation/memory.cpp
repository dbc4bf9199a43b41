#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <iterator>
#include <vector>

#include <sys/mman.h>
#include <unistd.h>

#include "machine.hpp"

#ifdef EMULATION_ASAN
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(first, bytes)
#define ASAN_UNPOISON_MEMORY_REGION(first, bytes)
#endif

namespace emulation {

namespace {

std::size_t page_size() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }
std::size_t round_up(std::size_t size, std::size_t unit) { return (size + unit - 1) / unit * unit; }

/// Aligned to 256 bytes, as CUDA promises, and ending as near to the guard page as that allows.
void* map_device_memory(std::size_t bytes) {
  const std::size_t page_bytes = round_up(bytes, page_size());
  void* mapping =
      mmap(nullptr, page_bytes + 2 * page_size(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) throw Refusal{cudaErrorMemoryAllocation};
  char* pages = static_cast<char*>(mapping) + page_size();
  char* first = pages + page_bytes - round_up(bytes, 256);
  mprotect(pages, page_bytes, PROT_READ | PROT_WRITE);
  std::memset(pages, all_ones, page_bytes);
  mprotect(pages, page_bytes, PROT_NONE);
  ASAN_POISON_MEMORY_REGION(pages, page_bytes);
  ASAN_UNPOISON_MEMORY_REGION(first, bytes);
  machine().allocations[first] = {bytes, current_device(), pages, page_bytes};
  return first;
}

/// Freeing waits for the work that may still use the memory.
Allocation take_allocation(void* memory, int device) {
  refuse_during_capture();
  const auto found = machine().allocations.find(static_cast<char*>(memory));
  require(found != machine().allocations.end() && found->second.device == device,
          cudaErrorInvalidValue, "freeing what was not so allocated");
  finish_device(current_device());
  return machine().allocations.extract(found).mapped();
}

void require_device_memory(const void* first, std::size_t bytes) {
  require(owner(first, bytes) == current_device(), cudaErrorInvalidValue,
          "a range that is not within an allocation of the current device");
}

}  // namespace

std::size_t bytes_in_use(int device) {
  std::size_t bytes = 0;
  for (const auto& [first, allocation] : machine().allocations) {
    if (allocation.device == device) bytes += allocation.size;
  }
  return bytes;
}

int owner(const void* first, std::size_t bytes) {
  const auto after = machine().allocations.upper_bound(static_cast<const char*>(first));
  if (after == machine().allocations.begin()) return -2;
  const auto& [start, allocation] = *std::prev(after);
  const std::size_t offset =
      reinterpret_cast<std::uintptr_t>(first) - reinterpret_cast<std::uintptr_t>(start);
  return offset + bytes <= allocation.size ? allocation.device : -2;
}

void expose_memory(int device, bool exposed) {
  for (const auto& [first, allocation] : machine().allocations) {
    if (allocation.device != device) continue;
    mprotect(allocation.pages, allocation.page_bytes, exposed ? PROT_READ | PROT_WRITE : PROT_NONE);
  }
}

/// Takes for a pointer any word that is a high, mapped address.
void check_arguments(std::span<const std::byte> arguments) {
  for (std::size_t at = 0; at + sizeof(char*) <= arguments.size(); at += sizeof(char*)) {
    char* pointer = nullptr;
    std::memcpy(static_cast<void*>(&pointer), &arguments[at], sizeof pointer);
    const std::uint64_t word = reinterpret_cast<std::uintptr_t>(pointer);
    if (word >> 46 != 1 || owner(pointer, 1) == current_device()) continue;
    require(msync(pointer - word % page_size(), 1, MS_ASYNC) != 0, cudaErrorIllegalAddress,
            "a kernel was given a pointer to memory that is not its device's");
  }
}

}  // namespace emulation

cudaError_t cudaMalloc(void** memory, std::size_t bytes) {
  using namespace emulation;
  return enter([&] {
    refuse_during_capture();
    if (bytes_in_use(current_device()) + bytes > gpu(current_device()).memory) {
      throw Refusal{cudaErrorMemoryAllocation};
    }
    *memory = map_device_memory(bytes);
    ++counters().allocations;
  });
}

cudaError_t cudaFree(void* memory) {
  using namespace emulation;
  const auto unmap = [&] {
    const Allocation gone = take_allocation(memory, current_device());
    ASAN_UNPOISON_MEMORY_REGION(gone.pages, gone.page_bytes);
    munmap(gone.pages - page_size(), gone.page_bytes + 2 * page_size());
  };
  return enter(unmap, Call::freeing);
}

cudaError_t cudaMallocHost(void** memory, std::size_t bytes) {
  using namespace emulation;
  return enter([&] {
    refuse_during_capture();
    *memory = std::malloc(bytes);
    if (*memory == nullptr) throw Refusal{cudaErrorMemoryAllocation};
    std::memset(*memory, all_ones, bytes);
    machine().allocations[static_cast<char*>(*memory)] = {bytes, pinned};
    ++counters().allocations;
  });
}

cudaError_t cudaFreeHost(void* memory) {
  const auto release = [&] {
    emulation::take_allocation(memory, emulation::pinned);
    std::free(memory);
  };
  return emulation::enter(release, emulation::Call::freeing);
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  using namespace emulation;
  return enter([&] {
    *total = gpu(current_device()).memory;
    *free = *total - bytes_in_use(current_device());
  });
}

/// Pinned memory is read when the copy's turn comes, and pageable memory at once.
cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  using namespace emulation;
  return enter([&] {
    const bool up = kind == cudaMemcpyHostToDevice;
    const void* host = up ? from : to;
    require_device_memory(up ? to : from, bytes);
    if (!up) counters().downloaded += bytes;
    if (owner(host, bytes) == pinned) return enqueue(stream, [=] { std::memcpy(to, from, bytes); });
    require(owner(host, 1) < pinned, cudaErrorInvalidValue, "a copy with a bad host range");
    require(up && !is_capturing(stream), cudaErrorInvalidValue, "this copy needs pinned memory");
    const auto* first = static_cast<const char*>(from);
    enqueue(stream, [to, staged = std::vector<char>(first, first + bytes)] {
      std::memcpy(to, staged.data(), staged.size());
    });
  });
}

cudaError_t cudaMemsetAsync(void* to, int value, std::size_t bytes, cudaStream_t stream) {
  return emulation::enter([&] {
    emulation::require_device_memory(to, bytes);
    emulation::enqueue(stream, [=] { std::memset(to, value, bytes); });
  });
}
