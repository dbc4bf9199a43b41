#pragma once

#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "hornbeam/core/random.hpp"
#include "hornbeam/nn/builder.hpp"

// Networks with random weights, in the shapes that real ones have, for `selftest`, the tests and
// the benchmarks.
namespace random_networks {

using namespace hornbeam::nn::detail;
using Kind = op::Norm::Kind;

/// A builder whose layers draw their own weights, scaled so that values stay near 1.
class Net : public GraphBuilder {
 public:
  explicit Net(InputSpec input, std::uint64_t seed = 1) : GraphBuilder(input), random(seed) {}

  Floats numbers(std::size_t count, double spread = 1, double centre = 0) {
    Floats values(count);
    for (float& value : values) {
      value = static_cast<float>(centre + spread * std::sqrt(12) * (random.uniform() - 0.5));
    }
    return values;
  }

  Tensor linear(Tensor x, int outputs, op::Window window = {1, 1}) {
    const std::size_t fan_in = static_cast<std::size_t>(x.shape.channels) * window.taps();
    Floats weights = numbers(fan_in * outputs, 1 / std::sqrt(fan_in));
    return conv("linear", x, window, outputs, std::move(weights), numbers(outputs, 0.2));
  }

  Tensor batch_norm(Tensor x) {
    Floats scales = numbers(x.shape.channels, 0.2, 1);
    return affine("batch norm", x, std::move(scales), numbers(x.shape.channels, 0.2));
  }

  Tensor normed(Tensor x, Kind kind) {
    Floats scales = numbers(x.shape.channels, 0.2, 1);
    return norm("norm", x, kind, 1e-2f, std::move(scales), numbers(x.shape.channels, 0.2));
  }

  std::vector<int> indices(int count, int bound) {
    std::vector<int> all(count);
    for (int& index : all) index = static_cast<int>(random.below(bound + 1)) - 1;
    return all;
  }

  Tensor se_block(Tensor x, Activation f) {
    const int c = x.shape.channels;
    const Tensor inner = activate(batch_norm(linear(x, c, {3, 3})), f);
    const Tensor y = batch_norm(linear(inner, c, {3, 3}));
    const Tensor z = linear(activate(linear(pool("squeeze", y), 8), f), 2 * c);
    const Tensor gate = activate(slice("gate", z, 0, c), Activation::sigmoid);
    const Tensor gated = multiply("excite", y, gate);
    return activate(add("skip", x, add("shift", gated, slice("shift", z, c, c))), f);
  }

  Tensor global_pool(Tensor x) {
    return pool("pool", x, {{}, {false, {-1.4, 0.1, 0}}, {true}, {false, {1.86, -0.28, 0.01}}});
  }

  /// With `pooled` > 0, that many channels are pooled into a bias for the others.
  Tensor preactivated_block(Tensor x, Activation f, int pooled = 0) {
    const int c = x.shape.channels;
    const Tensor h = activate(batch_norm(x), f);
    Tensor y = linear(h, c - pooled, {3, 3});
    if (pooled > 0) {
      const Tensor g = activate(batch_norm(linear(h, pooled, {3, 3})), f);
      y = add("bias", y, linear(global_pool(g), c - pooled));
    }
    return add("skip", x, linear(activate(batch_norm(y), f), c, {3, 3}));
  }

  /// silu(x A) * (x B), as in KataGo's feed-forward blocks.
  Tensor gated_layer(Tensor x, int outputs) {
    const auto layer = [&] {
      const std::size_t inputs = x.shape.channels;
      return dense("layer", x, outputs, numbers(inputs * outputs, 1 / std::sqrt(inputs)));
    };
    const Tensor activated = activate(layer(), Activation::silu);
    return multiply("gate", activated, layer());
  }

  Tensor rotary_block(Tensor x, op::Attention heads, int depth, int value_depth, int hidden) {
    Tensor h = normed(x, Kind::rms);
    const auto turned = [&](int count) {
      const Tensor plain = linear(h, count * depth);
      return rotate("rope", plain, numbers(plain.shape.channels, 0.3));
    };
    const Tensor q = turned(heads.heads);
    const Tensor k = turned(heads.key_heads);
    const Tensor v = linear(h, heads.key_heads * value_depth);
    x = add("skip", x, linear(attention("attention", q, k, v, heads), x.shape.channels));
    h = normed(x, Kind::rms);
    const Tensor a = activate(linear(h, hidden), Activation::silu);
    return add("skip", x, linear(multiply("gate", a, linear(h, hidden)), x.shape.channels));
  }

  /// An encoder layer with smolgen, whose last matrix, [generated][points^2], is shared.
  Tensor smolgen_block(Tensor x, int heads, int generated, const Weights& shared) {
    const int c = x.shape.channels;
    Tensor u = flatten("flat", linear(x, 4));
    u = normed(activate(linear(u, 2 * generated), Activation::silu), Kind::layer);
    u = normed(activate(linear(u, heads * generated), Activation::silu), Kind::layer);
    u = shared_dense("smolgen", u, generated, static_cast<int>(shared->size()) / generated, shared);
    const Tensor q = linear(x, c);
    const Tensor k = linear(x, c);
    const Tensor mixed = attention("attention", q, k, linear(x, c), {heads, heads}, u);
    x = normed(add("skip", x, scale(linear(mixed, c), 0.7f)), Kind::layer);
    const Tensor hidden = activate(linear(x, 3 * c / 2), Activation::squared_relu);
    return normed(add("skip", x, scale(linear(hidden, c), 0.7f)), Kind::layer);
  }

