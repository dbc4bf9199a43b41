// The CPU back end's products of integers: all those in int16, and AMX's in single precision.

#include <utility>

#include "unit/nn/harness.hpp"

namespace nn_test {

TEST_CASE("fixed-point products are right for any tile, panel, block of rows and piece") {
  const auto [precision, tolerance] =
      GENERATE(std::pair(Precision::fp32, 3e-6), std::pair(Precision::int16, 5e-4));
  for (const int depth : {32, 48, 64, 160, 176, 256, 272, 560, 1072}) {
    for (const int outputs : {5, 64, 100, 530}) {
      CAPTURE(depth, outputs);
      Net net({.planes = 4, .board = {19, 7}});
      const Tensor skip = net.linear(net.planes(), outputs);
      const Tensor y = net.batch_norm(net.linear(net.linear(net.planes(), depth), outputs));
      const Graph graph = net.done(net.activate(net.add("skip", y, skip), Activation::relu));
      check_against_reference(graph, {{depth == 48 ? 19 : 1 + outputs % 11, 7}}, tolerance,
                              precision);
    }
  }
}

TEST_CASE("fixed point suits any magnitude, and its sums cannot overflow") {
  const auto [precision, tolerance] =
      GENERATE(std::pair(Precision::fp32, 3e-3), std::pair(Precision::int16, 0.3));
  for (const float size : {0.0f, 1e-8f, 1.0f, -1e12f}) {
    CAPTURE(size);
    // Parallel to the weights, a row gives the largest sum that there can be.
    Net net({.planes = 1, .board = {2, 2}});
    const Tensor x = net.constant("x", {256}, Values(256, size));
    const Graph graph = net.done(net.shared_dense("sum", x, 256, 1, share(Values(256, 3))));
    for (const Backend& backend : cpu_backends(precision)) {
      CHECK_THAT(run_batch(backend, graph, {{2, 2}})[0][0],
                 near(768.0 * size, tolerance * std::abs(size)));
    }
  }
}

TEST_CASE("in single precision, an input keeps four figures beside one 1,000 times as large") {
  Values inputs(64, 0.123456f);
  inputs[9] = 123.456f;
  Values weights(64, 0);
  weights[40] = 1;
  Net net({.planes = 1, .board = {2, 2}});
  const Tensor x = net.constant("x", {64}, inputs);
  check_against_reference(net.done(net.shared_dense("small", x, 64, 1, share(weights))), {{2, 2}},
                          1e-5);
}

TEST_CASE("joined tensors of unlike sizes keep their precision, though their weights are shared") {
  Values weights(64, 0);
  weights[40] = 1;
  const auto shared = share(weights);
  Net net({.planes = 1, .board = {2, 2}});
  const Tensor small = net.constant("small", {32}, Values(32, 0.3f));
  const Tensor x = net.concat("x", net.constant("large", {32}, Values(32, 1e6f)), small);
  const Tensor plain =
      net.shared_dense("plain", net.constant("zeros", {64}, Values(64, 0)), 64, 1, shared);
  const Graph graph = net.done(net.add("y", plain, net.shared_dense("joined", x, 64, 1, shared)));
  check_against_reference(graph, {{2, 2}}, 1e-6, GENERATE(Precision::fp32, Precision::int16));
}

TEST_CASE("a dead channel's subnormal weight counts as nothing in fixed point") {
  Values weights(64, 0);
  weights[3] = 1e-41f;
  Net net({.planes = 1, .board = {2, 2}});
  const Tensor x = net.constant("x", {64}, Values(64, 1));
  check_against_reference(net.done(net.shared_dense("dead", x, 64, 1, share(weights))), {{2, 2}},
                          1e-30, GENERATE(Precision::fp32, Precision::int16));
}

TEST_CASE("whole networks in fixed point are near the reference, but are not single precision") {
  const std::vector<Board> chess(2, {8, 8});
  const Graph graph = se_network({8, 8}, 2, 32);
  check_against_reference(graph, chess, 3e-3, Precision::int16);
  check_against_reference(pooling_network({19, 19}, 3, 48), {{9, 7}, {2, 2}}, 3e-3,
                          Precision::int16);
  check_against_reference(smolgen_network({8, 8}, 1, 2, 16, 32), chess, 3e-3, Precision::int16);
  const Values single = run_batch(hornbeam::backends::exact_cpu(), graph, chess)[0];
  for (const Backend& backend : cpu_backends(Precision::int16)) {
    CHECK(error_of(run_batch(backend, graph, chess)[0], single) > 1e-5);
  }
}

TEST_CASE("attention in fixed point is right for any board, depth, grouping and sharpness") {
  const auto [depth, value_depth] =
      GENERATE(std::pair(32, 32), std::pair(48, 16), std::pair(64, 80));
  for (const float sharpness : {0.0f, 1.0f, 8.0f}) {
    CAPTURE(depth, value_depth, sharpness);
    Net net({.planes = 6, .board = {19, 19}});
    const Tensor q = net.scale(net.linear(net.planes(), 4 * depth), sharpness);
    const Tensor k = net.linear(net.planes(), 2 * depth);
    const Tensor v = net.linear(net.planes(), 2 * value_depth);
    const Graph graph = net.done(net.attention("attention", q, k, v, {4, 2}));
    check_against_reference(graph, {{19, 19}, {1, 1}, {7, 7}, {8, 2}}, 1e-3 * (1 + sharpness),
                            Precision::int16);
    // These are its only products, so they must be what rounds. Arm keeps them in floats.
    for (const Backend& backend : cpu_backends(Precision::int16)) {
      if (backend.name().find("neon") != std::string::npos) continue;
      CHECK(run_batch(backend, graph, {{7, 7}}) !=
            run_batch(hornbeam::backends::exact_cpu(), graph, {{7, 7}}));
    }
  }
}

TEST_CASE("a tensor is right for each of its readers, whether they take it rounded or not") {
  const int channels = GENERATE(48, 560);
  for (const Kind kind : {Kind::layer, Kind::rms, Kind::board_rms}) {
    Net net({.planes = 4, .board = {7, 5}});
    const Tensor normed = net.normed(net.linear(net.planes(), 2 * channels), kind);
    const Tensor mapped = net.activate(net.batch_norm(normed), Activation::mish);
    net.output("first", net.linear(normed, 20));
    net.output("runs", net.shared_dense("runs", normed, channels, 5,
                                        share(net.numbers(5 * channels, 0.1))));
    net.output("only rounded", net.linear(mapped, 20));
    net.output("flat", net.linear(net.normed(net.pool("mean", normed), Kind::layer), 3));
    check_against_reference(net.done(normed), {{7, 5}, {3, 3}}, 1e-3, Precision::int16);
  }
}

TEST_CASE("a rounded tensor is made for whichever of its readers is wanted") {
  Net net({.planes = 4, .board = {3, 3}});
  const Tensor x = net.linear(net.planes(), 32);
  net.output("first", net.linear(x, 4));
  const Graph graph = net.done(net.linear(x, 4));
  for (const Backend& backend : cpu_backends(Precision::int16)) {
    const auto session = backend.compile(graph)->make_session(1);
    fill_row(*session, 0, {3, 3}, 0);
    session->run(1, output_bit(1));
    CHECK(output_of(*session, 1, 0) == run_batch(backend, graph, {{3, 3}})[1]);
  }
}

TEST_CASE("convolutions in fixed point are right in both sizes of square tile") {
  for (const Board board : {Board{8, 8}, Board{7, 3}, Board{9, 9}, Board{12, 4}}) {
    for (const auto& [inputs, outputs] :
         {std::pair(48, 20), std::pair(32, 530), std::pair(528, 8)}) {
      CAPTURE(board.width, inputs);
      Net net({.planes = 4, .board = board});
      const Graph graph = net.done(net.linear(net.linear(net.planes(), inputs), outputs, {3, 3}));
      check_against_reference(graph, {board, {2, 3}}, 5e-3, Precision::int16);
    }
  }
}

TEST_CASE("a precision that the kernels lack is refused") {
  CHECK_THROWS_WITH(hornbeam::backends::cpu({.precision = Precision::fp16}), mentions("int16"));
  CHECK_THROWS_WITH(hornbeam::backends::cpu({InstructionSet::portable, Precision::int16}),
                    mentions("portable"));
}

}  // namespace nn_test
