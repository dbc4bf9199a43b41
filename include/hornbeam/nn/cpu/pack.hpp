#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "hornbeam/nn/cpu/fuse.hpp"
#include "hornbeam/nn/cpu/memory.hpp"
#include "hornbeam/nn/cpu/steps.hpp"

namespace hornbeam::nn::detail::cpu {

/// A Dense or Conv, with the Affine that follows it folded in.
struct Layer {
  op::Conv conv{};
  std::vector<float> scale{};  ///< Still to be applied to the weights.

  /// Takes the weights out of the graph, so that they are freed with this.
  Layer(Op& op, const op::Affine* affine) {
    if (auto* dense = std::get_if<op::Dense>(&op)) {
      conv = {{1, 1}, dense->inputs, dense->outputs, std::move(dense->weights), dense->bias};
    } else {
      conv = std::move(std::get<op::Conv>(op));
    }
    conv.bias.resize(conv.outputs);
    scale = affine ? affine->scale : std::vector<float>(conv.outputs, 1);
    for (int o = 0; affine && o < conv.outputs; ++o) {
      conv.bias[o] = conv.bias[o] * scale[o] + affine->bias[o];
    }
  }

  /// Lines of weights, one for each tap and input.
  [[nodiscard]] std::size_t lines() const { return conv.weights->size() / conv.outputs; }

  /// Writes `count` weights of a line from output `first` on, with zeros beyond the last output.
  void copy(std::size_t line, std::size_t first, std::size_t count, float* to) const {
    const float* from = conv.weights->data() + line * conv.outputs + first;
    const std::size_t real = std::min(count, conv.outputs - first);
    for (std::size_t o = 0; o < real; ++o) to[o] = from[o] * scale[first + o];
    std::fill(to + real, to + count, 0.0f);
  }
};

/// Wide tiles multiply a sixth less than square ones, but have two thirds more weights and use each
/// half as often, so these must stay in cache. Integers round too coarsely for them.
inline Tiling choose_tiling(const Graph& graph, const Kernels& kernels) {
  constexpr std::size_t cache_bytes = std::size_t{16} << 20;
  std::size_t filters = 0;
  for (const Node& node : graph.nodes) {
    const auto* conv = std::get_if<op::Conv>(&node.op);
    if (!conv || conv->window != op::Window{3, 3}) continue;
    filters += static_cast<std::size_t>(conv->inputs) * conv->outputs;
  }
  const bool cached = filters * Tiling::widest().products() * sizeof(float) <= cache_bytes;
  return Tiling::best_for(graph.signature.input.board,
                          cached && kernels.wide_tiles && !kernels.integers_for);
}

/// Turns groups into kernels, moving the graph's weights into the store.
class Packer {
 public:
  Packer(Graph& graph, const Kernels& kernels, WeightStore& store)
      : graph_(graph),
        kernels_(kernels),
        geometry_(kernels.geometry),
        tiling_(choose_tiling(graph, kernels)),
        store_(store) {}

  Step::Kernel pack(const Group& group) {
    Op& op = graph_.nodes[group.head].op;
    const op::Affine* affine =
        group.affine < 0 ? nullptr : &std::get<op::Affine>(graph_.nodes[group.affine].op);
    if (group.kind == Group::Kind::plain) return plain(op);
    if (group.kind == Group::Kind::selected_gather) {
      return step::SelectedGather{std::get<op::Gather>(op), selectable_output(graph_)};
    }
    if (group.kind == Group::Kind::map) {
      if (!affine) return step::Map{.activation = group.activation};
      return step::Map{store_.keep(affine->scale), store_.keep(affine->bias), group.activation};
    }
    const Layer layer(op, affine);
    const op::Window window = layer.conv.window;
    const auto linear = [&](const float* weights) {
      return step::Linear{weights, store_.keep(layer.conv.bias), group.activation};
    };
    if (group.kind == Group::Kind::sparse) {
      const History history = graph_.signature.input.history;
      return step::Sparse{linear(by_plane(layer, history)), window, history};
    }
    if (group.kind == Group::Kind::pick) {
      return step::Pick{linear(by_output(layer)), window, sources(group),
                        selectable_output(graph_)};
    }
    if (window == op::Window{3, 3}) {
      const Panels panels = panels_of(group, layer.conv.inputs, layer.conv.outputs);
      return step::Winograd{linear(transformed(layer, tiling_, panels)), panels, tiling_,
                            kernels_.four_rows};
    }
    const Panels panels = panels_of(group, layer.lines(), layer.conv.outputs);
    const float* weights = affine ? in_panels(layer, panels) : in_shared_panels(layer, panels);
    if (window.taps() > 1) return step::Unfold{linear(weights), panels, window};
    return step::Dense{linear(weights), panels, layer.conv.outputs};
  }

