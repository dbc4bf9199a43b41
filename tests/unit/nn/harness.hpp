#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "../../../examples/engines/common/backends/random_networks.hpp"
#include "support/backends.hpp"
#include "support/catch.hpp"

namespace nn_test {

using namespace random_networks;
using hornbeam::nn::Backend;
using hornbeam::nn::InstructionSet;
using hornbeam::nn::Precision;
using Values = std::vector<float>;

inline constexpr Activation activations[] = {
    Activation::identity, Activation::relu, Activation::squared_relu, Activation::mish,
    Activation::silu,     Activation::selu, Activation::sigmoid,      Activation::tanh};

/// Those that must work here in this precision. The processor is asked, and not the library, whose
/// refusal of a set would otherwise take that set out of the tests.
inline std::vector<InstructionSet> instruction_sets(Precision precision) {
  const bool single = precision != Precision::int16;
  std::vector<InstructionSet> sets;
  if (single) sets.push_back(InstructionSet::portable);
#ifdef HORNBEAM_WITHOUT_EXTENSIONS
  if (single) sets.push_back(InstructionSet::avx2);
#elif defined(__x86_64__)
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    sets.push_back(InstructionSet::avx2);
  }
  if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
      (single || __builtin_cpu_supports("avx512vnni"))) {
    sets.push_back(InstructionSet::avx512);
  }
  // Only the library's request to the operating system shows whether AMX may be used.
  if (hornbeam::backends::cpu().name().find("amx") != std::string::npos) {
    sets.push_back(InstructionSet::amx);
  }
#elif defined(__aarch64__)
  if (single || hornbeam::backends::has_fixed_point()) sets.push_back(InstructionSet::neon);
#endif
  return sets;
}

/// One for each of those sets. A processor with none for the precision must refuse it.
inline std::vector<Backend> cpu_backends(Precision precision = Precision::fp32) {
  std::vector<Backend> all;
  for (const InstructionSet set : instruction_sets(precision)) {
    all.push_back(hornbeam::backends::cpu({set, precision}));
  }
  if (all.empty()) {
    REQUIRE_THROWS_WITH(hornbeam::backends::cpu({.precision = precision}), mentions("Use fp32"));
    WARN("not compared: this processor has no kernels for the precision");
  }
  return all;
}

/// One matrix on each of `runs` runs of channels: spatial and flat, with a batch norm and without.
inline Graph shared_runs(const InputSpec& input, int inputs, int outputs, int runs) {
  Net net(input);
  const Weights shared = share(net.numbers(inputs * outputs, 0.3));
  for (const Tensor source : {net.planes(), net.globals()}) {
    const Tensor x = net.linear(source, inputs * runs);
    net.output("plain", net.shared_dense("runs", x, inputs, outputs, shared));
    net.output("scaled", net.batch_norm(net.shared_dense("runs", x, inputs, outputs, shared)));
  }
  return std::move(net).finish();
}

/// Planes are empty, full, sparse or half set, as the seed decides.
inline void fill_row(Session& session, std::size_t row, Board board, std::uint64_t seed) {
  hornbeam::Random random(seed);
  const Row input = session.start_row(row, board);
  for (int plane = 0; plane < std::ssize(input.scales); ++plane) {
    constexpr double densities[] = {0, 1, 0.05, 0.05, 0.5, 0.5};
    const double density = densities[random.below(std::size(densities))];
    for (int point = 0; point < board.points(); ++point) {
      if (random.uniform() < density) input.set(plane, point);
    }
    if (random.below(2) == 0) input.scales[plane] = static_cast<float>(random.normal());
  }
  for (float& value : input.globals) value = static_cast<float>(random.normal());
}

inline Values output_of(const Session& session, int index, std::size_t row) {
  return {session.output(index, row).begin(), session.output(index, row).end()};
}

/// All outputs of all rows, row by row.
inline std::vector<Values> run_batch(const Backend& backend, const Graph& graph,
                                     const std::vector<Board>& boards) {
  const auto session = backend.compile(graph)->make_session(boards.size());
  for (std::size_t row = 0; row < boards.size(); ++row) fill_row(*session, row, boards[row], row);
  session->run(boards.size());
  std::vector<Values> all;
  for (std::size_t row = 0; row < boards.size(); ++row) {
    for (int i = 0; i < std::ssize(graph.outputs); ++i) all.push_back(output_of(*session, i, row));
  }
  return all;
}

/// The largest difference, relative to the largest expected value if that is above 1.
inline double error_of(const Values& got, const Values& expected) {
  if (got.size() != expected.size()) return INFINITY;
  double error = 0;
  double size = 1;
  for (std::size_t i = 0; i < got.size(); ++i) {
    if (!std::isfinite(got[i] - expected[i])) return INFINITY;
    error = std::max<double>(error, std::abs(got[i] - expected[i]));
    size = std::max<double>(size, std::abs(expected[i]));
  }
  return error / size;
}

inline void check_against_reference(const Graph& graph, const std::vector<Board>& boards,
                                    double tolerance = 3e-5,
                                    Precision precision = Precision::fp32) {
  const auto expected = run_batch(hornbeam::backends::reference(), graph, boards);
  REQUIRE_FALSE(expected.empty());
  for (const Backend& backend : cpu_backends(precision)) {
    const auto got = run_batch(backend, graph, boards);
    double worst = 0;
    for (std::size_t i = 0; i < got.size(); ++i) {
      worst = std::max(worst, error_of(got[i], expected[i]));
    }
    INFO(backend.name());
    CHECK(worst < tolerance);
  }
}

}  // namespace nn_test
