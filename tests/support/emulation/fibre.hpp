#pragma once

#include <cstddef>
#include <memory>

#include "machine.hpp"

// Fibres for x86-64; elsewhere blocks run on real threads. swapcontext would cost a system call for
// each thread at each barrier.
#if defined(__x86_64__) && defined(__ELF__) && !defined(EMULATION_TSAN)
#define EMULATION_FIBRES

#ifdef EMULATION_ASAN
#include <sanitizer/common_interface_defs.h>
#endif

/// Saves the registers that a call must keep, and returns on another stack.
extern "C" void emulation_switch_stacks(void** save, void* resume);
asm(R"(
  .pushsection .text
  .weak emulation_switch_stacks
emulation_switch_stacks:
  .irp register, rbp, rbx, r12, r13, r14, r15
  push %\register
  .endr
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  .irp register, r15, r14, r13, r12, rbx, rbp
  pop %\register
  .endr
  ret
  .popsection
)");

namespace emulation {

/// A function with a stack of its own. It never returns, and first calls `arrive`.
class Fibre {
 public:
  explicit Fibre(void (*function)()) : stack_(new void*[words]) {
    // The function is entered as if called: 8 bytes below a multiple of 16, over six registers.
    stack_[words - 1] = nullptr;
    stack_[words - 2] = reinterpret_cast<void*>(function);
    own_ = static_cast<void*>(&stack_[words - 8]);
  }

  void resume() {
    void* frames = nullptr;
    leaving(&frames, static_cast<void*>(stack_.get()), words * sizeof(void*));
    emulation_switch_stacks(&caller_, own_);
    arrived(frames, nullptr, nullptr);
  }

  void yield() {
    void* frames = nullptr;
    leaving(&frames, caller_stack_, caller_size_);
    emulation_switch_stacks(&own_, caller_);
    arrive(frames);
  }

  void arrive(void* frames = nullptr) { arrived(frames, &caller_stack_, &caller_size_); }

 private:
  static constexpr std::size_t words = 16384;

#ifdef EMULATION_ASAN
  static constexpr auto leaving = __sanitizer_start_switch_fiber;
  static constexpr auto arrived = __sanitizer_finish_switch_fiber;
#else
  static void leaving(void**, const void*, std::size_t) {}
  static void arrived(void*, const void**, std::size_t*) {}
#endif

  std::unique_ptr<void*[]> stack_;
  void* own_ = nullptr;
  void* caller_ = nullptr;
  const void* caller_stack_ = nullptr;
  std::size_t caller_size_ = 0;
};

}  // namespace emulation

#endif
