#pragma once

#include <cmath>
#include <cstdint>
#include <string>
#include <utility>

#include "hornbeam/nets/katago/tokens.hpp"
#include "hornbeam/nn/builder.hpp"

namespace hornbeam::katago::detail {

using nn::detail::Activation;
using nn::detail::GraphBuilder;
using nn::detail::Tensor;
namespace op = nn::detail::op;

/// Each member reads one layer from the file and applies it to a tensor. The file is positional, so
/// the order of the calls is the format.
class Layers {
 public:
  Layers(Tokens& tokens, GraphBuilder& graph, int version)
      : tokens(tokens), graph(graph), version(version) {}

  Tokens& tokens;
  GraphBuilder& graph;
  int version;

  Tensor conv(Tensor x) {
    const std::string name = tokens.name();
    op::Window window;
    window.height = tokens.integer("the kernel's height", 1, nn::detail::max_window_side);
    window.width = tokens.integer("the kernel's width", 1, nn::detail::max_window_side);
    const int inputs = channels_of(x);
    const int outputs = tokens.channels();
    window.dilation_y = tokens.integer("a dilation", 1, nn::detail::max_window_side);
    window.dilation_x = tokens.integer("a dilation", 1, nn::detail::max_window_side);
    const std::uint64_t count = std::uint64_t{1} * window.taps() * inputs * outputs;
    return graph.conv(name, x, window, outputs, tokens.floats(count));
  }

  Tensor dense(Tensor x) {
    const std::string name = tokens.name();
    const int inputs = channels_of(x);
    const int outputs = tokens.channels();
    return graph.dense(name, x, outputs, tokens.floats(std::uint64_t{1} * inputs * outputs));
  }

  Tensor bias(Tensor x) {
    const std::string name = tokens.name();
    return graph.affine(name, x, {}, tokens.floats(channels_of(x)));
  }

  Tensor activation(Tensor x) {
    tokens.name();
    const std::string kind = version >= 11 ? tokens.word() : "ACTIVATION_RELU";
    if (kind == "ACTIVATION_IDENTITY") return x;
    if (kind == "ACTIVATION_RELU") return graph.activate(x, Activation::relu);
    if (kind == "ACTIVATION_MISH") return graph.activate(x, Activation::mish);
    if (kind == "ACTIVATION_SILU") return graph.activate(x, Activation::silu);
    tokens.fail("has the unknown activation " + quote(kind));
  }

  Tensor batch_norm(Tensor x) {
    const std::string name = tokens.name();
    const int channels = channels_of(x);
    const double epsilon = tokens.number();
    const bool has_scale = tokens.flag("whether it has a scale");
    const bool has_bias = tokens.flag("whether it has a bias");
    const Floats mean = tokens.floats(channels);
    const Floats variance = tokens.floats(channels);
    Floats scale = has_scale ? tokens.floats(channels) : Floats(channels, 1);
    Floats shift = has_bias ? tokens.floats(channels) : Floats(channels, 0);
    for (int i = 0; i < channels; ++i) {
      const double factor = scale[i] / std::sqrt(variance[i] + epsilon);
      const double offset = shift[i] - mean[i] * factor;
      if (!(std::abs(factor) + std::abs(offset) < 1e38)) {
        tokens.fail("cannot normalise channel " + std::to_string(i) + ", whose variance is " +
                    std::to_string(variance[i]));
      }
      scale[i] = static_cast<float>(factor);
      shift[i] = static_cast<float>(offset);
    }
    return graph.affine(name, x, std::move(scale), std::move(shift));
  }

  Tensor norm_act(Tensor x) { return activation(batch_norm(x)); }

  Tensor rms(Tensor x) {
    const std::string name = tokens.name();
    const int channels = channels_of(x);
    const float epsilon = tokens.number();
    return graph.norm(name, x, op::Norm::Kind::rms, epsilon, tokens.floats(channels));
  }

  Tensor tip_rms(Tensor x) {
    const std::string name = tokens.name();
    const int channels = channels_of(x);
    const float epsilon = tokens.number();
    const bool spatial = tokens.flag("whether it is spatial");
    tokens.reserved(1);
    Floats scale = tokens.floats(channels);
    return graph.norm(name, x, spatial ? op::Norm::Kind::board_rms : op::Norm::Kind::rms, epsilon,
                      std::move(scale), tokens.floats(channels));
  }

  // With r the root of the number of points, the pools scale by b = (r - 14) / 10 and b^2 - 0.1.
  Tensor pool(Tensor x) { return graph.pool("pool", x, {{}, by_size, {.maximum = true}}); }
  Tensor value_pool(Tensor x) {
    return graph.pool("value pool", x, {{}, by_size, {.polynomial = {1.86, -0.28, 0.01}}});
  }

  /// Returns `x`, the result of the last layer read, if it has that many channels.
  Tensor giving(int channels, Tensor x) const {
    if (x.shape.channels == channels) return x;
    tokens.fail("gives " + to_string(x.shape) + " but " +
                to_string(nn::detail::Shape{channels, x.shape.spatial}) + " is needed");
  }

  /// Reads the number of channels that a layer takes.
  int channels_of(Tensor x) {
    const int channels = tokens.channels();
    if (channels == x.shape.channels) return channels;
    tokens.fail("takes " + to_string(nn::detail::Shape{channels, x.shape.spatial}) +
                " but is given " + to_string(x.shape));
  }

 private:
  static constexpr op::Pool::Term by_size{.polynomial = {-1.4, 0.1, 0}};
};

}  // namespace hornbeam::katago::detail
