#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "hornbeam/core/threads.hpp"
#include "hornbeam/eval/evaluation_team.hpp"

#include "engines/go/analysis/job.hpp"
#include "engines/go/analysis/job_queue.hpp"

namespace hornbeam::go_engine {

/// Searches queries on a few threads. Several jobs run at once and fill each batch together, and a
/// lone job gets every thread. Jobs that use the network in different ways take turns. Priority
/// decides which waiting job starts next.
class Scheduler {
 public:
  /// Refers to `evaluators`. `send` gets each answer, on any thread.
  Scheduler(Evaluators& evaluators, const Options& options, std::function<void(const Json&)> send);
  /// Finishes all that was submitted.
  ~Scheduler();

  void submit(const std::shared_ptr<const Query>& query);
  /// Ends these jobs early. Each still gets its last answer.
  void terminate(const JobFilter& filter);
  /// Ends all jobs, with no more answers.
  void abandon();

 private:
  using Clock = std::chrono::steady_clock;
  using Evaluator = Evaluators::Evaluator;
  class Batches;

  /// All but `job` is guarded by `mutex_`.
  struct Running {
    Job job;
    Clock::time_point last_answer = Clock::now();
    bool has_answered = false;
    int users = 0;        ///< The threads that hold it for a batch.
    bool shared = false;  ///< It may have many users. Otherwise it is to be started or resumed.
    bool closing = false;
    bool lacks_memory = false;
    std::string error{};
  };
  using Ticket = std::list<Running>::iterator;

  /// What one thread does with one batch.
  struct Round {
    std::vector<Ticket> tickets{};
    bool is_exclusive = false;  ///< Its jobs are started or resumed, and not searched.
    std::vector<Ticket> paused{};
    std::vector<Ticket> finished{};
    std::vector<Ticket> starved{};
    std::string error{};
    bool progressed = false;
  };

  void work();
  bool begin_round(Round& round);
  void choose_jobs(Round& round);
  void start_or_resume(Round& round, Batches& batches);
  void search(Round& round, Batch<go::Position>& batch);
  void send_interim(const Round& round);
  void end_round(const Round& round);
  void send_last(const Running& running);

  Evaluators& evaluators_;
  const std::function<void(const Json&)> send_;
  const std::size_t thread_count_;
  const std::size_t batch_size_;
  const std::size_t slots_;
  MemoryPool memory_;
  EvaluationTeam team_{thread_count_};
  std::atomic<bool> abandoned_ = false;

  std::mutex mutex_;
  std::condition_variable changed_;
  JobQueue<Job> waiting_;
  std::list<Running> running_;  ///< One that is served goes to the back.
  bool ending_ = false;
  std::vector<JoiningThread> threads_;
};

}  // namespace hornbeam::go_engine
