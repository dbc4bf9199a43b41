#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "hornbeam/nn/cpu/steps.hpp"
#include "hornbeam/nn/cpu/subnormals.hpp"

// Lays out the weights of matrix products in the order in which the kernels read them.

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

  /// Writes some lines of some columns as [line][column], with zeros beyond the last output.
  void copy(Range lines, Range columns, float* to) const {
    const std::size_t stride = conv.outputs;
    const std::size_t real = std::min(columns.last, stride) - columns.first;
    const float* from = conv.weights->data() + lines.first * stride + columns.first;
    const float* factors = scale.data() + columns.first;
    if (real < columns.size()) std::fill_n(to, lines.size() * columns.size(), 0.0f);
    for (std::size_t i = 0; i < lines.size(); ++i, from += stride, to += columns.size()) {
      for (std::size_t o = 0; o < real; ++o) to[o] = from[o] * factors[o];
    }
  }
};

/// The weights of a Dense, Unfold or Winograd step, before they are packed.
struct Matrices {
  Layer layer;
  Panels panels{};
  std::optional<Tiling> tiling{};  ///< Of a Winograd step.
  bool scaled = false;             ///< Whether an Affine makes them differ from the graph's.

  /// In floats.
  [[nodiscard]] std::size_t size() const {
    return (tiling ? tiling->products() : 1) * panels.stored_size();
  }
};

class MatrixPacker {
 public:
  explicit MatrixPacker(const Kernels& kernels) : transform_(kernels.transform_filters) {}

  void pack(const Matrices& matrices, float* to) {
    const FlushSubnormals flush;
    const Panels& panels = matrices.panels;
    if (panels.integers) return in_slabs(matrices, to);
    if (!matrices.tiling) return in_panels(matrices.layer, panels, to);
    transform_(columns_of(matrices.layer, {0, panels.columns}), *matrices.tiling, panels, to);
  }

 private:
  static void in_panels(const Layer& layer, const Panels& panels, float* to) {
    constexpr std::size_t band = 8;  // Lines read side by side, so that both ends stream.
    for (std::size_t top = 0; top < panels.depth; top += band) {
      for (std::size_t first = 0; first < panels.columns; first += panels.width) {
        const std::size_t width = panels.width_at(first);
        layer.copy({top, std::min(panels.depth, top + band)}, {first, first + width},
                   to + first * panels.depth + top * width);
      }
    }
  }

  void in_slabs(const Matrices& matrices, float* to) {
    const Panels& panels = matrices.panels;
    const std::size_t count = matrices.tiling ? matrices.tiling->products() : 1;
    for (std::size_t first = 0; first < panels.columns; first += slab_columns) {
      Panels slab = panels;
      slab.columns = slab.width = std::min(slab_columns, panels.columns - first);
      // Most dense layers can be read where they lie.
      const op::Conv& conv = matrices.layer.conv;
      const bool in_place = !matrices.tiling && !matrices.scaled &&
                            panels.columns == static_cast<std::size_t>(conv.outputs);
      const float* from = in_place ? conv.weights->data() + first
                                   : columns_of(matrices.layer, {first, first + slab.columns});
      if (matrices.tiling) {
        transformed_.resize(count * slab.size());
        transform_(from, *matrices.tiling, slab, transformed_.data());
        from = transformed_.data();
      }
      for (std::size_t i = 0; i < count; ++i) {
        panels.integers->pack(from + i * slab.size(), in_place ? panels.columns : slab.columns,
                              slab.depth, slab.columns, to + i * panels.stored_size());
      }
      to += slab.stored_size();
    }
  }

  /// As [line][column].
  const float* columns_of(const Layer& layer, Range columns) {
    columns_.resize(layer.lines() * columns.size());
    layer.copy({0, layer.lines()}, columns, columns_.data());
    return columns_.data();
  }

  decltype(Kernels::transform_filters) transform_;
  std::vector<float> columns_;
  std::vector<float> transformed_;
};

}  // namespace hornbeam::nn::detail::cpu
