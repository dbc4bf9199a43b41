#include "go/scheduler.hpp"

#include <algorithm>
#include <utility>

namespace hornbeam::go_engine {

Scheduler::Scheduler(Evaluator evaluator, const Options& options,
                     std::function<void(const Json&)> send)
    : send_(std::move(send)),
      thread_count_(options.thread_count()),
      batch_size_(options.common.batch),
      slots_(options.queries > 0 ? options.queries : std::max<std::size_t>(8, 4 * thread_count_)),
      job_memory_((options.common.memory_mb << 20) / slots_),
      evaluator_(std::make_shared<const Evaluator>(std::move(evaluator))) {}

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
    waiting_.push(turn.priority, Job(query, turn.number, job_memory_));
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

void Scheduler::replace_evaluator(Evaluator evaluator) {
  const std::lock_guard lock(mutex_);
  evaluator_ = std::make_shared<const Evaluator>(std::move(evaluator));
}

void Scheduler::work() {
  std::optional<Batch<go::Position>> batch;
  std::shared_ptr<const Evaluator> bound;
  for (Round round; begin_round(round); round = {}) {
    try {
      if (round.evaluator != bound) batch.emplace(*round.evaluator, batch_size_);
      bound = round.evaluator;
      search(round, *batch);
      send_interim(round);
    } catch (const std::exception& error) {
      round.error = error.what();
      batch.reset();
      bound.reset();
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
  round.evaluator = evaluator_;
  return !round.tickets.empty();
}

/// This thread's share of the jobs, first those that no other thread has.
void Scheduler::choose_jobs(Round& round) {
  running_.sort([](const Running& a, const Running& b) { return a.users < b.users; });
  std::vector<Ticket>& tickets = round.tickets;
  for (auto ticket = running_.begin(); ticket != running_.end(); ++ticket) {
    if (!ticket->closing && (ticket->shared || ticket->users == 0)) tickets.push_back(ticket);
  }
  tickets.resize(std::min(tickets.size(), (running_.size() + thread_count_ - 1) / thread_count_));
  tickets.resize(
      std::min(tickets.size(), batch_size_ > 0 ? batch_size_ : evaluator_->batch_size()));
  for (const Ticket ticket : tickets) {
    ++ticket->users;
    running_.splice(running_.end(), running_, ticket);
  }
}

void Scheduler::search(Round& round, Batch<go::Position>& batch) {
  std::size_t jobs_left = round.tickets.size();
  for (const Ticket ticket : round.tickets) {
    const Gathered gathered =
        ticket->job.gather(batch, (batch.capacity() - batch.size()) / jobs_left--);
    round.progressed |= gathered != Gathered::blocked;
    if (gathered == Gathered::done) round.exhausted.push_back(ticket);
  }
  batch.evaluate();
  batch.apply();
  for (const Ticket ticket : round.tickets) {
    if (!ticket->job.had_first_look()) ticket->job.end_first_look();
    if (ticket->job.reached_limit()) round.exhausted.push_back(ticket);
  }
}

/// The thread still holds these jobs, so an interim answer cannot come after the last.
void Scheduler::send_interim(const Round& round) {
  for (const Ticket ticket : round.tickets) {
    const std::optional<Seconds> interval = ticket->job.query().interval;
    if (!interval || std::ranges::count(round.exhausted, ticket) > 0) continue;
    {
      const std::lock_guard lock(mutex_);
      if (ticket->closing || Clock::now() - ticket->last_answer < *interval) continue;
      ticket->last_answer = Clock::now();
    }
    if (const Json answer = ticket->job.answer(true); !answer.contains("noResults")) send_(answer);
  }
}

void Scheduler::end_round(const Round& round) {
  std::list<Running> ended;
  {
    const std::lock_guard lock(mutex_);
    for (const Ticket ticket : round.exhausted) ticket->closing = true;
    for (const Ticket ticket : round.tickets) {
      ticket->shared = ticket->job.had_first_look();
      if (!round.error.empty()) ticket->error = round.error;
      ticket->closing |= !round.error.empty();
      if (--ticket->users == 0 && ticket->closing) ended.splice(ended.end(), running_, ticket);
    }
  }
  changed_.notify_all();
  for (const Running& running : ended) send_last(running);
  // Other threads hold every leaf that is worth a visit, and need the cores more.
  if (!round.progressed) std::this_thread::sleep_for(std::chrono::microseconds(200));
}

void Scheduler::send_last(const Running& running) {
  const Job& job = running.job;
  if (running.error.empty()) return send_(job.answer(false));
  send_({{"id", job.query().id}, {"turnNumber", job.turn()}, {"error", running.error}});
}

}  // namespace hornbeam::go_engine
