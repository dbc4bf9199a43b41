#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "go/job.hpp"
#include "go/job_queue.hpp"

namespace hornbeam::go_engine {

/// Searches queries on a few threads. Several jobs run at once and fill each batch together, and a
/// lone job gets every thread. Priority decides which waiting job starts next.
class Scheduler {
 public:
  using Evaluator = AnyEvaluator<go::Position>;

  /// `send` gets each answer, on any thread.
  Scheduler(Evaluator evaluator, const Options& options, std::function<void(const Json&)> send);
  /// Finishes all that was submitted.
  ~Scheduler();

  void submit(const std::shared_ptr<const Query>& query);
  /// Ends these jobs early. Each still gets its last answer.
  void terminate(const JobFilter& filter);
  /// It must give the same results as the last one, as the same network with another cache does.
  void replace_evaluator(Evaluator evaluator);

 private:
  using Clock = std::chrono::steady_clock;

  /// All but `job` is guarded by `mutex_`.
  struct Running {
    Job job;
    Clock::time_point last_answer = Clock::now();
    int users = 0;        ///< The threads that hold it for a batch.
    bool shared = false;  ///< Its first look is done, so it may have many users.
    bool closing = false;
    std::string error{};
  };
  using Ticket = std::list<Running>::iterator;

  /// What one thread does with one batch.
  struct Round {
    std::shared_ptr<const Evaluator> evaluator{};
    std::vector<Ticket> tickets{};
    std::vector<Ticket> exhausted{};
    std::string error{};
    bool progressed = false;
  };

  void work();
  bool begin_round(Round& round);
  void choose_jobs(Round& round);
  static void search(Round& round, Batch<go::Position>& batch);
  void send_interim(const Round& round);
  void end_round(const Round& round);
  void send_last(const Running& running);

  const std::function<void(const Json&)> send_;
  const std::size_t thread_count_;
  const std::size_t batch_size_;
  const std::size_t slots_;
  const std::size_t job_memory_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::shared_ptr<const Evaluator> evaluator_;
  JobQueue<Job> waiting_;
  std::list<Running> running_;  ///< One that is served goes to the back.
  bool ending_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace hornbeam::go_engine
