#pragma once

#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <thread>
#include <vector>

#include "hornbeam/core/threads.hpp"

namespace hornbeam::detail {

/// Lets threads that have nothing to do work on another thread's evaluation.
/// The evaluating thread never waits for a helper to arrive, only for a part that one has begun.
class Team {
  struct Job;

 public:
  /// Of one evaluation, its leader included.
  static constexpr std::size_t max_members = 16;
  static constexpr std::size_t max_parts = 64;

  explicit Team(std::size_t threads) : jobs_(threads) {}

  /// Opens this thread's evaluation to helpers while it lives. With no team, it works alone.
  class Leader {
   public:
    explicit Leader(Team* team) : job_(team ? team->open_job() : nullptr) {}
    Leader(const Leader&) = delete;
    Leader& operator=(const Leader&) = delete;
    ~Leader() {
      if (job_) job_->close();
    }

    [[nodiscard]] std::size_t members() const {
      return job_ ? std::popcount(job_->seats.load(std::memory_order_relaxed)) : 1;
    }

    /// Calls `task(part, seat)` once for each part, and returns when all have ended. No two calls
    /// at once have the same seat, which is below `max_members`. The task must not throw.
    template <class Task>
    void run(std::size_t parts, const Task& task) {
      if (!job_ || parts == 1) {
        for (std::size_t part = 0; part < parts; ++part) task(part, 0);
        return;
      }
      job_->task = &task;
      job_->call = [](const void* erased, std::size_t part, std::size_t seat) {
        (*static_cast<const Task*>(erased))(part, seat);
      };
      job_->share(parts);
    }

   private:
    Job* job_;
  };

  /// Works on the open evaluation with the fewest members until it ends. False if there is none.
  bool help() {
    Job* emptiest = nullptr;
    int fewest = max_members;
    for (Job& job : jobs_) {
      const std::uint32_t seats = job.seats.load(std::memory_order_relaxed);
      if ((seats & leader_seat) == 0 || std::popcount(seats) >= fewest) continue;
      fewest = std::popcount(seats);
      emptiest = &job;
    }
    return emptiest != nullptr && emptiest->help();
  }

  /// For a caller that evaluates alone while the threads that it was given are not running: starts
  /// all but one of them, which help until they are destroyed.
  [[nodiscard]] std::vector<JoiningThread> start_helpers(std::size_t threads) {
    std::vector<JoiningThread> helpers;
    while (helpers.size() + 1 < threads) {
      helpers.emplace_back(
          [this](const StopToken& stop) { help_until([&stop] { return stop.stop_requested(); }); });
    }
    return helpers;
  }

  template <class Done>
  void help_until(const Done& done) {
    while (!done()) {
      if (!help()) std::this_thread::yield();
    }
  }

 private:
  static constexpr std::uint32_t leader_seat = 1;

  /// Parts last microseconds, too short to sleep through. Yielding lets a member run that has been
  /// left without a core.
  class Spinner {
   public:
    void wait() {
      if (++spins_ % 1024 == 0) std::this_thread::yield();
    }

   private:
    unsigned spins_ = 0;
  };

  struct alignas(64) Job {
    /// A bit for each member. Taking a seat acquires what its last holder released on leaving, so
    /// whatever belongs to a seat can pass from thread to thread.
    std::atomic<std::uint32_t> seats{0};
    /// Relaxed, like `parts`: a stale value only delays a helper, or sends it to another part.
    std::atomic<std::uint32_t> closings{0};
    std::atomic<std::size_t> parts{0};
    /// A bit for each part that nobody has taken. Stored with release and taken with acquire, which
    /// publishes the task and all that earlier parts wrote.
    std::atomic<std::uint64_t> untaken{0};
    /// Lowered with release, so that the leader's acquire of 0 sees what the parts wrote.
    std::atomic<std::size_t> unfinished{0};
    const void* task = nullptr;
    void (*call)(const void*, std::size_t, std::size_t) = nullptr;

    void close() {
      closings.fetch_add(1, std::memory_order_relaxed);
      seats.fetch_and(~leader_seat, std::memory_order_release);
    }

    void share(std::size_t count) {
      parts.store(count, std::memory_order_relaxed);
      unfinished.store(count, std::memory_order_relaxed);
      untaken.store(~std::uint64_t{0} >> (max_parts - count), std::memory_order_release);
      while (work(0)) {
      }
      for (Spinner spinner; unfinished.load(std::memory_order_acquire) != 0;) spinner.wait();
    }

    /// Each member starts at its own place among the parts. It so tends to get the same data in
    /// every step, which are then in its own cache.
    bool work(std::size_t seat) {
      const std::uint64_t free = untaken.load(std::memory_order_relaxed);
      if (free == 0) return false;
      const std::uint32_t members = seats.load(std::memory_order_relaxed) | 1U << seat;
      const auto home =
          static_cast<int>(std::popcount(members & ((1U << seat) - 1)) *
                           parts.load(std::memory_order_relaxed) / std::popcount(members));
      const std::size_t part = (home + std::countr_zero(std::rotr(free, home))) % max_parts;
      const std::uint64_t bit = std::uint64_t{1} << part;
      if ((untaken.fetch_and(~bit, std::memory_order_acquire) & bit) != 0) {
        call(task, part, seat);
        unfinished.fetch_sub(1, std::memory_order_release);
      }
      return true;
    }

    bool help() {
      const std::uint32_t before = closings.load(std::memory_order_relaxed);
      std::uint32_t taken = seats.load(std::memory_order_relaxed);
      std::size_t seat = 0;
      do {
        seat = std::countr_one(taken);
        if (seat == 0 || seat == max_members) return false;
      } while (!seats.compare_exchange_weak(taken, taken | 1U << seat, std::memory_order_acquire,
                                            std::memory_order_relaxed));
      for (Spinner spinner; is_open(before);) {
        if (!work(seat)) spinner.wait();
      }
      seats.fetch_and(~(1U << seat), std::memory_order_release);
      return true;
    }

    /// The count alone would miss a closing that was under way when the helper read it.
    [[nodiscard]] bool is_open(std::uint32_t closings_before) const {
      return closings.load(std::memory_order_relaxed) == closings_before &&
             (seats.load(std::memory_order_relaxed) & leader_seat) != 0;
    }
  };

  Job* open_job() {
    for (Job& job : jobs_) {
      if ((job.seats.fetch_or(leader_seat, std::memory_order_acquire) & leader_seat) == 0) {
        return &job;
      }
    }
    return nullptr;
  }

  std::vector<Job> jobs_;
};

}  // namespace hornbeam::detail
