#pragma once

#include <algorithm>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "hornbeam/nn/cpu/fixed_point.hpp"
#include "hornbeam/nn/cpu/fuse.hpp"
#include "hornbeam/nn/cpu/matrices.hpp"
#include "hornbeam/nn/cpu/memory.hpp"
#include "hornbeam/nn/cpu/steps.hpp"

namespace hornbeam::nn::detail::cpu {

/// Wide tiles multiply a sixth less than square ones, but have two thirds more weights and use each
/// half as often, so these must stay in cache.
inline Tiling choose_tiling(const Graph& graph, const Kernels& kernels) {
  constexpr std::size_t cache_bytes = std::size_t{16} << 20;
  if (kernels.tiles == Tiles::four) return {4, 4};
  std::size_t filters = 0;
  for (const Node& node : graph.nodes) {
    const auto* conv = std::get_if<op::Conv>(&node.op);
    if (!conv || conv->window != op::Window{3, 3}) continue;
    filters += static_cast<std::size_t>(conv->inputs) * conv->outputs;
  }
  const std::size_t bytes = kernels.fixed_point ? sizeof(std::int16_t) : sizeof(float);
  const bool cached = filters * Tiling::widest().products() * bytes <= cache_bytes;
  return Tiling::best_for(graph.signature.input.board, cached && kernels.tiles == Tiles::wide);
}

/// A step, and the weights that it still lacks.
struct Draft {
  Step step{};
  std::optional<Matrices> matrices{};
};

/// Turns groups into kernels. It takes the weights out of the graph, and puts the small ones in the
/// store.
class Packer {
 public:
  Packer(Graph& graph, const Kernels& kernels, WeightStore& store)
      : graph_(graph),
        kernels_(kernels),
        geometry_(kernels.geometry),
        tiling_(choose_tiling(graph, kernels)),
        store_(store) {}

  Draft pack(const Group& group) {
    Op& op = graph_.nodes[group.head].op;
    const op::Affine* affine =
        group.affine < 0 ? nullptr : &std::get<op::Affine>(graph_.nodes[group.affine].op);
    if (group.kind == Group::Kind::plain) return {{plain(op, group)}};
    if (group.kind == Group::Kind::selected_gather) {
      return {{step::SelectedGather{std::get<op::Gather>(op), selectable_output(graph_)}}};
    }
    if (group.kind == Group::Kind::map) {
      if (!affine) return {{step::Map{.activation = group.activation}}};
      return {{step::Map{store_.keep(affine->scale), store_.keep(affine->bias), group.activation}}};
    }
    return with_weights(group, Layer(op, affine));
  }

 private:
  Draft with_weights(const Group& group, Layer layer) {
    const op::Window window = layer.conv.window;
    step::Linear linear{nullptr, store_.keep(layer.conv.bias), group.activation};
    if (group.kind == Group::Kind::sparse) {
      const History history = graph_.signature.input.history;
      linear.weights = by_plane(layer, history);
      return {{step::Sparse{linear, window, history}}};
    }
    if (group.kind == Group::Kind::pick) {
      linear.weights = by_output(layer);
      return {{step::Pick{linear, window, sources(group), selectable_output(graph_)}}};
    }
    const bool winograd = window == op::Window{3, 3} && kernels_.tiles != Tiles::none;
    Panels panels(geometry_, winograd ? layer.conv.inputs : layer.lines(), layer.conv.outputs);
    panels.integers = integers_for(group, panels.depth, winograd || window.taps() == 1);
    Matrices matrices{std::move(layer), panels, {}, group.affine >= 0};
    if (winograd) {
      matrices.tiling = tiling_;
      return {{step::Winograd{linear, panels, tiling_, kernels_.four_rows}}, std::move(matrices)};
    }
    if (window.taps() > 1) return {{step::Unfold{linear, panels, window}}, std::move(matrices)};
    return {{step::Dense{linear, panels, matrices.layer.conv.outputs}}, std::move(matrices)};
  }

  Step::Kernel plain(Op& op, const Group& group) {
    if (const auto* attention = std::get_if<op::Attention>(&op)) {
      return step::Attention{*attention, attention_format(*attention, group)};
    }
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
  [[nodiscard]] const IntegerFormat* integers_for(const Group& group, std::size_t depth,
                                                  bool can_round_rows) const {
    const bool joined = std::holds_alternative<op::Concat>(graph_.nodes[group.inputs[slot::x]].op);
    if (depth % geometry_.lanes != 0 || joined) return nullptr;
    const IntegerFormat* digits = kernels_.digits_for ? kernels_.digits_for(depth) : nullptr;
    if (digits || !can_round_rows || depth < kernels_.least_fixed_depth) return digits;
    return kernels_.fixed_point;
  }

  [[nodiscard]] const IntegerFormat* attention_format(const op::Attention& attention,
                                                      const Group& group) const {
    const std::size_t depth = graph_.nodes[group.inputs[0]].shape.channels / attention.heads;
    const std::size_t value_depth = graph_.nodes[group.head].shape.channels / attention.heads;
    const std::size_t points = graph_.signature.input.board.points();
    const bool fits = depth % geometry_.lanes == 0 && value_depth % geometry_.lanes == 0 &&
                      depth >= 32 && std::max({depth, value_depth, points}) <= fixed::piece_depth;
    const IntegerFormat* format = kernels_.fixed_point_attention ? kernels_.fixed_point : nullptr;
    return fits && format && format->takes_rounded_rows ? format : nullptr;
  }

  const float* by_plane(const Layer& layer, History history) {
    const std::size_t width = geometry_.pad(layer.conv.outputs);
    const std::size_t planes = layer.conv.inputs;
    const std::size_t taps = layer.conv.window.taps();
    float* packed = store_.allocate(layer.lines() * width);
    for (std::size_t line = 0; line < layer.lines(); ++line) {
      const std::size_t reversed_tap = taps - 1 - line / planes;
      layer.copy({line, line + 1}, {0, width},
                 packed + (line % planes * taps + reversed_tap) * width);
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
    for (std::size_t c = 0; c < rotate.frequencies.size(); c += 2) {
      const std::complex<double> step = std::polar<double>(1, rotate.frequencies[c + axis]);
      std::complex<double> turn = 1;
      for (int i = 0; i < coordinates; ++i, turn *= step) {
        float* cosines = &table[2 * width * i];
        float* sines = cosines + width;
        cosines[c] = cosines[c + 1] = static_cast<float>(turn.real());
        sines[c + 1] = static_cast<float>(turn.imag());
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
};

}  // namespace hornbeam::nn::detail::cpu
