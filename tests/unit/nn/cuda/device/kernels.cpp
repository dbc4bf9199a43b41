// Every operation of the graph against the reference back end.

#include "unit/nn/cuda/device/rig.hpp"

namespace cuda_test {
namespace {

const std::vector<Board> mixed_boards{{9, 9}, {2, 2}, {7, 4}, {2, 2}, {1, 5}};

/// Adds one random layer on `x`, on a fixed board. Other operands come from earlier tensors.
Tensor any_layer(Net& net, Tensor x, const std::vector<Tensor>& earlier, Board board) {
  const auto pick = [&](int bound) { return static_cast<int>(net.random.below(bound)); };
  const int channels = x.shape.channels;
  const auto partner = [&] {
    const Shape shape{channels, pick(2) == 0};
    if (pick(4) == 0) return net.constant("c", shape, net.numbers(shape.size(board)));
    const Tensor other = earlier[pick(static_cast<int>(earlier.size()))];
    return other.shape.channels == channels ? other : net.linear(other, channels);
  };
  const int outputs = pick(2) == 0 ? 8 : 1 + pick(20);
  switch (pick(x.shape.spatial ? 13 : 9)) {
    case 0:
      return net.linear(x, outputs);
    case 1:
      return net.batch_norm(x);
    case 2:
      return net.activate(x, activations[pick(8)]);
    case 3:
    case 4:
      return net.add("add", partner(), x);
    case 5:
      return net.multiply("multiply", x, net.activate(partner(), Activation::tanh));
    case 6:
      return net.normed(x, pick(2) == 0 ? Kind::layer : Kind::rms);
    case 7:
      return net.gather("gather", net.concat("concat", x, x), net.indices(outputs, 2 * channels));
    case 8:
      if (x.shape.spatial) return net.linear(net.flatten("flat", x), outputs);
      return net.unflatten("square", net.linear(x, outputs * board.points()));
    case 9:
      return net.pool("pool", x, {{}, {true}});
    case 10:
      return net.linear(x, outputs, {1 + 2 * pick(3), 3, 1 + pick(2), 1 + pick(2)});
    case 11:
      return net.unflatten("square", net.flatten("flat", x));
    default:
      return net.linear(x, outputs, {3, 3});
  }
}

}  // namespace

TEST_CASE("3x3 convolution is right on every board up to 9x9, and on the largest") {
  std::vector<Board> boards{{32, 32}, {19, 19}};
  for (int i = 0; i < 81; ++i) boards.push_back({1 + i % 9, 1 + i / 9});
  Net net({.planes = 3, .board = {32, 32}});
  check_graph(net.done(net.linear(net.planes(), 5, {3, 3})), boards);
}

TEST_CASE("each kind of layer takes a norm, a skip and any activation") {
  for (const op::Window window : {op::Window{1, 1}, {3, 3}, {5, 5}, {1, 3}, {3, 3, 2, 3}}) {
    CAPTURE(window.height, window.width, window.dilation_x);
    Net net(free_input);
    const Tensor x = net.linear(net.planes(), 11);
    const Tensor skip = net.linear(x, 7);
    for (const Activation f : activations) {
      const Tensor y = net.batch_norm(net.linear(x, 7, window));
      net.output("y", net.activate(net.add("skip", skip, y), f));
    }
    check_graph(std::move(net).finish(), {{6, 5}, {2, 2}});
  }
}

TEST_CASE("products of every width, depth and size of tile are right", "[tour]") {
  // On a real GPU only a large batch gets the large tiles.
  const std::vector<Board> boards = [] {
    std::vector<Board> all{{19, 19}, {3, 7}};
#ifndef HORNBEAM_EMULATED_GPU
    all.resize(64, {19, 19});
#endif
    return all;
  }();
  Net net({.planes = 5, .board = {19, 19}});
  const Tensor x = net.linear(net.planes(), 37, {3, 1});
  net.output("96 wide", net.activate(net.linear(x, 83, {1, 3}), Activation::relu));
  net.output("128 wide", net.activate(net.linear(x, 100), Activation::mish));
  check_graph(net.done(net.gated_layer(x, 75)), boards);
}

TEST_CASE("each switch of the design changes only the rounding", "[tour]") {
  Rig rig;
  Net net(free_input);
  Tensor x = net.preactivated_block(go_stem(net, 16, 3), Activation::mish, 8);
  x = net.rotary_block(x, {2, 1}, 8, 8, 8);
  net.output("board", net.normed(x, Kind::board_rms));
  const Graph graph = net.done(net.gated_layer(x, 12));
  const auto expected = reference_batch(graph, mixed_boards);
  const auto run = [&](Design design) {
    const auto session = rig.backend(Precision::fp16, design).compile(graph)->make_session(5);
    const std::vector<Values> got = run_rows(*session, mixed_boards);
    CHECK(worst_error(got, expected) < 2e-2);
    return got;
  };
  const std::vector<Values> usually = run(usual);
  for (const auto [name, member] : hornbeam::nn::detail::cuda::switches) {
    CAPTURE(name);
    Design design = usual;
    design.*member = !(design.*member);
    CHECK(run(design) != usually);  // In the last bits.
  }
  CHECK(rig.warnings.empty());
}

TEST_CASE("a chain too long for one kernel is split") {
  Net net(free_input);
  Tensor x = net.linear(net.planes(), 3);
  for (int i = 0; i < 12; ++i) {
    x = net.activate(net.batch_norm(x), Activation::tanh);
    if (i % 3 == 0) net.output("part", x);
  }
  check_graph(net.done(x), {{3, 2}});
}

TEST_CASE("a shared matrix maps each run of channels on the device") {
  for (const auto [inputs, outputs, runs] :
       {std::array{16, 8, 3}, {5, 16, 3}, {16, 5, 3}, {3, 7, 20}, {9, 4, 1}}) {
    check_graph(shared_runs(free_input, inputs, outputs, runs), {{3, 3}, {4, 2}});
  }
}

TEST_CASE("activations on the device are right far from zero, and keep a NaN") {
  Rig rig;
  const Values x{-1e30f, -500, -88, -30, -9.5f, -1, -1e-3f, 0, 0.5f, 3, 21, 45, 90, 1e15f, NAN};
  for (const Activation f : activations) {
    Net net(free_input);
    const Graph graph = net.done(net.activate(net.constant("x", {15}, x), f));
    const Values expected = reference_batch(graph, {{2, 2}})[0];
    const Values got = run_batch(rig.backend(Precision::fp32), graph, {{2, 2}})[0];
    CHECK(std::isnan(got.back()));
    for (std::size_t i = 0; i + 1 < x.size(); ++i) {
      CAPTURE(f, x[i]);
      CHECK(error_of({got[i]}, {expected[i]}) < 1e-6);
    }
  }
}

TEST_CASE("norms and pools on the device see only real channels and points", "[tour]") {
  for (const int channels : {1, 3, 16, 137, 530}) {
    Net net(free_input);
    const Tensor x = net.activate(net.linear(net.planes(), channels), Activation::sigmoid);
    for (const Kind kind : {Kind::layer, Kind::rms, Kind::board_rms}) {
      net.output("norm", net.normed(x, kind));
    }
    const Tensor pooled = net.global_pool(net.scale(x, -1));
    net.output("flat", net.normed(pooled, Kind::layer));
    check_graph(net.done(pooled), {{5, 3}, {1, 1}, {2, 2}});
  }
}

TEST_CASE("norms take vectors as wide as registers hold, and wider", "[tour]") {
  Net net(free_input);
  for (const int channels : {1024, 8192, 8193}) {
    const Tensor x = net.linear(net.globals(), channels);
    net.output("norm",
               net.normed(net.add("skip", x, net.activate(x, Activation::tanh)), Kind::layer));
  }
  check_graph(net.done(net.normed(net.linear(net.planes(), 8200), Kind::layer)), {{2, 1}, {1, 1}});
}

TEST_CASE("fused attention takes every depth, and boards of several chunks and blocks", "[tour]") {
  for (const auto [heads, key_heads, depth, value_depth] :
       {std::array{2, 1, 8, 24}, {1, 1, 32, 32}, {1, 1, 40, 64}}) {
    Net net({.planes = 5, .board = {13, 13}});
    const Tensor x = net.linear(net.planes(), 8);
    check_graph(net.done(net.rotary_block(x, {heads, key_heads}, depth, value_depth, 8)),
                {{13, 11}, {8, 8}, {1, 1}, {13, 5}});
  }
}

TEST_CASE("attention takes a bias on any board, and scores that grow from chunk to chunk",
          "[tour]") {
  for (const Board board : {Board{9, 9}, Board{12, 6}, Board{17, 8}}) {
    Net net({.planes = 5, .board = board, .fixed_board = true});
    const int points = board.points();
    Values bias(points * points);
    for (int i = 0; i < points * points; ++i) bias[i] = (i / points % 7 - 3.0f) * (i % points) / 4;
    const Tensor x = net.linear(net.planes(), 8);
    const Tensor offsets = net.constant("bias", {points * points}, bias);
    check_graph(net.done(net.attention("attention", x, x, x, {1, 1}, offsets)), {board, board});
  }
}

TEST_CASE("attention on the device takes grouped keys, odd depths and mixed boards") {
  for (const auto [heads, key_heads, depth, value_depth] :
       {std::array{1, 1, 2, 1}, {4, 2, 6, 5}, {3, 2, 18, 12}, {2, 1, 16, 16}}) {
    Net net(free_input);
    const Tensor x = net.linear(net.planes(), 11);
    check_graph(net.done(net.rotary_block(x, {heads, key_heads}, depth, value_depth, 9)),
                mixed_boards);
  }
}

TEST_CASE("attention and pairs take constants, and scores beyond half precision") {
  Net net({.planes = 5, .board = {3, 3}, .fixed_board = true});
  const Tensor c = net.constant("c", {8, true}, net.numbers(72));
  const Tensor bias = net.constant("bias", {2 * 81}, net.numbers(162));
  const Tensor large = net.constant("large", {8, true}, std::vector<float>(72, 512));
  net.output("pairs", net.pairs("pairs", c, c, 0.5f));
  net.output("dense", net.linear(c, 3));
  net.output("large", net.attention("large", large, large, c, {2, 2}));
  check_graph(net.done(net.attention("attention", c, c, net.linear(net.planes(), 4), {2, 2}, bias)),
              std::vector<Board>(2, {3, 3}));
}

TEST_CASE("whole networks on the device match the reference", "[tour]") {
  check_graph(se_network({8, 8}, 2, 21, Activation::mish), std::vector<Board>(3, {8, 8}));
  check_graph(pooling_network({19, 19}, 3, 22), {{9, 9}, {19, 19}, {4, 13}});
  check_graph(rotary_network({19, 19}, 1, {3, 1}, 6), mixed_boards);
  check_graph(smolgen_network({8, 8}, 2, 2, 16, 16), std::vector<Board>(2, {8, 8}));
  check_graph(smolgen_network({5, 3}, 2, 3, 7, 5), std::vector<Board>(3, {5, 3}));
}

TEST_CASE("random graphs on the device match the reference, whichever outputs are wanted") {
  for (std::uint64_t seed = 0; seed < 120; ++seed) {
    CAPTURE(seed);
    Rig rig;
    const Board board{1 + static_cast<int>(seed % 5), 1 + static_cast<int>(seed % 3)};
    Net net({.planes = 6, .globals = 4, .board = board, .fixed_board = true}, seed);
    std::vector<Tensor> tensors{net.globals(), net.planes()};
    for (int i = 0; i < 24; ++i) {
      const bool branches = net.random.below(5) == 0;
      const Tensor x = branches ? tensors[net.random.below(tensors.size())] : tensors.back();
      tensors.push_back(any_layer(net, x, tensors, board));
    }
    net.output("middle", tensors[net.random.below(tensors.size())]);
    const Graph graph = net.done(tensors.back());
    const auto expected = reference_batch(graph, {board, board});
    const Design design = seed % 4 == 0 ? plain : seed % 4 == 1 ? everything : usual;
    for (const Precision precision : {Precision::fp32, Precision::fp16}) {
      const auto session = rig.backend(precision, design).compile(graph)->make_session(2);
      for (std::size_t row = 0; row < 2; ++row) fill_row(*session, row, board, row);
      for (const int output : {0, 1}) {
        session->run(2, output_bit(output));
        CHECK(error_of(output_of(*session, output, 1), expected[2 + output]) <
              (precision == Precision::fp32 ? 2e-4 : 3e-2));
      }
    }
  }
}

}  // namespace cuda_test