 private:
  Step::Kernel plain(Op& op) {
    if (const auto* norm = std::get_if<op::Norm>(&op)) {
      return step::Norm{norm->kind, norm->epsilon, store_.keep(norm->scale),
                        store_.keep(norm->bias)};
    }
    if (const auto* rotate = std::get_if<op::Rotate>(&op)) {
      const Board board = graph_.signature.input.board;
      return step::Rotate{turns(*rotate, 0, board.width), turns(*rotate, 1, board.height)};
    }
    const auto unchanged = []<class T>(T& same) -> Step::Kernel {
      if constexpr (std::is_constructible_v<Step::Kernel, T>) return std::move(same);
      return {};  // The other operations are never the head of a plain group.
    };
    return std::visit(unchanged, op);
  }

  /// A row of integers has one scale. So it must be whole vectors, or that would take in its
  /// neighbours, and it must not be joined from tensors whose sizes have nothing in common.
  [[nodiscard]] Panels panels_of(const Group& group, std::size_t depth, std::size_t outputs) const {
    Panels panels(geometry_, depth, outputs);
    const bool joined = std::holds_alternative<op::Concat>(graph_.nodes[group.inputs[slot::x]].op);
    if (kernels_.integers_for && depth % geometry_.lanes == 0 && !joined) {
      panels.integers = kernels_.integers_for(depth);
    }
    return panels;
  }

  /// Room for so many matrices of floats, which `stored` must be given once they are written.
  float* room_for(std::size_t matrices, Panels panels) {
    if (!panels.integers) return store_.allocate(matrices * panels.size());
    floats_.resize(matrices * panels.size());
    return floats_.data();
  }

  const float* stored(const float* floats, std::size_t matrices, Panels panels) {
    if (!panels.integers) return floats;
    float* packed = store_.allocate(matrices * panels.stored_size());
    for (std::size_t i = 0; i < matrices; ++i) {
      panels.integers->pack(floats + i * panels.size(), panels, packed + i * panels.stored_size());
    }
    return packed;
  }

  const float* in_panels(const Layer& layer, Panels panels) {
    constexpr std::size_t band = 16;  // Lines read side by side, so that both ends stream.
    float* packed = room_for(1, panels);
    for (std::size_t top = 0; top < panels.depth; top += band) {
      for (std::size_t first = 0; first < panels.columns; first += panels.width) {
        const std::size_t width = panels.width_at(first);
        for (std::size_t line = top; line < std::min(panels.depth, top + band); ++line) {
          layer.copy(line, first, width, packed + first * panels.depth + line * width);
        }
      }
    }
    return stored(packed, 1, panels);
  }

  /// All of the graph's weights existed at once, so equal addresses mean equal weights.
  const float* in_shared_panels(const Layer& layer, Panels panels) {
    const float*& packed = shared_[{layer.conv.weights.get(), layer.conv.outputs, panels.integers}];
    if (!packed) packed = in_panels(layer, panels);
    return packed;
  }

  const float* transformed(const Layer& layer, Tiling tiling, Panels panels) {
    filters_.resize(layer.lines() * panels.columns);
    for (std::size_t line = 0; line < layer.lines(); ++line) {
      layer.copy(line, 0, panels.columns, &filters_[line * panels.columns]);
    }
    float* packed = room_for(tiling.products(), panels);
    kernels_.transform_filters(filters_.data(), tiling, panels, packed);
    return stored(packed, tiling.products(), panels);
  }

