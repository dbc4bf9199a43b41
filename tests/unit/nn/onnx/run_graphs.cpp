// Exported graphs against the reference back end.
#include <thread>

#include "hornbeam/nn/onnx.hpp"

#include "engines/common/backends/onnx_leaks.hpp"
#include "unit/nn/harness.hpp"
#include "unit/nn/onnx/comparison.hpp"

namespace onnx_graphs {

using namespace nn_test;
using hornbeam::nn::onnx_backend;
using onnx_test::error_on;

const std::vector<Board> mixed{{7, 5}, {1, 1}, {3, 5}, {7, 5}, {5, 3}, {7, 1}, {3, 5}};

/// Every operation that takes one tensor of that kind, each as an output.
void add_unary_outputs(Net& net, Tensor x) {
  const int c = x.shape.channels;
  for (const Activation function : activations) net.output("y", net.activate(x, function));
  net.output("y", net.batch_norm(x));
  net.output("y", net.normed(x, Kind::layer));
  net.output("y", net.normed(x, Kind::rms));
  net.output("y", net.linear(x, 3));
  net.output("y", net.shared_dense("runs", x, c / 2, 5, share(net.numbers(c / 2 * 5))));
  net.output("y", net.slice("slice", x, 1, c - 2));
  net.output("y", net.gather("gather", x, {2, 0, 2}));
  net.output("y", net.gather("zeros", x, {-1, 0, 1, -1}));
  net.output("y", net.concat("concat", x, net.normed(x, Kind::rms)));
  net.output("y", net.concat("concat", x, x));
  net.output("y", net.multiply("square", x, x));
  net.output("y", net.multiply("flat", x, net.linear(net.globals(), c)));
  net.output("y", net.add("constant", net.constant("c", {c}, net.numbers(c)), x));
  if (!x.shape.spatial) return;
  net.output("y", net.normed(x, Kind::board_rms));
  net.output("y", net.global_pool(x));
  net.output("y", net.rotate("rope", x, net.numbers(c)));
  net.output("y", net.linear(x, 3, {3, 5, 2, 1}));
  net.output("y", net.attention("attention", x, x, x, {2, 2}));
}

TEST_CASE("each exported operation is right, from either layout and on any board") {
  const bool fixed = GENERATE(false, true);
  const int source = GENERATE(0, 1, 2, 3);
  Net net({.planes = 6, .globals = 6, .board = {7, 5}, .fixed_board = fixed});
  const Tensor image = net.linear(net.planes(), 6, {3, 3});
  const Tensor constant = net.constant("c", {6, fixed}, net.numbers(fixed ? 6 * 35 : 6));
  const std::array sources{image, net.normed(image, Kind::layer), net.globals(), constant};
  add_unary_outputs(net, sources[source]);
  INFO("source " << source << (fixed ? ", fixed board" : ""));
  const auto boards = fixed ? std::vector<Board>(3, {7, 5}) : mixed;
  const Graph graph = std::move(net).finish();
  CHECK(error_on(onnx_backend(), graph, boards) < 3e-5);
}

TEST_CASE("whole networks are exported right") {
  const Backend backend = onnx_backend();
  const std::vector<Board> fixed(3, {5, 4});
  CHECK(error_on(backend, se_network({5, 4}, 2, 16, Activation::mish), fixed) < 3e-5);
  CHECK(error_on(backend, smolgen_network({5, 4}, 2, 2, 8, 6), fixed) < 3e-5);
  CHECK(error_on(backend, pooling_network({7, 5}, 3, 24), mixed) < 3e-5);
  CHECK(error_on(backend, rotary_network({7, 5}, 2, {4, 2}, 6), mixed) < 3e-5);
}

TEST_CASE("a graph with no planes is exported") {
  Net net({.globals = 4, .board = {1, 1}});
  net.output("globals", net.globals());
  CHECK(error_on(onnx_backend(), net.done(net.linear(net.globals(), 2)), {{1, 1}, {1, 1}}) < 1e-6);
}

TEST_CASE("a batch above the largest runs in parts") {
  const Backend backend = onnx_backend({.threads = 2, .max_batch = 2});
  CHECK(error_on(backend, pooling_network({7, 5}, 1, 8), std::vector<Board>(5, {4, 5})) < 3e-5);
}

TEST_CASE("a session selects values, skips outputs and is reused, on many threads") {
  const Graph graph = pooling_network({7, 5}, 1, 8);
  const auto expected = run_batch(hornbeam::backends::reference(), graph, mixed);
  const auto program = onnx_backend().compile(graph);
  const auto work = [&](double& worst) {
    const auto session = program->make_session(mixed.size());
    for (std::size_t rows = mixed.size(); rows > 0; --rows) {
      for (std::size_t row = 0; row < rows; ++row) {
        fill_row(*session, row, mixed[row], row);
        const auto chosen = session->select(row, 2);
        chosen[0] = 2 * mixed[row].points() - 1;
        chosen[1] = 0;
      }
      session->run(rows, rows % 2 == 0 ? all_outputs : output_bit(0));
      for (std::size_t row = 0; row < rows; ++row) {
        const Values& policy = expected[3 * row];
        worst = std::max(worst, error_of(output_of(*session, 0, row), {policy.back(), policy[0]}));
        if (rows % 2 != 0) continue;
        worst = std::max(worst, error_of(output_of(*session, 2, row), expected[3 * row + 2]));
      }
    }
  };
  std::array<double, 2> worst{};
  std::thread other([&] { work(worst[1]); });
  work(worst[0]);
  other.join();
  CHECK(std::max(worst[0], worst[1]) < 3e-5);
}

}  // namespace onnx_graphs
