#include "engines/go/analysis/job_queue.hpp"

#include <memory>

#include "support/catch.hpp"

namespace job_queue_tests {
using hornbeam::go_engine::JobFilter;
using Turns = std::set<std::size_t>;

/// Counts how often any job is looked at.
struct CountedJob {
  struct Query {
    std::string id;
  };

  [[nodiscard]] const Query& query() const {
    ++looks;
    return *shared;
  }
  [[nodiscard]] std::size_t turn() const {
    ++looks;
    return number;
  }

  static inline std::size_t looks = 0;
  std::shared_ptr<const Query> shared;
  std::size_t number;
};

struct Queue : hornbeam::go_engine::JobQueue<CountedJob> {
  void add(const std::string& id, std::size_t turn, std::int64_t priority = 0) {
    push(priority, {std::make_shared<CountedJob::Query>(CountedJob::Query{id}), turn});
  }

  std::string names(const JobFilter& filter) {
    std::string text;
    for (const CountedJob& job : take_all(filter)) {
      CHECK(filter.matches(job.query().id, job.turn()));
      text += job.query().id + std::to_string(job.turn());
    }
    return text;
  }
};

TEST_CASE("waiting jobs are taken by id, by turn or by both, in the order of their priority") {
  Queue queue;
  queue.add("z", 9, INT64_MIN);
  for (const char* id : {"a", "b", "c"}) {
    for (const int turn : {0, 1, 2}) queue.add(id, turn, turn);
  }
  queue.add("y", 9, INT64_MAX);
  CHECK(queue.pop().query().id == "y");
  CHECK(queue.names({.id = "y"}).empty());
  CHECK(queue.names({.id = "a", .turns = Turns{}}).empty());
  CHECK(queue.names({.id = "a", .turns = Turns{0, 2, 7}}) == "a2a0");
  CHECK(queue.names({.turns = Turns{1}}) == "a1b1c1");
  CHECK(queue.names({.id = "c"}) == "c2c0");
  CHECK(queue.names({}) == "b2b0z9");
  CHECK(queue.empty());
}

TEST_CASE("terminating waiting jobs one by one does not look at the others") {
  constexpr std::size_t count = 1000;
  Queue queue;
  for (std::size_t i = 0; i < count; ++i) {
    queue.add(std::to_string(i), count);
    queue.add("same", i);
    queue.add("other", count + 1 + i);
  }
  CountedJob::looks = 0;
  std::size_t taken = 0;
  for (std::size_t i = count; i-- > 0;) {
    taken += queue.take_all({.id = std::to_string(i)}).size();
    taken += queue.take_all({.id = "same", .turns = Turns{i}}).size();
    taken += queue.take_all({.turns = Turns{count + 1 + i}}).size();
  }
  CHECK(taken == 3 * count);
  CHECK(CountedJob::looks < 10 * taken);
}

}  // namespace job_queue_tests
