#pragma once

#include <cstddef>
#include <new>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace hornbeam::detail {

/// Large blocks of memory. With `huge` they ask Linux for pages of 2 MB, since a playout in a large
/// tree otherwise spends a tenth of its time translating addresses.
struct Pages {
  bool huge = false;

  [[nodiscard]] std::byte* allocate(std::size_t bytes) const {
    void* memory = ::operator new(bytes, alignment());
#ifdef MADV_HUGEPAGE
    if (huge) ::madvise(memory, bytes, MADV_HUGEPAGE);  // A refusal leaves ordinary pages.
#endif
    return static_cast<std::byte*>(memory);
  }

  void free(std::byte* memory) const { ::operator delete(memory, alignment()); }

 private:
  [[nodiscard]] std::align_val_t alignment() const {
#ifdef MADV_HUGEPAGE
    if (huge) return std::align_val_t{std::size_t{2} << 20};
#endif
    return std::align_val_t{64};
  }
};

}  // namespace hornbeam::detail
