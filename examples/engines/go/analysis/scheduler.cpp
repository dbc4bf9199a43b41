#include "engines/go/analysis/scheduler.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace hornbeam::go_engine {

/// One thread's batches, one for each evaluator that it has lately served.
class Scheduler::Batches {
 public:
  explicit Batches(std::size_t rows) : rows_(rows) {}

  Batch<go::Position>& of(const std::shared_ptr<const Evaluator>& evaluator) {
    // A batch would keep an evaluator's cache alive after it has been cleared.
    kept_.remove_if([](const Kept& kept) { return kept.first.expired(); });
    for (Kept& kept : kept_) {
      if (kept.first.lock() == evaluator) return kept.second;
    }
    if (kept_.size() == 4) kept_.pop_front();
    return kept_.emplace_back(evaluator, Batch<go::Position>(*evaluator, rows_)).second;
  }

  void clear() { kept_.clear(); }

 private:
  using Kept = std::pair<std::weak_ptr<const Evaluator>, Batch<go::Position>>;

  std::size_t rows_;
  std::list<Kept> kept_;
};

Scheduler::Scheduler(Evaluators& evaluators, const Options& options,
                     std::function<void(const Json&)> send)
    : evaluators_(evaluators),
      send_(std::move(send)),
      thread_count_(options.thread_count()),
      batch_size_(options.common.batch),
      slots_(options.queries > 0 ? options.queries : std::max<std::size_t>(8, 4 * thread_count_)),
      memory_(options.common.memory_mb << 20, slots_) {}

Scheduler::~Scheduler() {
  {
    const std::lock_guard lock(mutex_);
    ending_ = true;
  }
  changed_.notify_all();
  threads_.clear();
}

void Scheduler::submit(const std::shared_ptr<const Query>& query) {
  const std::lock_guard lock(mutex_);
  // Not in the constructor, where a failure would leave nobody to end the threads that had started.
  while (threads_.size() < thread_count_) threads_.emplace_back([this] { work(); });
  for (const Query::Turn& turn : query->turns) {
    waiting_.push(turn.priority, Job(query, turn.number));
  }
  changed_.notify_all();
}

void Scheduler::terminate(const JobFilter& filter) {
  std::list<Running> ended;
  {
    const std::lock_guard lock(mutex_);
    for (Job& job : waiting_.take_all(filter)) ended.push_back({std::move(job)});
    for (auto entry = running_.begin(); entry != running_.end();) {
      const auto here = entry++;
      here->closing |= filter.matches(here->job.query().id, here->job.turn());
      if (here->closing && here->users == 0) ended.splice(ended.end(), running_, here);
    }
  }
  changed_.notify_all();
  for (const Running& running : ended) send_last(running);
}

void Scheduler::abandon() {
  abandoned_ = true;
  terminate({});
}

void Scheduler::work() {
  Batches batches(batch_size_);
  for (Round round; begin_round(round); round = {}) {
    try {
      if (round.is_exclusive) {
        start_or_resume(round, batches);
      } else {
        search(round, batches.of(round.tickets.front()->job.evaluator()));
      }
      for (const Ticket ticket : round.tickets) {
        if (ticket->job.reached_limit()) round.finished.push_back(ticket);
      }
      send_interim(round);
    } catch (const std::exception& error) {
      round.error = error.what();
      batches.clear();
    }
    end_round(round);
  }
}

/// Returns false when there will be no more work.
bool Scheduler::begin_round(Round& round) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] {
    while (running_.size() < slots_ && !waiting_.empty()) running_.push_back({waiting_.pop()});
    choose_jobs(round);
    return !round.tickets.empty() || (ending_ && running_.empty());
  });
  return !round.tickets.empty();
}

/// This thread's share of the jobs, first those that no other thread has. The first decides what
/// the round does, and with which evaluator.
void Scheduler::choose_jobs(Round& round) {
  running_.sort([](const Running& a, const Running& b) { return a.users < b.users; });
  std::vector<Ticket>& tickets = round.tickets;
  for (auto ticket = running_.begin(); ticket != running_.end(); ++ticket) {
    if (ticket->closing || (!ticket->shared && ticket->users > 0)) continue;
    if (tickets.empty()) round.is_exclusive = !ticket->shared;
    if (ticket->shared == round.is_exclusive) continue;
    if (tickets.empty() || round.is_exclusive ||
        ticket->job.evaluator() == tickets.front()->job.evaluator()) {
      tickets.push_back(ticket);
    }
  }
  if (tickets.empty()) return;
  const std::size_t rows = batch_size_ > 0      ? batch_size_
                           : round.is_exclusive ? 32
                                                : tickets.front()->job.evaluator()->batch_size();
  tickets.resize(
      std::min({tickets.size(), (running_.size() + thread_count_ - 1) / thread_count_, rows}));
  for (const Ticket ticket : tickets) {
    ++ticket->users;
    running_.splice(running_.end(), running_, ticket);
  }
}