  Graph done(Tensor y) {
    output("y", y);
    return std::move(*this).finish();
  }

  hornbeam::Random random;
};

/// Like Maia: SE blocks, a convolutional policy and a dense value.
inline Graph se_network(Board board, int blocks, int channels, Activation f = Activation::relu) {
  Net net({.planes = 112, .board = board, .fixed_board = true});
  Tensor x = net.activate(net.batch_norm(net.linear(net.planes(), channels, {3, 3})), f);
  for (int i = 0; i < blocks; ++i) x = net.se_block(x, f);
  const Tensor hidden = net.activate(net.linear(x, channels, {3, 3}), f);
  const Tensor logits = net.flatten("flat", net.batch_norm(net.linear(hidden, 80, {3, 3})));
  net.output("policy", net.gather("moves", logits, net.indices(1858, logits.shape.channels)), true);
  const Tensor value = net.flatten("flat", net.activate(net.linear(x, 32), f));
  return net.done(net.linear(net.activate(net.linear(value, 128), f), 3));
}

inline Graph with_go_heads(Net& net, Tensor trunk, Activation f) {
  const Tensor x = net.activate(net.batch_norm(trunk), f);
  const Tensor g = net.global_pool(net.activate(net.batch_norm(net.linear(x, 32)), f));
  const Tensor bias = net.linear(g, 32);
  const Tensor p = net.activate(net.batch_norm(net.add("bias", net.linear(x, 32), bias)), f);
  net.output("policy", net.linear(p, 2), true);
  const Tensor u = net.activate(net.batch_norm(net.linear(x, 32)), f);
  net.output("ownership", net.linear(u, 1));
  return net.done(net.linear(net.activate(net.linear(net.global_pool(u), 48), f), 3));
}

inline Tensor go_stem(Net& net, int channels, int window) {
  const Tensor stem = net.linear(net.planes(), channels, {window, window});
  return net.add("stem", stem, net.linear(net.globals(), channels));
}

/// Like KataGo's g170: every other block from the third on pools.
inline Graph pooling_network(Board board, int blocks, int channels,
                             Activation f = Activation::relu) {
  Net net({.planes = 22, .globals = 19, .board = board});
  Tensor x = go_stem(net, channels, 5);
  for (int i = 0; i < blocks; ++i) {
    x = net.preactivated_block(x, f, i > 0 && i % 2 == 0 ? channels / 3 : 0);
  }
  return with_go_heads(net, x, f);
}

/// Like KataGo's transformers.
inline Graph rotary_network(Board board, int blocks, op::Attention heads, int depth) {
  Net net({.planes = 22, .globals = 19, .board = board});
  const int channels = heads.heads * depth;
  Tensor x = go_stem(net, channels, 3);
  for (int i = 0; i < blocks; ++i) x = net.rotary_block(x, heads, depth, depth, channels * 8 / 3);
  return with_go_heads(net, net.normed(x, Kind::board_rms), Activation::silu);
}

/// Just wide enough for the kernels that a GPU takes for large networks.
inline Graph wide_network(Board board) {
  Net net({.planes = 22, .globals = 19, .board = board});
  const Tensor x = net.linear(net.activate(go_stem(net, 128, 3), Activation::mish), 16);
  const Tensor attended = net.rotary_block(x, {1, 1}, 64, 64, 16);
  return with_go_heads(net, net.gated_layer(attended, 48), Activation::silu);
}

/// Like Lc0's transformers: gates, smolgen and an attention policy.
inline Graph smolgen_network(Board board, int blocks, int heads, int depth, int generated) {
  Net net({.planes = 112, .board = board, .fixed_board = true});
  const Shape shape{heads * depth, true};
  const auto constant = [&](Shape of) {
    return net.constant("c", of, net.numbers(of.size(board)));
  };
  const Tensor tokens = net.concat("tokens", net.planes(), constant({7, true}));
  Tensor x = net.activate(net.linear(tokens, shape.channels), Activation::mish);
  x = net.multiply("gate", x, constant(shape));
  x = net.add("gate", x, constant(shape));
  const int pairs = board.points() * board.points();
  const Weights shared = share(net.numbers(generated * pairs, 1 / std::sqrt(generated)));
  for (int i = 0; i < blocks; ++i) x = net.smolgen_block(x, heads, generated, shared);
  const Tensor q = net.linear(x, shape.channels);
  const Tensor k = net.linear(x, shape.channels);
  const Tensor logits = net.flatten("flat", net.pairs("pairs", q, k, 1.0f / shape.channels));
  const Tensor moves = net.gather("moves", logits, net.indices(1858, pairs));
  const Tensor offsets = net.flatten("flat", net.linear(k, 3));
  const Tensor promotions =
      net.gather("promotions", offsets, net.indices(1858, 3 * board.points()));
  net.output("policy", net.add("policy", moves, promotions), true);
  return net.done(net.linear(net.flatten("flat", net.linear(x, 8)), 3));
}

}  // namespace random_networks
