// The CPU back end against the reference, on every instruction set that this processor has.

#include "unit/nn/harness.hpp"

namespace nn_test {
namespace {

const InputSpec go_input{.planes = 5, .globals = 3, .board = {19, 19}};
const std::vector<Board> go_boards{{19, 19}, {2, 2}, {9, 9}, {13, 7}, {1, 5}, {6, 17}};

Board random_board(hornbeam::Random& random, Board largest) {
  const int width = 1 + static_cast<int>(random.below(largest.width));
  return {width, 1 + static_cast<int>(random.below(largest.height))};
}

/// Adds one random layer on `x`. Other operands come from earlier tensors where any fits.
Tensor random_layer(Net& net, Tensor x, const std::vector<Tensor>& earlier) {
  const auto pick = [&](int bound) { return static_cast<int>(net.random.below(bound)); };
  const auto partner = [&] {
    const Tensor other = earlier[pick(static_cast<int>(earlier.size()))];
    const int channels = x.shape.channels;
    return other.shape.channels == channels ? other : net.linear(other, channels);
  };
  const int outputs = pick(2) == 0 ? x.shape.channels : 1 + pick(40);
  switch (pick(x.shape.spatial ? 12 : 8)) {
    case 0:
      return net.linear(x, outputs);
    case 1:
      return net.batch_norm(x);
    case 2:
      return net.activate(x, activations[pick(8)]);
    case 3:
    case 4:
      return net.add("add", x, partner());
    case 5:
      return net.multiply("multiply", x, net.activate(partner(), Activation::tanh));
    case 6:
      return net.normed(x, pick(2) == 0 ? Kind::layer : Kind::rms);
    case 7:
      return net.gather("gather", net.concat("concat", x, x),
                        net.indices(outputs, x.shape.channels));
    case 8:
      return net.pool("pool", x, {{}, {true}});
    case 9:
      return net.linear(x, outputs, {1 + 2 * pick(3), 3, 1 + pick(2), 1 + pick(2)});
    default:
      return net.linear(x, outputs, {3, 3});
  }
}

}  // namespace

TEST_CASE("3x3 convolutions are right on every board from 2x2 to 19x19") {
  std::vector<Board> boards(18 * 18);
  for (int i = 0; i < 18 * 18; ++i) boards[i] = {2 + i % 18, 2 + i / 18};
  // The largest board decides between tiles of 5x5, 4x4 and 8x4.
  for (const Board largest : {Board{19, 19}, Board{12, 12}, Board{8, 8}}) {
    std::erase_if(boards, [&](Board b) { return std::max(b.width, b.height) > largest.width; });
    Net net({.planes = 3, .board = largest});
    check_against_reference(net.done(net.linear(net.linear(net.planes(), 3), 5, {3, 3})), boards);
  }
}

TEST_CASE("layers with weights fuse a norm, a skip and any activation") {
  const op::Window windows[] = {{1, 1}, {3, 3}, {5, 5}, {1, 3}, {3, 3, 2, 3}};
  for (const op::Window window : windows) {
    for (const Activation f : activations) {
      CAPTURE(window.height, window.width, window.dilation_x, f);
      Net net(go_input);
      const Tensor first = net.activate(net.batch_norm(net.linear(net.planes(), 19, window)), f);
      net.output("sparse", first);
      const Tensor skip = net.linear(first, 7);
      const Tensor y = net.batch_norm(net.linear(first, 7, window));
      check_against_reference(net.done(net.activate(net.add("skip", skip, y), f)),
                              {{9, 9}, {2, 2}, {11, 6}});
    }
  }
}

TEST_CASE("wide tiles fuse a skip and any activation, on boards that do not fill them") {
  for (const Activation f : activations) {
    CAPTURE(f);
    Net net({.planes = 5, .board = {8, 8}});
    const Tensor x = net.linear(net.planes(), 19);
    const Tensor skip = net.linear(x, 7);
    const Tensor y = net.add("skip", skip, net.batch_norm(net.linear(x, 7, {3, 3})));
    check_against_reference(net.done(net.activate(y, f)), {{7, 6}, {1, 1}, {8, 8}, {1, 8}, {8, 3}});
  }
}

TEST_CASE("3x3 convolutions are right whether or not a batch makes whole register tiles") {
  for (const Board board : {Board{8, 4}, Board{5, 5}}) {  // One tile each.
    Net net({.planes = 3, .board = board});
    const Graph graph = net.done(net.linear(net.linear(net.planes(), 9), 128, {3, 3}));
    for (const int rows : {4, 5, 6, 7, 8, 10, 12}) {
      check_against_reference(graph, std::vector<Board>(rows, board));
    }
  }
}

TEST_CASE("a history among the planes changes no result") {
  for (const op::Window window : {op::Window{1, 1}, op::Window{3, 3}}) {
    Net net({.planes = 23, .board = {19, 19}, .history = {.steps = 7, .planes = 3}});
    check_against_reference(net.done(net.batch_norm(net.linear(net.planes(), 19, window))),
                            go_boards);
  }
}

TEST_CASE("matrix products are right for every shape of the register tile") {
  for (const int outputs : {1, 7, 12, 16, 17, 33, 64, 65, 100, 130}) {
    Net net({.planes = 4, .board = {13, 1}});
    const Graph graph = net.done(net.linear(net.linear(net.planes(), 9), outputs));
    for (int rows = 1; rows <= 13; ++rows) check_against_reference(graph, {{rows, 1}});
  }
}

TEST_CASE("deep products are summed in pieces, with one bias, one skip and one activation") {
  Net net(go_input);
  const Tensor skip = net.linear(net.planes(), 70);
  const Tensor y = net.linear(net.linear(net.planes(), 1100), 70);
  check_against_reference(net.done(net.activate(net.add("skip", y, skip), Activation::relu)),
                          {{5, 3}});
}

TEST_CASE("a shared matrix maps each run of channels") {
  const auto [inputs, outputs, runs] = GENERATE(table<int, int, int>(
      {{16, 32, 3}, {8, 16, 2}, {5, 16, 3}, {16, 5, 3}, {3, 7, 50}, {32, 16, 1}}));
  check_against_reference(shared_runs(go_input, inputs, outputs, runs), {{3, 3}, {4, 2}});
}

TEST_CASE("activations are accurate far from zero too") {
  const Values x{-1e30f, -500, -88, -30, -9.5f, -1, -1e-3f, 0,
                 1e-3f,  0.5f, 3,   11,  21,    45, 90,     1e15f};
  for (const Activation f : activations) {
    Net net(go_input);
    const Graph graph = net.done(net.activate(net.constant("x", {16}, x), f));
    const Values expected = run_batch(hornbeam::backends::reference(), graph, {{2, 2}})[0];
    for (const Backend& backend : cpu_backends()) {
      const Values got = run_batch(backend, graph, {{2, 2}})[0];
      for (std::size_t i = 0; i < x.size(); ++i) {
        CAPTURE(backend.name(), f, x[i]);
        CHECK(error_of({got[i]}, {expected[i]}) < 1e-6);
      }
    }
  }
}

TEST_CASE("norms and pools see only real channels and points") {
  for (const int channels : {1, 3, 16, 37}) {
    Net net(go_input);
    const Tensor x = net.activate(net.linear(net.planes(), channels), Activation::sigmoid);
    for (const Kind kind : {Kind::layer, Kind::rms, Kind::board_rms}) {
      net.output("norm", net.normed(x, kind));
    }
    check_against_reference(net.done(net.global_pool(net.scale(x, -1))), go_boards);
  }
}

TEST_CASE("attention is right with grouped keys, odd depths and any number of points") {
  const auto [heads, key_heads, depth, value_depth] = GENERATE(
      table<int, int, int, int>({{1, 1, 2, 1}, {4, 2, 6, 5}, {3, 2, 18, 70}, {2, 1, 32, 32}}));
  Net net(go_input);
  const Tensor x = net.linear(net.planes(), 11);
  check_against_reference(net.done(net.rotary_block(x, {heads, key_heads}, depth, value_depth, 9)),
                          go_boards);
}

TEST_CASE("attention survives logits that would overflow an exponential") {
  Net net(go_input);
  const Tensor x = net.linear(net.planes(), 8);
  check_against_reference(net.done(net.attention("sharp", net.scale(x, 200), x, x, {2, 2})),
                          {{5, 5}}, 1e-3);
}

TEST_CASE("whole networks match the reference") {
  for (const Activation f : {Activation::relu, Activation::mish}) {
    check_against_reference(se_network({8, 8}, 2, 21, f), std::vector<Board>(3, {8, 8}));
    check_against_reference(pooling_network({19, 19}, 3, 22, f), go_boards);
  }
  check_against_reference(se_network({7, 6}, 1, 32), std::vector<Board>(2, {7, 6}));
  check_against_reference(rotary_network({19, 19}, 1, {3, 1}, 6), go_boards);
  check_against_reference(smolgen_network({8, 8}, 2, 2, 16, 16), std::vector<Board>(2, {8, 8}));
  check_against_reference(smolgen_network({5, 3}, 2, 3, 7, 5), std::vector<Board>(3, {5, 3}));
}

TEST_CASE("random graphs match the reference, however they are fused and their buffers shared") {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    hornbeam::Random random(seed + 1000);
    const Board largest = random_board(random, {11, 11});
    Net net({.planes = 6, .globals = 4, .board = largest}, seed);
    std::vector<Tensor> tensors{net.globals(), net.planes()};
    for (int i = 0; i < 24; ++i) {
      const Tensor x =
          random.below(5) == 0 ? tensors[random.below(tensors.size())] : tensors.back();
      tensors.push_back(random_layer(net, x, tensors));
    }
    net.output("middle", tensors[random.below(tensors.size())]);
    net.output("last", tensors.back(), true);
    const std::vector<Board> boards{random_board(random, largest), largest};
    check_against_reference(std::move(net).finish(), boards, 2e-4);
  }
}

}  // namespace nn_test
