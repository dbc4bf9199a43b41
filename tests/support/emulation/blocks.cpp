// Runs the threads of a grid, and their barriers and shuffles.

#include <algorithm>
#include <atomic>
#include <barrier>
#include <cstring>
#include <deque>
#include <thread>
#include <vector>

#include "fibre.hpp"
#include "threads.hpp"

/// What the back end's kernels declare as dynamic shared memory. One block runs at a time.
namespace hornbeam::nn::detail::cuda {
alignas(128) unsigned char shared_bytes[256 << 10];
}

namespace emulation {

namespace {

using hornbeam::nn::detail::cuda::shared_bytes;

unsigned volume(dim3 size) { return size.x * size.y * size.z; }

dim3 position(unsigned index, dim3 size) {
  return {index % size.x, index / size.x % size.y, index / size.x / size.y};
}

/// Where a thread waits for others.
struct Meeting {
  const char* file = nullptr;  ///< Null for a thread that has ended.
  int line = 0;
  bool of_block = false;

  bool operator==(const Meeting&) const = default;
};

/// The grid that is running.
struct Grid {
  const Work& work;
  cudaLaunchConfig_t config;
  bool reversed;
  std::vector<Thread> threads{volume(config.blockDim)};
  std::atomic<const char*> broken_rule = nullptr;

  static constexpr std::size_t guard_bytes = 1024;

  [[nodiscard]] unsigned size() const { return volume(config.blockDim); }
  [[nodiscard]] unsigned warps() const { return (size() + warp_size - 1) / warp_size; }
  [[nodiscard]] unsigned lanes(unsigned warp) const {
    return std::min(warp_size, size() - warp * warp_size);
  }
  [[nodiscard]] unsigned in_order(unsigned i, unsigned count) const {
    return reversed ? count - 1 - i : i;
  }

  void start_block() {
    std::memset(shared_bytes, all_ones, config.dynamicSmemBytes + guard_bytes);
    for (unsigned i = 0; i < size(); ++i) {
      threads[i].copies.clear();
      threads[i] = {.number = i, .copies = std::move(threads[i].copies)};
    }
  }

  void end_block() const {
    static const std::vector<unsigned char> untouched(guard_bytes, all_ones);
    if (std::memcmp(shared_bytes + config.dynamicSmemBytes, untouched.data(), guard_bytes) != 0) {
      break_rule("a write past the block's shared memory");
    }
    for (const Thread& thread : threads) {
      const unsigned warp = thread.number / warp_size;
      if (thread.trace != threads[warp * warp_size].trace ||
          (thread.trace != 0 && lanes(warp) != warp_size)) {
        break_rule("a call for a whole warp that its lanes did not all make, or not alike");
      }
    }
  }

  void enter(unsigned block, unsigned thread) {
    blockDim = config.blockDim;
    blockIdx = position(in_order(block, volume(config.gridDim)), config.gridDim);
    threadIdx = position(thread, blockDim);
    this_thread = &threads[thread];
  }
};

Grid* grid = nullptr;

/// Of the block, and then of each warp. Null on fibres.
thread_local std::deque<std::barrier<>>* barriers = nullptr;

/// The threads of a block run at once, so ThreadSanitizer sees their races. Blocks take turns,
/// because they have the same shared memory.
void run_on_threads() {
  std::deque<std::barrier<>> inner;
  std::barrier next_block(grid->size(), [&]() noexcept {
    if (!inner.empty()) grid->end_block();
    grid->start_block();
    inner.clear();
    inner.emplace_back(grid->size());
    for (unsigned warp = 0; warp < grid->warps(); ++warp) inner.emplace_back(grid->lanes(warp));
  });
  std::vector<std::thread> threads;
  threads.reserve(grid->size());
  for (unsigned index = 0; index < grid->size(); ++index) {
    threads.emplace_back([&, index] {
      barriers = &inner;
      for (unsigned block = 0; block < volume(grid->config.gridDim); ++block) {
        next_block.arrive_and_wait();
        grid->enter(block, index);
        grid->work();
        inner[1 + index / warp_size].arrive_and_drop();
        inner[0].arrive_and_drop();
      }
    });
  }
  for (std::thread& running : threads) running.join();
  grid->end_block();
}

#ifdef EMULATION_FIBRES

/// Runs each thread as far as it can go, and each warp, before the next has started. So whatever
/// lacks a barrier happens in the wrong order, in a launch or in its reverse.
class Scheduler {
 public:
  static Scheduler& of_this_thread() {
    thread_local Scheduler scheduler;
    return scheduler;
  }

