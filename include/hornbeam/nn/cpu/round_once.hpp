#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <utility>
#include <variant>
#include <vector>

#include "hornbeam/nn/cpu/pack.hpp"

namespace hornbeam::nn::detail::cpu {

/// Gives dense layers in fixed point their inputs. A tensor is rounded once, however many read it,
/// and by the step that computes it if that one can. The rounded tensors are added to `shapes`.
class InputRounder {
 public:
  InputRounder(Geometry geometry, std::vector<Shape>& shapes)
      : lanes_(geometry.lanes), shapes_(shapes) {}

  std::vector<Draft> apply(std::vector<Draft> drafts) && {
    for (Draft& draft : drafts) {
      const auto* dense = std::get_if<step::Dense>(&draft.step.kernel);
      if (dense && dense->panels.takes_rounded_rows()) {
        int& x = draft.step.inputs[slot::x];
        Step& source = source_of(x, dense->panels.depth);
        source.needed_by |= draft.step.needed_by;
        x = source.rounded >= 0 ? source.rounded : source.output;
      }
      done_.push_back(std::move(draft));
    }
    return std::move(done_);
  }

 private:
  Step& source_of(int x, std::size_t depth) {
    const auto [known, is_new] = sources_.try_emplace({x, depth});
    if (is_new) known->second = add_source(x, depth);
    return done_[known->second].step;
  }

  std::size_t add_source(int x, std::size_t depth) {
    const Shape shape = shapes_[x];
    const std::size_t runs = shape.channels / depth;
    const auto rounded = static_cast<int>(shapes_.size());
    shapes_.push_back(
        {static_cast<int>(runs * fixed::Layout(lanes_, depth).stride), shape.spatial});
    const auto writer =
        std::ranges::find(done_, x, [](const Draft& draft) { return draft.step.output; });
    if (runs == 1 && can_round(writer->step)) {
      writer->step.rounded = rounded;
      return writer - done_.begin();
    }
    Step round{step::Round{depth}, no_operands, rounded};
    round.inputs[slot::x] = x;
    done_.push_back({std::move(round)});
    return done_.size() - 1;
  }

  [[nodiscard]] bool can_round(const Step& step) const {
    const auto* norm = std::get_if<step::Norm>(&step.kernel);
    if (norm) return norm->kind != op::Norm::Kind::board_rms;
    return std::holds_alternative<step::Map>(step.kernel) && shapes_[step.output].spatial;
  }

  std::size_t lanes_;
  std::vector<Shape>& shapes_;
  std::vector<Draft> done_;
  std::map<std::pair<int, std::size_t>, std::size_t> sources_;  ///< By tensor and depth.
};

}  // namespace hornbeam::nn::detail::cpu
