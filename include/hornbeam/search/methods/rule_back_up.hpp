#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>

#include "hornbeam/core/error.hpp"
#include "hornbeam/core/values.hpp"
#include "hornbeam/search/rule.hpp"
#include "hornbeam/search/tree/children.hpp"

namespace hornbeam::detail {

/// Calls a rule's `weigh` and `back_up`, and keeps their mistakes out of the tree.
template <class S>
class RuleBackUp {
 public:
  using Value = typename S::Value;

  /// A node, and what went into its weighted mean.
  struct Inputs {
    Node& node;
    int player;
    std::uint32_t depth;
    Value own;
    float own_weight;
    std::span<const ChildStats> weighed;
  };

  explicit RuleBackUp(const S& search) : search_(search) {}

  void weigh(std::span<ChildStats> children) const {
    search_.rule.weigh(children);
    std::ranges::sort(children, {}, &ChildStats::rank);  // It may have sorted them otherwise.
    for (const ChildStats& child : children) {
      if (child.weight >= 0 && std::isfinite(child.weight)) continue;
      throw Error("the rule's `weigh` gave a weight that is negative, NaN or infinite");
    }
  }

  /// Replaces the weighted mean by the rule's value. The mean square moves with it, so that the
  /// variance stays.
  void replace(Value& value, float& utility_sq, const Inputs& inputs) {
    const NodeStats<S>& node = describe(value, utility_sq, inputs);
    const auto result = search_.rule.back_up(node);
    if constexpr (std::is_arithmetic_v<decltype(result)>) {
      value = with_utility(static_cast<float>(result), inputs.own);
    } else {
      value = result;
    }
    if (!is_finite(value)) throw_not_finite();
    const float utility = search_.values.utility(value, inputs.player);
    utility_sq += utility * utility - node.utility * node.utility;
  }

 private:
  [[noreturn]] static void throw_not_finite() {
    throw Error("the rule's `back_up` gave a value that is NaN or infinite");
  }

  const NodeStats<S>& describe(const Value& mean, float utility_sq, const Inputs& inputs) {
    children_.read(inputs.node, inputs.player, mean, inputs.depth);
    NodeStats<S>& node = children_.parent;
    node.own_utility = search_.values.utility(inputs.own, inputs.player);
    node.weight = node.own_weight = inputs.own_weight;
    if constexpr (is_zero_sum<typename S::Values>) node.utility_sq = utility_sq;
    node.seed = search_.seed() + node.visits;
    auto weighed = inputs.weighed.begin();
    for (ChildStats& child : children_.all()) {
      if (weighed != inputs.weighed.end() && weighed->rank == child.rank) child = *weighed++;
      node.weight += child.weight;
    }
    return node;
  }

  /// Moves the mean towards the first of its parts that goes as far as the utility wanted, or else
  /// the one that goes furthest. So a maximum gives the best child's whole value, and chances of a
  /// win, a draw and a loss stay chances.
  [[nodiscard]] Value with_utility(float wanted, const Value& own) const {
    if (!std::isfinite(wanted)) throw_not_finite();
    const NodeStats<S>& node = children_.parent;
    const auto utility_of = [&](const Value& value) {
      return search_.values.utility(value, node.to_move());
    };
    const float sign = wanted > node.utility ? 1 : -1;
    const auto distance = [&](const Value& value) {
      const float beyond = sign * (utility_of(value) - wanted);
      return std::pair(beyond < 0, std::abs(beyond));
    };
    Value target = own;
    for (const ChildStats& child : node.children) {
      if (child.visits == 0) continue;
      const Value value = node.value(child);
      if (distance(value) <= distance(target)) target = value;
    }
    const float reach = sign * (utility_of(target) - node.utility);
    const float share = reach > 0 ? std::min(sign * (wanted - node.utility) / reach, 1.0f) : 0;
    const auto moved = value_of_fields<Value>([&, mean = node.value()](std::size_t i) {
      return std::lerp(field_of(mean, i), field_of(target, i), share);
    });
    if constexpr (CanShift<typename S::Values>) {
      return search_.values.shifted(moved, wanted - utility_of(moved));
    }
    return moved;
  }

  const S& search_;
  Children<S> children_{search_};
};

}  // namespace hornbeam::detail