  void run_grid() {
    while (fibres_.size() < grid->size()) fibres_.emplace_back(&work);
    indices_.clear();
    for (unsigned i = 0; i < grid->size(); ++i)
      indices_.push_back(position(i, grid->config.blockDim));
    for (unsigned block = 0; block < volume(grid->config.gridDim); ++block) {
      grid->start_block();
      grid->enter(block, 0);
      run_block();
      grid->end_block();
    }
  }

  void wait(Meeting meeting) {
    meetings_[this_thread->number] = meeting;
    fibres_[this_thread->number].yield();
  }

 private:
  void run_block() {
    meetings_.assign(grid->size(), {"", 0, true});
    for (bool waiting = true; waiting;) {
      for (unsigned i = 0; i < grid->warps(); ++i) run_warp(grid->in_order(i, grid->warps()));
      waiting = agree(0, grid->size(), "a barrier that only part of a block reached");
    }
  }

  /// Until it has ended or waits for the block.
  void run_warp(unsigned warp) {
    const unsigned first = warp * warp_size;
    const unsigned lanes = grid->lanes(warp);
    do {
      for (unsigned i = 0; i < lanes; ++i) {
        const unsigned number = first + grid->in_order(i, lanes);
        if (meetings_[number].file == nullptr) continue;
        threadIdx = indices_[number];
        this_thread = &grid->threads[number];
        fibres_[number].resume();
      }
    } while (agree(first, lanes, "a barrier or shuffle that only part of a warp reached") &&
             !meetings_[first].of_block);
  }

  /// Returns whether any of those threads waits.
  bool agree(unsigned first, unsigned count, const char* rule) const {
    bool waits = false;
    for (unsigned i = first; i < first + count; ++i) {
      if (meetings_[i] != meetings_[first]) break_rule(rule);
      waits = waits || meetings_[i].file != nullptr;
    }
    return waits;
  }

  [[noreturn]] static void work() {
    Scheduler& self = of_this_thread();
    self.fibres_[this_thread->number].arrive();
    while (true) {
      grid->work();
      self.wait({});
    }
  }

  std::deque<Fibre> fibres_;
  std::vector<dim3> indices_;
  std::vector<Meeting> meetings_;
};

#endif

void meet(Meeting meeting) {
  if (!meeting.of_block) this_thread->record(meeting.line);
#ifdef EMULATION_FIBRES
  if (barriers == nullptr) return Scheduler::of_this_thread().wait(meeting);
#endif
  (*barriers)[meeting.of_block ? 0 : 1 + this_thread->number / warp_size].arrive_and_wait();
}

void meet_unless_removed(Meeting meeting) {
  const Barrier barrier{meeting.file, meeting.line};
  const Barrier& removed = settings().removed_barrier;
  if (this_thread->number == 0) counters().barriers.insert(barrier);
  if (removed.second >= 0 && (removed.second != barrier.second || removed != barrier))
    meet(meeting);
}

}  // namespace

void run_grid(const Work& thread, const cudaLaunchConfig_t& config, bool reversed) {
  Grid running{thread, config, reversed};
  grid = &running;
#ifdef EMULATION_FIBRES
  settings().real_threads ? run_on_threads() : Scheduler::of_this_thread().run_grid();
#else
  run_on_threads();
#endif
  grid = nullptr;
  if (const char* rule = running.broken_rule) throw Refusal{cudaErrorLaunchFailure, rule};
}

void break_rule(const char* rule) {
  const char* none = nullptr;
  grid->broken_rule.compare_exchange_strong(none, rule);
}

bool is_shared(const void* first, std::size_t bytes) {
  const auto offset =
      reinterpret_cast<std::uintptr_t>(first) - reinterpret_cast<std::uintptr_t>(shared_bytes);
  return offset < sizeof shared_bytes && offset + bytes <= grid->config.dynamicSmemBytes;
}

void barrier(const char* file, int line) { meet_unless_removed({file, line, true}); }
void warp_barrier(const char* file, int line) { meet_unless_removed({file, line, false}); }

float shuffle(unsigned mask, float value, int bits, const char* file, int line) {
  const unsigned turn = this_thread->shuffles++ % 2;
  const unsigned other = this_thread->number ^ (static_cast<unsigned>(bits) % warp_size);
  if (mask != 0xFFFFFFFF) break_rule("a shuffle of part of a warp, which is not emulated");
  this_thread->offered[turn] = value;
  meet({file, line, false});
  return other < grid->size() ? grid->threads[other].offered[turn] : NAN;
}

}  // namespace emulation