/// Roots that are evaluated alike share a batch.
void Scheduler::start_or_resume(Round& round, Batches& batches) {
  round.progressed = true;
  std::map<std::uint64_t, std::vector<Job*>> starting;
  for (const Ticket ticket : round.tickets) {
    Job& job = ticket->job;
    if (!job.has_started()) {
      job.prepare(evaluators_);
      starting[job.use().root_key()].push_back(&job);
    } else if (!job.resume()) {
      round.starved.push_back(ticket);
    }
  }
  for (const auto& [key, jobs] : starting) {
    std::vector<go::Position> roots;
    for (const Job* job : jobs) roots.push_back(job->position());
    std::vector<RootOutputs> outputs = evaluators_.root_outputs(roots, jobs.front()->use());
    for (std::size_t i = 0; i < jobs.size(); ++i)
      jobs[i]->start(std::move(outputs[i]), batches.of(jobs[i]->evaluator()), memory_);
  }
}

void Scheduler::search(Round& round, Batch<go::Position>& batch) {
  std::size_t jobs_left = round.tickets.size();
  for (const Ticket ticket : round.tickets) {
    const Gathered gathered =
        ticket->job.gather(batch, (batch.capacity() - batch.size()) / jobs_left--);
    round.progressed |= gathered != Gathered::blocked;
    if (gathered == Gathered::done) round.paused.push_back(ticket);
  }
  team_.evaluate(batch);
  batch.apply();
}

/// The thread still holds these jobs, so an interim answer cannot come after the last.
void Scheduler::send_interim(const Round& round) {
  for (const Ticket ticket : round.tickets) {
    const Query& query = ticket->job.query();
    if ((!query.interval && !query.first_report) || std::ranges::count(round.finished, ticket) > 0)
      continue;
    {
      const std::lock_guard lock(mutex_);
      const auto wait =
          ticket->has_answered || !query.first_report ? query.interval : query.first_report;
      if (ticket->closing || !wait || Clock::now() - ticket->last_answer < *wait) continue;
      ticket->last_answer = Clock::now();
      ticket->has_answered = true;
    }
    send_(ticket->job.answer(true));
  }
}

void Scheduler::end_round(const Round& round) {
  std::list<Running> ended;
  {
    const std::lock_guard lock(mutex_);
    for (const Ticket ticket : round.paused) ticket->shared = false;
    for (const Ticket ticket : round.finished) ticket->closing = true;
    for (const Ticket ticket : round.starved) ticket->closing = ticket->lacks_memory = true;
    for (const Ticket ticket : round.tickets) {
      ticket->shared |= round.is_exclusive;
      if (!round.error.empty()) ticket->error = round.error;
      ticket->closing |= !round.error.empty();
      if (--ticket->users == 0 && ticket->closing) ended.splice(ended.end(), running_, ticket);
    }
  }
  changed_.notify_all();
  for (const Running& running : ended) send_last(running);
  // Other threads hold every leaf that is worth a visit, and need help or else the cores.
  if (!round.progressed && !team_.help())
    std::this_thread::sleep_for(std::chrono::microseconds(200));
}

void Scheduler::send_last(const Running& running) {
  if (abandoned_) return;
  const Job& job = running.job;
  const Json about{{"id", job.query().id}, {"turnNumber", job.turn()}};
  const auto complain = [&](const Json& more) {
    Json complaint = about;
    complaint.update(more);
    send_(complaint);
  };
  if (!running.error.empty()) return complain({{"error", running.error}});
  if (running.lacks_memory) {
    complain({{"warning", "the search ended early, because --memory is too small for it"},
              {"field", "maxVisits"}});
  }
  send_(job.answer(false));
}

}  // namespace hornbeam::go_engine
