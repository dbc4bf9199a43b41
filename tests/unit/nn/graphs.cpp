// The builder's checks, and the reference back end against values worked out from the definitions.

#include <functional>
#include <numbers>

#include "unit/nn/harness.hpp"

namespace nn_test {
namespace {

const InputSpec two_points{.planes = 1, .globals = 2, .board = {2, 1}, .fixed_board = true};

/// `layer` is given the points (1, 2) and (3, -4) of a 2x1 board.
void check_layer(const std::function<Tensor(Net&, Tensor)>& layer, const Values& expected) {
  Net net(two_points);
  const Graph graph = net.done(layer(net, net.constant("x", {2, true}, {1, 2, 3, -4})));
  const Values got = run_batch(hornbeam::backends::reference(), graph, {{2, 1}})[0];
  CAPTURE(got, expected);
  CHECK(error_of(got, expected) < 1e-6);
}

}  // namespace

TEST_CASE("the reference's linear layers follow their definitions") {
  check_layer([](Net& n, Tensor x) { return n.dense("", x, 2, {1, 10, 100, 1000}, {5, 0}); },
              {206, 2010, -392, -3970});
  check_layer([](Net& n, Tensor x) { return n.shared_dense("", x, 1, 2, share({1, 10})); },
              {1, 10, 2, 20, 3, 30, -4, -40});
  // Taps for the left neighbour, the point and the right neighbour, on channel 0 alone.
  check_layer([](Net& n, Tensor x) { return n.conv("", x, {1, 3}, 1, {1, 0, 10, 0, 100, 0}); },
              {310, 31});
  check_layer([](Net& n, Tensor x) { return n.dense_over_planes("", x, 1, {1, 10, 100, 1000}); },
              {-3769});
  check_layer([](Net& n, Tensor x) { return n.affine("", x, {2, 3}, {1, 0}); }, {3, 6, 7, -12});
  check_layer([](Net& n, Tensor x) { return n.pairs("", x, n.affine("", x, {1, 0}, {0, 1}), 2); },
              {6, 10, -2, 10});
}

TEST_CASE("the reference's statistics follow their definitions") {
  check_layer([](Net& n, Tensor x) { return n.norm("", x, Kind::layer, 0, {1, 2}, {0, 1}); },
              {-1, 3, 1, -1});
  check_layer([](Net& n, Tensor x) { return n.norm("", x, Kind::rms, 1.5f, {}); },
              {0.5f, 1, 3 / std::sqrt(14.0f), -4 / std::sqrt(14.0f)});
  check_layer([](Net& n, Tensor x) { return n.norm("", x, Kind::board_rms, 8.5f, {}); },
              {0.25f, 0.5f, 0.75f, -1});
  check_layer([](Net& n, Tensor x) { return n.pool("", x, {{}, {true}, {false, {1, 0, 2}}}); },
              {2, -1, 3, 2, 10, -5});
  check_layer([](Net& n, Tensor x) { return n.multiply("", n.pool("", x), x); }, {2, -2, 6, 4});
}

TEST_CASE("the reference's shuffles, rotation and attention follow their definitions") {
  check_layer([](Net& n, Tensor x) { return n.gather("", n.flatten("", x), {3, -1, 0}); },
              {-4, 0, 1});
  check_layer([](Net& n, Tensor x) { return n.concat("", n.slice("", x, 1, 1), x); },
              {2, 1, 2, -4, 3, -4});
  check_layer([](Net& n, Tensor x) { return n.unflatten("", n.pool("", x)); }, {2, -1});
  check_layer([](Net& n, Tensor x) { return n.rotate("", x, {std::numbers::pi_v<float> / 2, 9}); },
              {1, 2, 4, 3});
  // The first query's logits differ by (5 - -5) / sqrt(2). The bias evens out the second's.
  const float first = 1 / (1 + std::exp(-10 / std::sqrt(2.0f)));
  check_layer(
      [](Net& n, Tensor x) {
        return n.attention("", x, x, x, {1, 1},
                           n.constant("", {4}, {0, 0, 30 / std::sqrt(2.0f), 0}));
      },
      {3 - 2 * first, 6 * first - 4, 2, -1});
}

TEST_CASE("the reference's activations follow their definitions") {
  const Values at_minus_one{-1,          0,           0,          -0.3034015f,
                            -0.2689414f, -1.1113307f, 0.2689414f, -0.7615942f};
  const Values at_two{2, 2, 4, 1.943959f, 1.7615942f, 2.101402f, 0.8807971f, 0.9640276f};
  for (std::size_t i = 0; i < std::size(activations); ++i) {
    check_layer(
        [i](Net& n, Tensor) { return n.activate(n.constant("", {2}, {-1, 2}), activations[i]); },
        {at_minus_one[i], at_two[i]});
  }
}

TEST_CASE("planes are bits times a scale, counted along the row's own width") {
  Net net({.planes = 2, .board = {19, 19}});
  const auto session =
      hornbeam::backends::reference().compile(net.done(net.planes()))->make_session(1);
  const Row row = session->start_row(0, {3, 1});
  row.set(0, 2);
  row.set(1, 0);
  row.scales[1] = 7;
  session->run(1);
  CHECK(output_of(*session, 0, 0) == Values{0, 7, 0, 0, 1, 0});
}

TEST_CASE("weights are reordered from PyTorch's layout") {
  CHECK(from_output_major({1, 2, 3, 4, 5, 6, 7, 8}, 2, 2) == Values{1, 5, 3, 7, 2, 6, 4, 8});
}

TEST_CASE("a layer that does not fit is refused with its name and both shapes") {
  Net net({.planes = 6, .globals = 4, .board = {9, 9}});
  const Tensor x = net.planes();
  const Tensor g = net.globals();
  CHECK_THROWS_WITH(net.dense("head", x, 3, Values(15)),
                    "layer 'head' has weights from [5] to [3] but is given [points, 6]");
  CHECK_THROWS_WITH(net.conv("stem", x, {3, 3}, 2, Values(100)), mentions("100 weights, not 108"));
  CHECK_THROWS_WITH(net.dense("head", x, 3, Values(18), Values(2)), mentions("[2] biases but [3]"));
  CHECK_THROWS_WITH(net.add("skip", x, g), mentions("[points, 6] and [4]"));
  CHECK_THROWS_WITH(net.affine("bn", x, Values(5), {}), mentions("[5] scales"));
  CHECK_THROWS_WITH(net.conv("stem", x, {2, 3}, 1, Values(36)), mentions("must be odd"));
  CHECK_THROWS_WITH(net.conv("stem", g, {3, 3}, 1, Values(36)), mentions("needs points"));
  CHECK_THROWS_WITH(net.gather("map", x, {6}), mentions("channel 6"));
  CHECK_THROWS_WITH(net.slice("part", x, 4, 3), mentions("[points, 6]"));
  CHECK_THROWS_WITH(net.flatten("flat", x), mentions("fixed size"));
  CHECK_THROWS_WITH(net.attention("mha", x, x, x, {4, 4}), mentions("4 heads"));
  CHECK_THROWS_WITH(net.attention("mha", x, x, x, {0, 0}), mentions("0 heads"));
  CHECK_THROWS_WITH(net.norm("ln", x, Kind::rms, -1, {}), mentions("epsilon"));
  CHECK_THROWS_WITH(net.dense("head", x, 0, {}), mentions("0 channels"));
  CHECK_THROWS_WITH(net.dense("head", x, 1 << 30, {}), mentions("it may have 1 to"));
  CHECK_THROWS_WITH(net.add("skip", x, {}), mentions("lacks an input"));
  CHECK_THROWS_WITH(GraphBuilder({.planes = 1, .board = {33, 2}}), mentions("33x2"));
}

}  // namespace nn_test
