#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "hornbeam/nn/cpu/fuse.hpp"
#include "hornbeam/nn/cpu/pack.hpp"
#include "hornbeam/nn/cpu/round_once.hpp"
#include "hornbeam/nn/cpu/weights.hpp"

namespace hornbeam::nn::detail::cpu {

/// The most that a chunk holds.
struct Extent {
  std::size_t rows = 0;
  std::size_t points = 0;
  std::size_t tiles = 0;

  [[nodiscard]] std::size_t vectors(Shape shape) const { return shape.spatial ? points : rows; }
};

/// A compiled graph: its steps, their weights, and the buffer that holds each tensor. It can run
/// once `keep_weights` has been called, or step by step after `lend_weights`.
class Plan {
 public:
  Plan(Graph graph, const Kernels& kernels)
      : geometry(kernels.geometry),
        board(graph.signature.input.board),
        outputs(graph.outputs),
        unpacked_(kernels) {
    const std::vector<OutputSet> dependents = graph.dependents();
    for (const Node& node : graph.nodes) shapes.push_back(node.shape);
    Packer packer(graph, kernels, small_weights_);
    std::vector<Draft> drafts;
    for (const Group& group : Fuser(graph).groups()) {
      Step& step = drafts.emplace_back(packer.pack(group)).step;
      step = {std::move(step.kernel), group.inputs, group.last, dependents[group.last]};
      if (const auto* conv = std::get_if<step::Winograd>(&step.kernel)) tiling = conv->tiling;
    }
    for (Draft& draft : InputRounder(geometry, shapes).apply(std::move(drafts))) {
      steps.push_back(std::move(draft.step));
      unpacked_->add(std::move(draft.matrices));
    }
    assign_buffers();
  }

  void lend_weights(std::size_t step) { set_weights(steps[step], unpacked_->lend(step)); }

  void keep_weights() {
    unpacked_->free_loan();
    for (std::size_t i = 0; i < steps.size(); ++i) set_weights(steps[i], unpacked_->keep(i));
    large_weights_ = std::move(*unpacked_).store();
    unpacked_.reset();
  }

  /// The floats of scratch space that any step needs on each thread.
  [[nodiscard]] std::size_t scratch_size() const {
    std::size_t most = 0;
    for (const Step& step : steps) most = std::max(most, scratch_size(step));
    return round_up(most, line_floats);
  }

  /// The floats of Winograd's planes. Several threads cannot multiply them in place.
  [[nodiscard]] std::size_t planes_size(Extent extent, bool shared) const {
    std::size_t width = 0;
    for (const Step& step : steps) {
      const auto* conv = std::get_if<step::Winograd>(&step.kernel);
      if (conv) width = std::max({width, geometry.pad(conv->panels.depth), conv->panels.columns});
    }
    const std::size_t products = tiling ? tiling->products() : 0;
    return (products + (shared ? products : 1)) * tile_plane_size(extent.tiles, width);
  }

  [[nodiscard]] bool has_integer_products() const {
    const auto has_them = []<class Kernel>(const Kernel& kernel) {
      if constexpr (requires { kernel.panels; }) return kernel.panels.integers != nullptr;
      if constexpr (requires { kernel.fixed_point; }) return kernel.fixed_point != nullptr;
      return false;
    };
    return std::ranges::any_of(steps,
                               [&](const Step& step) { return std::visit(has_them, step.kernel); });
  }

  /// In the matrix products of one row.
  [[nodiscard]] std::size_t multiplications(Board size) const {
    std::size_t all = 0;
    for (const Step& step : steps) {
      const Shape y = shapes[step.output];
      if (const auto* conv = std::get_if<step::Winograd>(&step.kernel)) {
        all += conv->tiling.tiles(size) * conv->tiling.products() * conv->panels.size();
      } else if (const auto* direct = std::get_if<step::Unfold>(&step.kernel)) {
        all += y.size(size) * direct->panels.depth;
      } else if (const auto* dense = std::get_if<step::Dense>(&step.kernel)) {
        all += y.size(size) * dense->panels.depth;
      } else if (std::holds_alternative<step::Attention>(step.kernel)) {
        all += size.points() * (shapes[step.inputs[0]].size(size) + y.size(size));
      }
    }
    return all;
  }

  Geometry geometry;
  Board board;                   ///< The largest.
  std::optional<Tiling> tiling;  ///< Of all 3x3 convolutions, if there are any.
  std::vector<Step> steps;
  std::vector<int> outputs;
  std::vector<Shape> shapes;   ///< By tensor: the graph's nodes, and then the rounded ones.
  std::vector<int> buffer_of;  ///< By tensor; -1 if it is never stored.
  std::vector<Shape> buffers;  ///< The widest tensor that each holds.

