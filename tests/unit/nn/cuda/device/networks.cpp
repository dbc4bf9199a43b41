// Overflow, new weights, graphs and the check at load.

#include "unit/nn/cuda/device/rig.hpp"

namespace cuda_test {

TEST_CASE("a batch that overflows half precision is redone in single, with one warning") {
  Rig rig;
  const auto program = rig.backend(Precision::fp16).compile(steep_network());
  const auto session = program->make_session(1);
  CHECK_THAT(run_steep(*session, 65), near(65, 0.1));
  CHECK(rig.warnings.empty());
  run_steep(*session, 66, output_bit(0));
  CHECK(rig.warnings.size() == 1);
  for (const float x : {66.0f, 1234.5f, 1e6f}) {
    CHECK_THAT(run_steep(*session, x), near(x, 1e-5 * x));
    CHECK_THAT(run_steep(*program->make_session(1), x), near(x, 1e-5 * x));
  }
  REQUIRE(rig.warnings.size() == 1);
  CHECK_THAT(rig.warnings[0], mentions("half precision") && mentions("fp32"));
  // The next batch is in half precision again, which cannot hold this number.
  CHECK(run_steep(*session, 1.0001f) == run_steep(*session, 1));
}

TEST_CASE("overflow in a weight or a convolution is noticed, though a tanh hides it") {
  const Design design = GENERATE(plain, usual, everything);
  for (const auto& [input, weight] : {std::pair{1.0f, 1e6f}, std::pair{6e4f, 1.0f}}) {
    Rig rig;
    Net net({.planes = 1, .board = {4, 4}});
    const Tensor x = net.affine("lift", net.planes(), {0}, {input});
    const Graph graph = net.done(net.activate(
        net.conv("conv", x, {3, 3}, 1, std::vector<float>(9, weight)), Activation::tanh));
    CHECK(worst_error(run_batch(rig.backend(Precision::fp16, design), graph, {{4, 4}}),
                      reference_batch(graph, {{4, 4}})) < 1e-6);
    // Sums that go from single precision straight into the tanh have nothing to overflow.
    CHECK(rig.warnings.size() == (design == usual && weight == 1 ? 0 : 1));
  }
}

TEST_CASE("overflow is noticed in what fused attention, a gate or an epilogue reads") {
  const int reader = GENERATE(0, 1, 2, 3, 4);
  CAPTURE(reader);
  Rig rig;
  Net net({.planes = 1, .board = {3, 3}});
  const Tensor x = net.linear(net.planes(), 8);
  const Tensor vast = net.affine("vast", x, {}, {0, 0, 0, -1e5f, 0, 0, 0, 0});
  const auto part = [&](int i) { return reader == i ? vast : x; };
  const Tensor y = reader < 3    ? net.attention("attention", part(0), part(1), part(2), {1, 1})
                   : reader == 3 ? net.gated_layer(vast, 8)
                                 : net.linear(vast, 8);
  const Graph graph = net.done(net.activate(y, Activation::relu));
  CHECK(worst_error(run_batch(rig.backend(Precision::fp16), graph, {{3, 3}}),
                    reference_batch(graph, {{3, 3}})) < 1e-2);
  CHECK(rig.warnings.size() == 1);
}

TEST_CASE("a residual stream may be eight times as large as half precision holds") {
  for (const bool batch_norm : {true, false}) {
    Net net(free_input);
    const auto vast = [&](Tensor x, op::Window window) {
      const int size = window.taps() * x.shape.channels;
      return net.conv("vast", x, window, 8, net.numbers(8 * size, 3e4 / std::sqrt(size)),
                      net.numbers(8, 1e4, 1e5));
    };
    const auto normed = [&](Tensor x) {
      return batch_norm ? net.scale(x, 4e-6f) : net.norm("norm", x, Kind::rms, 1e10f, {});
    };
    Tensor x = net.add("stem", vast(net.planes(), {3, 3}), net.linear(net.globals(), 8));
    x = net.add("skip", x, vast(net.activate(normed(x), Activation::mish), {1, 1}));
    check_graph(net.done(normed(x)), {{4, 3}});
  }
}

TEST_CASE("each new network of one shape gives its own outputs, with graphs and without") {
  Rig rig;
  hornbeam::nn::CudaOptions options = rig.options(GENERATE(Precision::fp32, Precision::automatic));
  options.graphs = GENERATE(true, false);
  const Backend backend = cuda_backend(options);
  for (const std::uint64_t seed : {1, 2, 3}) {
    const Graph graph = small_network(seed);
    const auto program = backend.compile(graph);
    const auto session = program->make_session(4);
    const auto reference = hornbeam::backends::reference().compile(graph)->make_session(4);
    for (std::uint64_t round = 0; round < 3; ++round) {
      const std::vector<Board> boards(3, {5, 4});
      CHECK(worst_error(run_rows(*session, boards, round), run_rows(*reference, boards, round)) <
            (options.precision == Precision::fp32 ? 3e-5 : 2e-2));
    }
    CHECK((program->replays().value() >= 2) == options.graphs);
  }
  CHECK(rig.warnings.empty());
}

TEST_CASE("every step is timed, and timing changes no result") {
  Rig rig;
  const auto session = rig.backend(Precision::fp16).compile(small_network())->make_session(2);
  const auto before = run_rows(*session, {{5, 5}, {5, 5}});
  const auto steps = dynamic_cast<Probe&>(*session).time_steps(2);
  REQUIRE(steps.size() > 10);
  for (const auto& step : steps) {
    CAPTURE(step.name);
    CHECK(step.seconds > 0);
  }
  CHECK(output_of(*session, 0, 1) == before[2]);
}

}  // namespace cuda_test
