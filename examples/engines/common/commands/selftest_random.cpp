#include <chrono>
#include <future>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "engines/common/backends/cuda.hpp"
#include "engines/common/backends/kernels.hpp"
#include "engines/common/backends/random_networks.hpp"
#include "engines/common/commands/selftest.hpp"

namespace hornbeam::tools {
namespace {

using nn::detail::Board;
using nn::detail::Graph;
using nn::detail::Session;

void fill_randomly(Session& session, std::size_t row, Board board, std::uint64_t seed) {
  Random random(seed);
  const nn::detail::Row input = session.start_row(row, board);
  for (int plane = 0; plane < session.signature().input.planes; ++plane) {
    for (int point = 0; point < board.points(); ++point) {
      if (random.below(4) == 0) input.set(plane, point);
    }
  }
  for (float& value : input.globals) value = static_cast<float>(random.normal());
}

void compare_outputs(const Session& got, std::size_t row, const Session& expected,
                     std::size_t expected_row, Deviation& deviation) {
  for (int output = 0; output < std::ssize(got.signature().outputs); ++output) {
    const std::span<const float> values = expected.output(output, expected_row);
    double size = 1;
    for (const float value : values) size = std::max<double>(size, std::abs(value));
    for (std::size_t i = 0; i < values.size(); ++i) {
      deviation.add((got.output(output, row)[i] - values[i]) / size);
    }
  }
}

/// For back ends that compute priors themselves, from the first logits of row 0.
void compare_priors(Session& got, const Session& expected, double tolerance,
                    Comparison& comparison) {
  const std::span<std::uint32_t> indices = got.ask_priors(0, {.moves = 40});
  if (indices.empty()) return;
  std::iota(indices.begin(), indices.end(), 0);
  got.run(1);
  const std::span<const float> logits = expected.output(0, 0).first(indices.size());
  double sum = 0;
  for (const float logit : logits) sum += std::exp(double{logit});
  Deviation& deviation = comparison.deviations.emplace_back(Deviation{"priors", tolerance});
  for (std::size_t i = 0; i < logits.size(); ++i) {
    deviation.add(got.priors(0)[i] - std::exp(double{logits[i]}) / sum);
  }
}

/// A GPU has other kernels for large batches, and a search records and replays them on several
/// threads at once. The rows repeat those of `expected`, because the reference is slow.
Deviation compare_full_batches(const nn::detail::Program& program, std::size_t rows,
                               Session& expected, double tolerance) {
  const Board board = program.signature().input.board;
  const std::size_t kinds = expected.capacity();
  for (std::size_t row = 0; row < kinds; ++row) fill_randomly(expected, row, board, row);
  expected.run(kinds);
  const auto work = [&](std::size_t first) {
    Deviation deviation{"batches", tolerance};
    const auto got = program.make_session(rows);
    for (std::size_t turn = first; turn < first + 3; ++turn) {
      for (std::size_t row = 0; row < rows; ++row) {
        fill_randomly(*got, row, board, (row + turn) % kinds);
      }
      got->run(rows);
      for (std::size_t row = 0; row < rows; ++row) {
        compare_outputs(*got, row, expected, (row + turn) % kinds, deviation);
      }
    }
    return deviation;
  };
  std::future<Deviation> other = std::async(std::launch::async, work, 1);
  Deviation deviation = work(0);
  deviation.add(other.get().error);
  return deviation;
}

double rows_per_second(Session& session, double seconds) {
  using Clock = std::chrono::steady_clock;
  for (std::size_t row = 0; row < session.capacity(); ++row) {
    fill_randomly(session, row, session.signature().input.board, row);
  }
  session.run(session.capacity());
  session.run(session.capacity());  // A GPU records this one.
  const Clock::time_point start = Clock::now();
  for (std::size_t rows = session.capacity();; rows += session.capacity()) {
    session.run(session.capacity());
    const double elapsed = std::chrono::duration<double>(Clock::now() - start).count();
    if (elapsed > seconds) return static_cast<double>(rows) / elapsed;
  }
}

Comparison compare_random_network(std::string name, const Graph& graph, const nn::Backend& backend,
                                  const Settings& settings, const SelftestOptions& options) {
  const nn::detail::InputSpec& input = graph.signature.input;
  const long earlier_warnings = cuda_warnings();
  const auto program = backend.compile(graph);
  const std::string runs_on = backend.name(*program);
  const double coarse = runs_on.find("half sums") != std::string::npos ? 3e-2 : 1e-2;
  const double tolerance =
      (rounds_coarsely(settings, runs_on) ? coarse : 1e-4) / options.strictness;
  Comparison comparison{std::move(name), runs_on, {{"outputs", tolerance}}};
  // Three equal batches, because a GPU launches the first, records the second and replays the
  // third.
  std::vector<std::vector<Board>> batches(3, {input.fixed_board ? input.board : Board{7, 7}});
  batches.emplace_back(3, input.board);
  if (!input.fixed_board) batches.back() = {{9, 9}, input.board, {5, 11}};
  const auto got = program->make_session(3);
  const auto expected = backends::reference().compile(graph)->make_session(3);
  std::uint64_t seed = settings.seed;
  for (const std::vector<Board>& boards : batches) {
    for (std::size_t row = 0; row < boards.size(); ++row, ++seed) {
      fill_randomly(*got, row, boards[row], seed);
      fill_randomly(*expected, row, boards[row], seed);
    }
    got->run(boards.size());
    expected->run(boards.size());
    for (std::size_t row = 0; row < boards.size(); ++row) {
      compare_outputs(*got, row, *expected, row, comparison.deviations[0]);
    }
  }
  compare_priors(*got, *expected, tolerance, comparison);
  comparison.batch = settings.batch > 0 ? settings.batch : program->batch_size(input.board);
  comparison.deviations.push_back(
      compare_full_batches(*program, comparison.batch, *expected, tolerance));
  comparison.evaluations_per_second =
      rows_per_second(*program->make_session(comparison.batch), options.seconds);
  comparison.replays = program->replays();
  comparison.warnings = cuda_warnings() - earlier_warnings;
  return comparison;
}

}  // namespace

std::vector<Comparison> compare_random_networks(const Settings& settings,
                                                const SelftestOptions& options) {
  using namespace random_networks;
  const nn::Backend backend = make_backend(settings);
  const auto comparison = [&](const char* name, const Graph& graph) {
    return compare_random_network(name, graph, backend, settings, options);
  };
  return {comparison("random 2x32 SE", se_network({8, 8}, 2, 32)),
          comparison("random 2x32 smolgen", smolgen_network({8, 8}, 2, 2, 16, 16)),
          comparison("random 3x24 pooling", pooling_network({19, 19}, 3, 24, Activation::mish)),
          comparison("random 1x32 rotary", rotary_network({13, 13}, 1, {2, 1}, 16)),
          comparison("random 1x128 gated", wide_network({13, 13}))};
}

}  // namespace hornbeam::tools
