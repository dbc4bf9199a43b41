#include <algorithm>
#include <iostream>
#include <memory>

#include "engines/common/commands/commands.hpp"
#include "engines/common/system/interrupt.hpp"
#include "engines/common/system/terminal.hpp"
#include "engines/common/workbench.hpp"

namespace hornbeam::tools {
namespace {

struct BenchOptions {
  std::string input{};
  bool json = false;
  bool encode = false;
  double seconds = 0;
};

struct BenchResult {
  ModelInfo model{};
  std::size_t positions = 0;
  int threads = 0;
  std::size_t batch = 0;
  Effort total{};

  [[nodiscard]] double per_second(std::uint64_t count) const {
    return static_cast<double>(count) / std::max(total.elapsed.count(), 1e-9);
  }
  [[nodiscard]] double bytes_per_visit() const {
    return static_cast<double>(total.memory_bytes) /
           static_cast<double>(std::max<std::uint64_t>(total.visits, 1));
  }
};

Json bench_record(const BenchResult& result) {
  const Counters& counters = result.total.counters;
  return {{"net", result.model.name},
          {"backend", result.model.backend.empty() ? Json() : Json(result.model.backend)},
          {"threads", result.threads},
          {"batch", result.batch},
          {"positions", result.positions},
          {"visits", result.total.visits},
          {"seconds", result.total.elapsed.count()},
          {"visits_per_second", result.per_second(result.total.visits)},
          {"evaluations", counters.evaluations},
          {"evaluations_per_second", result.per_second(counters.evaluations)},
          {"cache_hits", counters.cache_hits},
          {"collisions", counters.collisions},
          {"mean_batch", counters.mean_batch()},
          {"tree_bytes_per_visit", result.bytes_per_visit()}};
}

std::vector<std::string> bench_table(const BenchResult& result) {
  const Counters& counters = result.total.counters;
  const auto rate = [&](std::uint64_t count) {
    return grouped(static_cast<std::uint64_t>(result.per_second(count)));
  };
  return align_table({{"Threads", std::to_string(result.threads)},
                      {"Batch", std::to_string(result.batch)},
                      {"Mean batch", fmt::format("{:.1f}", counters.mean_batch())},
                      {"Visits", grouped(result.total.visits)},
                      {"Evaluations", grouped(counters.evaluations)},
                      {"Cache hits", grouped(counters.cache_hits)},
                      {"Collisions", grouped(counters.collisions)},
                      {"Tree bytes a visit", fmt::format("{:.1f}", result.bytes_per_visit())},
                      {"Seconds", fmt::format("{:.2f}", result.total.elapsed.count())},
                      {"Evaluations a second", rate(counters.evaluations)},
                      {"Visits a second", rate(result.total.visits)}});
}

int bench(Workbench& workbench, Settings settings, const BenchOptions& options) {
  const OutputWatch watch;
  settings.encode = options.encode;
  BenchResult result{.threads = settings.thread_count()};
  result.positions = options.input.empty() ? workbench.use_bench_positions()
                                           : workbench.read_positions(options.input);
  result.model = workbench.load(settings);
  result.batch = settings.batch > 0 ? settings.batch : result.model.batch_size;
  std::cerr << "Evaluator: " << result.model.text() << '\n';
  Limits limits{.visits = settings.visit_limit()};
  if (settings.visits == 0) limits.time = Seconds(1);
  if (options.seconds > 0) limits.time = Seconds(options.seconds);
  workbench.measure(0, settings, {.visits = 2});  // The first evaluation pays for page faults.
  for (std::size_t i = 0; i < result.positions; ++i) {
    const Effort effort = workbench.measure(i, settings, limits);
    std::cerr << "Position " << i + 1 << " of " << result.positions << ": "
              << grouped(effort.visits) << " visits in "
              << fmt::format("{:.2f}", effort.elapsed.count()) << " s\n";
    result.total.visits += effort.visits;
    result.total.elapsed += effort.elapsed;
    result.total.memory_bytes += effort.memory_bytes;
    result.total.counters += effort.counters;
  }
  if (options.json) {
    print_json(bench_record(result));
  } else {
    std::cout << join(bench_table(result), "\n") << '\n';
  }
  return 0;
}

}  // namespace

Command bench_command(Workbench& workbench, const Settings& settings) {
  const auto options = std::make_shared<BenchOptions>();
  return {
      "bench",
      "Measure the speed of the search",
      {positional(text_flag("input", "FILE",
                            "Games or positions, as for analyze (default: built-in positions)",
                            options->input)),
       switch_flag("json", "Give the result as one line of JSON", options->json),
       real_flag("seconds", "S", "Time for each position; 0 takes 1 s, unless --visits is given",
                 options->seconds, 0, 1e9),
       switch_flag("encode",
                   "With --net uniform: still build a network's input, to measure its cost",
                   options->encode)},
      [&, options] { return bench(workbench, settings, *options); }};
}

}  // namespace hornbeam::tools
