#include "engines/common/commands/selftest.hpp"

#include <iostream>
#include <memory>

#include "engines/common/backends/cuda.hpp"
#include "engines/common/commands/commands.hpp"
#include "engines/common/system/interrupt.hpp"
#include "engines/common/system/terminal.hpp"
#include "engines/common/workbench.hpp"

namespace hornbeam::tools {
namespace {

std::vector<RawResult> reference_results(Workbench& workbench, const Settings& settings) {
  try {
    workbench.load(
        {.net = settings.net, .backend = "reference", .seed = settings.seed, .cache_mb = 0});
    return workbench.evaluate_positions();
  } catch (const Error& error) {
    throw Error(std::string("the reference gives nothing to compare with: ") + error.what());
  }
}

void compare_results(const RawResult& got, const RawResult& expected, Comparison& comparison) {
  for (std::size_t i = 0; i < expected.priors.size(); ++i) {
    comparison.deviations[0].add(got.priors[i] - expected.priors[i]);
  }
  comparison.deviations[1].add(got.value[0] - expected.value[0]);
  // Some are squares of scores, whose errors grow with their roots.
  for (std::size_t i = 1; i < expected.value.size(); ++i) {
    const float size = std::sqrt(std::max(1.0f, std::abs(expected.value[i])));
    comparison.deviations[2].add((got.value[i] - expected.value[i]) / size);
  }
}

/// The user's network, on the game's standard positions.
Comparison compare_network(Workbench& workbench, Settings settings,
                           const SelftestOptions& options) {
  settings.cache_mb = 0;
  workbench.use_bench_positions();
  const long earlier_warnings = cuda_warnings();
  const ModelInfo model = workbench.load(settings);
  const bool coarse = rounds_coarsely(settings, model.backend);
  // In 16 bits, the 2% that KataGo allows a win rate on all but one position in a hundred.
  const double probability = (coarse ? 2e-2 : 1e-4) / options.strictness;
  Comparison comparison{model.name,
                        model.backend,
                        {{"priors", probability},
                         {"value", 2 * probability},
                         {"other", (coarse ? 0.5 : 0.01) / options.strictness}},
                        settings.batch > 0 ? settings.batch : model.batch_size};
  // Twice, because a GPU launches the first batch and replays a recording for the second.
  const std::vector rounds{workbench.evaluate_positions(), workbench.evaluate_positions()};
  const Effort effort = workbench.measure(0, settings, {.time = Seconds(options.seconds)});
  comparison.evaluations_per_second =
      static_cast<double>(effort.counters.evaluations) / std::max(effort.elapsed.count(), 1e-9);
  comparison.warnings = cuda_warnings() - earlier_warnings;
  const std::vector<RawResult> expected = reference_results(workbench, settings);
  for (const std::vector<RawResult>& results : rounds) {
    for (std::size_t i = 0; i < results.size(); ++i)
      compare_results(results[i], expected[i], comparison);
  }
  return comparison;
}

/// Each device is tried by itself, so that a faulty one is named.
std::vector<Comparison> all_comparisons(Workbench& workbench, const Settings& settings,
                                        const SelftestOptions& options) {
  require_backend(settings);
  std::vector<Comparison> comparisons;
  for (std::size_t i = 0; i < std::max<std::size_t>(settings.devices.size(), 1); ++i) {
    Settings one = settings;
    if (!settings.devices.empty()) one.devices = {settings.devices[i]};
    if (settings.net.empty() || settings.net == "uniform") {
      for (Comparison& comparison : compare_random_networks(one, options))
        comparisons.push_back(std::move(comparison));
    } else {
      comparisons.push_back(compare_network(workbench, one, options));
    }
  }
  return comparisons;
}

Json comparison_record(const Comparison& comparison) {
  Json record{{"net", comparison.network},
              {"backend", comparison.backend},
              {"passed", comparison.passes()}};
  for (const Deviation& deviation : comparison.deviations) {
    record["errors"][deviation.name] = deviation.error;
    record["tolerances"][deviation.name] = deviation.tolerance;
  }
  if (comparison.replays) record["replays"] = *comparison.replays;
  record["warnings"] = comparison.warnings;
  record["batch"] = comparison.batch;
  record["evaluations_per_second"] = comparison.evaluations_per_second;
  return record;
}

std::string scientific(double number) { return fmt::format("{:.1e}", number); }

void print_comparison(const Comparison& comparison) {
  std::vector<std::vector<std::string>> rows;
  rows.reserve(comparison.deviations.size());
  for (const Deviation& deviation : comparison.deviations) {
    rows.push_back({"  " + deviation.name, "error " + scientific(deviation.error),
                    "allowed " + scientific(deviation.tolerance),
                    deviation.passes() ? "ok" : "MISS"});
  }
  std::cout << comparison.network << " on " << comparison.backend << '\n'
            << join(align_table(rows, true), "\n") << "\n  "
            << grouped(static_cast<std::uint64_t>(comparison.evaluations_per_second))
            << " evaluations a second, in batches of up to " << comparison.batch << '\n';
  if (comparison.replays) {
    std::cout << "  " << grouped(static_cast<std::uint64_t>(*comparison.replays))
              << " batches replayed as CUDA graphs"
              << (*comparison.replays > 0 ? "\n" : "  MISS\n");
  }
  if (comparison.warnings > 0) std::cout << "  the back end gave a warning  MISS\n";
}

int selftest(Workbench& workbench, const Settings& settings, const SelftestOptions& options,
             bool json) {
  const OutputWatch watch;
  bool passed = true;
  bool accurate = true;
  Json records = Json::array();
  for (const Comparison& comparison : all_comparisons(workbench, settings, options)) {
    passed = passed && comparison.passes();
    accurate = accurate && comparison.is_accurate();
    records.push_back(comparison_record(comparison));
    if (!json) print_comparison(comparison);
  }
  if (json) {
    print_json({{"passed", passed}, {"comparisons", records}});
  } else {
    std::cout << (passed ? "Passed.\n" : "Failed.\n");
  }
  if (passed) return 0;
  std::cerr << (accurate ? "The results are right, but the back end is not on its fast path. "
                         : "The back end differs from the reference by more than is allowed. ")
            << (settings.arithmetic() != nn::Precision::fp32 ? "Try --precision fp32.\n"
                                                             : "Try another --backend.\n");
  return 1;
}

}  // namespace

Command selftest_command(Workbench& workbench, const Settings& settings) {
  const auto options = std::make_shared<SelftestOptions>();
  const auto json = std::make_shared<bool>();
  return {"selftest",
          "Compare the back end with the reference, on --net or on random networks",
          {switch_flag("json", "Give the result as one line of JSON", *json),
           real_flag("seconds", "S", "Time for measuring each speed", options->seconds, 1e-3, 1e6),
           real_flag("strictness", "X", "Divide the errors that are allowed by X",
                     options->strictness, 1e-3, 1e9)},
          [&, options, json] { return selftest(workbench, settings, *options, *json); }};
}

}  // namespace hornbeam::tools