  const float* by_plane(const Layer& layer, History history) {
    const std::size_t width = geometry_.pad(layer.conv.outputs);
    const std::size_t planes = layer.conv.inputs;
    const std::size_t taps = layer.conv.window.taps();
    float* packed = store_.allocate(layer.lines() * width);
    for (std::size_t line = 0; line < layer.lines(); ++line) {
      const std::size_t reversed_tap = taps - 1 - line / planes;
      layer.copy(line, 0, width, packed + (line % planes * taps + reversed_tap) * width);
    }
    const std::size_t size = taps * width;
    for (int plane = layer.conv.inputs - 1; plane > 0; --plane) {
      const int before = history.before(plane);
      if (before < 0) continue;
      for (std::size_t i = 0; i < size; ++i) packed[before * size + i] += packed[plane * size + i];
    }
    return packed;
  }

  const float* by_output(const Layer& layer) {
    const std::size_t inputs = layer.conv.inputs;
    const std::size_t outputs = layer.conv.outputs;
    const std::size_t taps = layer.conv.window.taps();
    const std::size_t width = geometry_.pad(inputs);
    float* const packed = store_.allocate(outputs * taps * width);
    float* to = packed;
    for (std::size_t o = 0; o < outputs; ++o) {
      for (std::size_t tap = 0; tap < taps; ++tap) {
        const float* from = layer.conv.weights->data() + tap * inputs * outputs + o;
        for (std::size_t i = 0; i < inputs; ++i) *to++ = from[i * outputs] * layer.scale[o];
        to = std::fill_n(to, width - inputs, 0.0f);
      }
    }
    return packed;
  }

  /// Follows each value of a pick's layer through the shuffles.
  [[nodiscard]] std::vector<step::Pick::Source> sources(const Group& group) const {
    const Board board = graph_.signature.input.board;
    const Shape shape = graph_.nodes[group.head].shape;
    std::vector<step::Pick::Source> now;
    for (int point = 0; point < shape.vectors(board); ++point) {
      for (int channel = 0; channel < shape.channels; ++channel) now.push_back({point, channel});
    }
    for (const int shuffle : group.shuffles) {
      const Node& node = graph_.nodes[shuffle];
      const auto* gather = std::get_if<op::Gather>(&node.op);
      if (!gather) continue;  // A Reshape keeps the order.
      const std::size_t before = graph_.nodes[node.inputs[0]].shape.channels;
      std::vector<step::Pick::Source> next;
      for (std::size_t first = 0; first < now.size(); first += before) {
        for (const int channel : gather->channels) {
          next.push_back(channel < 0 ? step::Pick::Source{} : now[first + channel]);
        }
      }
      now = std::move(next);
    }
    return now;
  }

  const float* turns(const op::Rotate& rotate, int axis, int coordinates) {
    const std::size_t width = geometry_.pad(rotate.frequencies.size());
    std::vector<float> table(2 * width * coordinates);
    for (int i = 0; i < coordinates; ++i) {
      float* cosines = &table[2 * width * i];
      float* sines = cosines + width;
      for (std::size_t c = 0; c < rotate.frequencies.size(); c += 2) {
        const double angle = i * double{rotate.frequencies[c + axis]};
        cosines[c] = cosines[c + 1] = static_cast<float>(std::cos(angle));
        sines[c + 1] = static_cast<float>(std::sin(angle));
        sines[c] = -sines[c + 1];
      }
    }
    return store_.keep(table);
  }

  Graph& graph_;
  const Kernels& kernels_;
  Geometry geometry_;
  Tiling tiling_;
  WeightStore& store_;
  std::map<std::tuple<const void*, int, const void*>, const float*> shared_;
  std::vector<float> filters_;
  std::vector<float> floats_;
};

}  // namespace hornbeam::nn::detail::cpu