 private:
  static void set_weights(Step& step, const float* weights) {
    const auto set = [weights]<class Kernel>(Kernel& kernel) {
      if constexpr (std::is_base_of_v<step::Linear, Kernel>) kernel.weights = weights;
    };
    if (weights) std::visit(set, step.kernel);
  }

  /// A tensor takes the buffer that was freed last, which is the likeliest to be in cache.
  void assign_buffers() {
    std::vector<const Step*> last_reader(shapes.size());
    for (const Step& step : steps) {
      for (const int input : step.inputs) {
        if (input >= 0) last_reader[input] = &step;
      }
    }
    for (const int output : outputs) last_reader[output] = nullptr;

    buffer_of.assign(shapes.size(), -1);
    std::vector<int> free;
    for (const Step& step : steps) {
      const bool only_rounded = step.rounded >= 0 && !last_reader[step.output] &&
                                std::ranges::count(outputs, step.output) == 0;
      if (step.rounded >= 0) buffer_of[step.rounded] = take_buffer(free, shapes[step.rounded]);
      const auto release = [&](bool early) {
        for (const int input : step.inputs) {
          if (input < 0 || last_reader[input] != &step) continue;
          if (early && !may_overwrite(step, input)) continue;
          free.push_back(buffer_of[input]);
          last_reader[input] = nullptr;
        }
      };
      release(true);
      if (!only_rounded) buffer_of[step.output] = take_buffer(free, shapes[step.output]);
      release(false);
    }
  }

  int take_buffer(std::vector<int>& free, Shape shape) {
    const auto fits = [&](int buffer) { return buffers[buffer].spatial == shape.spatial; };
    const auto found = std::find_if(free.rbegin(), free.rend(), fits);
    if (found == free.rend()) {
      buffers.push_back(shape);
      return static_cast<int>(buffers.size()) - 1;
    }
    const int buffer = *found;
    free.erase(std::next(found).base());
    buffers[buffer].channels = std::max(buffers[buffer].channels, shape.channels);
    return buffer;
  }

  /// Whether the step has read each value of that input by the time that it writes in its place.
  [[nodiscard]] bool may_overwrite(const Step& step, int input) const {
    const Step::Kernel& kernel = step.kernel;
    if (std::holds_alternative<step::Winograd>(kernel)) return true;
    if (std::holds_alternative<step::Dense>(kernel)) return input != step.inputs[slot::x];
    const bool pointwise = std::holds_alternative<step::Map>(kernel) ||
                           std::holds_alternative<step::Norm>(kernel) ||
                           std::holds_alternative<step::Rotate>(kernel);
    return pointwise && shapes[input] == shapes[step.output];
  }

  [[nodiscard]] std::size_t scratch_size(const Step& step) const {
    const Shape y = shapes[step.output];
    const std::size_t points = round_up(board.points(), 2 * geometry.lanes);
    if (step.rounded >= 0) return rounded_block * y.channels;
    if (const auto* conv = std::get_if<step::Winograd>(&step.kernel)) {
      const std::size_t tiles = conv->tiling.wide() ? conv->tiling.tiles(board) : 1;
      return tiles * conv->tiling.products() * tile_plane_size(1, conv->panels.depth);
    }
    if (const auto* conv = std::get_if<step::Unfold>(&step.kernel)) {
      return unfolded_points * conv->panels.depth;
    }
    if (const auto* conv = std::get_if<step::Sparse>(&step.kernel)) {
      const Board canvas{board.width + conv->window.width, board.height + conv->window.height};
      return (conv->window.taps() + canvas.points()) * geometry.pad(y.channels);
    }
    if (const auto* dense = std::get_if<step::Dense>(&step.kernel)) {
      return dense->outputs == y.channels ? 0 : unfolded_points * dense->panels.columns;
    }
    if (const auto* attention = std::get_if<step::Attention>(&step.kernel)) {
      const std::size_t depth = shapes[step.inputs[0]].channels / attention->heads;
      const std::size_t value_depth = geometry.pad(y.channels / attention->heads);
      return points * (2 * depth + value_depth) + query_block * (2 * points + depth + value_depth);
    }
    if (std::holds_alternative<op::Pairs>(step.kernel)) {
      return points * shapes[step.inputs[0]].channels;
    }
    return 0;
  }

  WeightStore small_weights_;
  WeightStore large_weights_;
  std::optional<StepWeights> unpacked_;
};

}  // namespace hornbeam::nn::detail::cpu
