#include "engines/go/analysis/scheduler.hpp"

#include <atomic>
#include <set>

#include "support/catch.hpp"

namespace scheduler_tests {
using namespace hornbeam;
using namespace hornbeam::go_engine;

/// Notes the most board sizes that one batch held, and fails on boards that are 7 wide.
struct Witness {
  using Inputs = std::vector<int>;
  std::atomic<std::size_t>* most_sizes;

  static Inputs make_inputs(std::size_t rows) { return Inputs(rows); }
  static void encode(const Leaf<go::Position>& leaf, Inputs& widths) {
    widths[leaf.row()] = leaf.position().width();
  }
  void evaluate(Inputs& widths, Results<go::Position> results) const {
    const std::set sizes(widths.begin(), widths.begin() + static_cast<int>(results.size()));
    if (sizes.contains(7)) throw Error("no sevens");
    if (sizes.size() > *most_sizes) *most_sizes = sizes.size();
    for (std::size_t row = 0; row < results.size(); ++row) {
      std::ranges::fill(results[row].priors(), 1.0f);
      results[row].value() = {};
    }
  }
};

struct Bench {
  Bench(int threads, std::size_t queries) {
    options.common.threads = threads;
    options.queries = queries;
    scheduler.emplace(evaluators, options, [this](const Json& answer) {
      const std::lock_guard lock(mutex);
      answers.push_back(answer);
      arrived.notify_all();
    });
  }

  void submit(const std::string& id, int size, std::int64_t visits, int priority = 0) {
    const Json query{{"id", id},
                     {"boardXSize", size},
                     {"boardYSize", size},
                     {"rules", "nz"},
                     {"maxVisits", visits},
                     {"moves", Json::array()},
                     {"priority", priority}};
    scheduler->submit(std::make_shared<const Query>(parse_query(query, options)));
  }

  void await(std::size_t count) {
    std::unique_lock lock(mutex);
    arrived.wait(lock, [&] { return answers.size() >= count; });
  }

  void terminate(const std::string& id) { scheduler->terminate({.id = id}); }

  Options options;
  std::atomic<std::size_t> most_sizes = 0;
  Evaluators evaluators{Witness{&most_sizes}};
  std::mutex mutex;
  std::condition_variable arrived;
  std::vector<Json> answers;
  std::optional<Scheduler> scheduler;
};

constexpr std::int64_t endless = 1'000'000'000;

TEST_CASE("queries of different sizes share batches") {
  Bench bench(1, 8);
  bench.submit("long", 19, endless);
  bench.submit("short", 9, 100);
  bench.await(1);
  bench.terminate("long");
  bench.scheduler.reset();
  CHECK(bench.most_sizes == 2);
  REQUIRE(bench.answers.size() == 2);
  CHECK(bench.answers[0]["id"] == "short");
}

TEST_CASE("waiting queries start by priority, and one that never started has no results") {
  Bench bench(1, 1);  // A second thread could send its answer ahead of an earlier query's.
  bench.submit("first", 19, endless, 9);
  for (const int priority : {1, 3, 0, 2}) bench.submit(std::to_string(priority), 5, 20, priority);
  bench.terminate("0");
  bench.terminate("first");
  bench.scheduler.reset();
  std::string order;
  for (const Json& answer : bench.answers) {
    if (answer["id"] != "first") order += answer["id"].get<std::string>();
  }
  CHECK(order == "0321");
  CHECK(bench.answers[0]["noResults"] == true);
}

TEST_CASE("under many threads and terminations each query gets one last answer") {
  Bench bench(4, 3);
  for (int i = 0; i < 60; ++i) {
    bench.submit(std::to_string(i), 5 + i % 2 * 4, 1 + 7 * i);
    if (i % 5 == 4) bench.terminate(std::to_string(i - 2));
  }
  bench.scheduler.reset();
  std::set<int> seen;
  for (const Json& answer : bench.answers) {
    const int i = std::stoi(answer["id"].get<std::string>());
    CHECK(seen.insert(i).second);
    if (i % 5 != 2) CHECK(answer["rootInfo"]["visits"] == 1 + 7 * i);
  }
  CHECK(seen.size() == 60);
}

TEST_CASE("an evaluator's failure answers its query, and the next one runs") {
  Bench bench(2, 4);
  bench.submit("bad", 7, 50);
  bench.await(1);
  bench.submit("good", 5, 50);
  bench.scheduler.reset();
  REQUIRE(bench.answers.size() == 2);
  CHECK(bench.answers[0]["error"] == "no sevens");
  CHECK(bench.answers[1]["rootInfo"]["visits"] == 50);
}

}  // namespace scheduler_tests
