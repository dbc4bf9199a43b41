#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "hornbeam/nn/cuda.hpp"

#include "unit/nn/harness.hpp"
#ifdef HORNBEAM_EMULATED_GPU
#include "support/emulation/control.hpp"
#endif

// The cases in this folder hold on any device: test-cuda runs them on the emulated one, and
// test-gpu on the programs' own.

namespace cuda_test {

using namespace nn_test;
using hornbeam::nn::cuda_backend;
using hornbeam::nn::Precision;
using hornbeam::nn::detail::cuda::Design;
using hornbeam::nn::detail::cuda::Probe;
using hornbeam::nn::detail::cuda::tuned_backend;

inline constexpr Design usual = hornbeam::nn::detail::cuda::usual_design(8);
inline constexpr Design plain{};
inline constexpr Design everything{true, true, true, true, true, true};

#ifdef HORNBEAM_EMULATED_GPU

using emulation::counters;
using emulation::settings;

/// A fresh machine for each case. At the end no rule may have been broken, nothing may be left, and
/// every product must have suited the tensor cores.
struct Machine {
  Machine() {
    settings() = {};
    counters() = {};
  }

  ~Machine() {
    CAPTURE(counters().violations);
    CHECK(counters().violations.empty());
    CHECK(emulation::live_objects() == 0);
    CHECK(counters().slow_products == 0);
  }
};

#else
struct Machine {};
#endif

struct Rig : Machine {
  /// With no check at load, which would hide a wrong kernel behind a right one.
  Backend backend(Precision precision, Design design = usual, int device = 0) {
    return tuned_backend(options(precision, device), {design});
  }

  hornbeam::nn::CudaOptions options(Precision precision = Precision::automatic, int device = 0) {
    return {device, precision, [this](const auto& text) { warnings.push_back(text); }};
  }

  std::vector<std::string> warnings;
};

inline const InputSpec free_input{.planes = 5, .globals = 3, .board = {9, 9}};

inline double worst_error(const std::vector<Values>& got, const std::vector<Values>& expected) {
  double worst = 0;
  for (std::size_t i = 0; i < got.size(); ++i) {
    worst = std::max(worst, error_of(got[i], expected[i]));
  }
  return worst;
}

inline std::vector<Values> reference_batch(const Graph& graph, const std::vector<Board>& boards) {
  return run_batch(hornbeam::backends::reference(), graph, boards);
}

/// In both precisions and three designs, with no help from the fall-back.
inline void check_graph(const Graph& graph, const std::vector<Board>& boards) {
  Rig rig;
  const auto expected = reference_batch(graph, boards);
  const auto error = [&](Precision precision, Design design) {
    return worst_error(run_batch(rig.backend(precision, design), graph, boards), expected);
  };
  CHECK(error(Precision::fp32, usual) < 3e-5);
  CHECK(error(Precision::fp16, plain) < 1e-2);
  CHECK(error(Precision::fp16, usual) < 1e-2);
  CHECK(error(Precision::fp16, everything) < 2e-2);
  CHECK(rig.warnings.empty());
}

/// Its hidden layer is -1000 times the first global input, and a ReLU then hides an overflow.
inline Graph steep_network() {
  Net net({.globals = 2, .board = {1, 1}});
  const Tensor hidden = net.dense("steep", net.globals(), 2, {-1000, 1000, 0, 1});
  net.output("hidden", net.slice("first", net.activate(hidden, Activation::relu), 0, 1));
  return net.done(net.dense("gentle", hidden, 1, {1e-3f, 2e-3f}));
}

inline float run_steep(Session& session, float x, OutputSet wanted = all_outputs) {
  session.start_row(0, {1, 1}).globals[0] = x;
  session.run(1, wanted);
  return session.output(1, 0)[0];
}

/// Small, but with most kinds of kernel and product.
inline Graph small_network(std::uint64_t seed = 1) {
  Net net({.planes = 5, .globals = 3, .board = {5, 5}}, seed);
  Tensor x = go_stem(net, 8, 3);
  x = net.normed(net.add("skip", x, net.attention("attention", x, x, x, {1, 1})), Kind::layer);
  net.output("policy", net.linear(x, 2, {1, 3}), true);
  return net.done(net.linear(net.global_pool(x), 2));
}

inline std::vector<Values> run_rows(Session& session, const std::vector<Board>& boards,
                                    std::uint64_t seed = 0) {
  for (std::size_t row = 0; row < boards.size(); ++row) {
    fill_row(session, row, boards[row], seed + row);
  }
  session.run(boards.size());
  std::vector<Values> all;
  for (std::size_t row = 0; row < boards.size(); ++row) {
    for (int i = 0; i < std::ssize(session.signature().outputs); ++i) {
      all.push_back(output_of(session, i, row));
    }
  }
  return all;
}

}  // namespace cuda_test
