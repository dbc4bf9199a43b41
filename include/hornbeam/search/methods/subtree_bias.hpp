#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

#include "hornbeam/core/game.hpp"
#include "hornbeam/search/methods/bias_table.hpp"
#include "hornbeam/search/methods/hooks.hpp"

namespace hornbeam::detail {

/// KataGo's subtree value bias: positions with one `pattern_key` share the mean difference between
/// their evaluations and what was found below them, and a part of it corrects each evaluation.
template <class S>
class SubtreeBias {
 public:
  using Value = typename S::Value;

  explicit SubtreeBias(Paths<S>& paths) : paths_(paths) {}
  static bool is_on(const S& search) {
    return can_be_on && search.options.recompute && search.options.recompute->subtree_bias > 0;
  }

  void on(const hook::TreeCleared<S>& /*event*/) { table_.attach_to(paths_.search.tree); }

  void on(const hook::NodeMade<S>& at) {
    if constexpr (can_be_on) {
      table_.share(at.node).pattern = at.expander.positions.at(at.expander.mark).pattern_key();
    }
  }

  [[gnu::noinline]] void on(const hook::WillExpand<S>& at) {
    std::array<std::uint64_t, KeyTable::most_paths> patterns{};
    const std::size_t count = std::min(patterns.size(), at.steps.size());
    for (std::size_t i = 0; i < count; ++i) {
      patterns[i] = table_.share(paths_.search.tree.node(paths_[at.steps[i]].new_link)).pattern;
    }
    table_.prefetch_patterns(std::span(patterns).first(count));
  }

  /// A node's evaluation, with what is known of its pattern.
  Value correct(Node& node, const Value& own) {
    return has_pattern(node) ? corrected(own, table_.peek(table_.share(node).pattern)) : own;
  }

  /// The same, after the node has renewed its share from its children's weighted sums.
  Value learn_and_correct(Node& node, const Value& own, int player, float utility_sum,
                          float children_weight) {
    if (children_weight == 0 || !has_pattern(node)) return correct(node, own);
    BiasShare& share = table_.share(node);
    auto* bucket = table_.join(share, paths_.search.tree.allocating_from(paths_.allocator));
    if (bucket == nullptr) return own;
    const float weight = std::pow(children_weight, weight_exponent);
    const float error = utility_sum / children_weight - paths_.search.values.utility(own, player);
    const Bias now{weight * error, weight};
    const Bias before = Bias::of(share.given.exchange(now.word(), relaxed));
    const Bias change{now.weighted_error - before.weighted_error, weight - before.weight};
    return corrected(own, change.add_to(*bucket));
  }

 private:
  static constexpr bool can_be_on =
      OptsInToPattern<typename S::Game> && CanShift<typename S::Values>;
  static constexpr float weight_exponent = 0.85f;

  bool has_pattern(Node& node) { return is_on(paths_.search) && table_.share(node).pattern != 0; }

  [[nodiscard]] Value corrected(const Value& value, Bias bias) const {
    if constexpr (can_be_on) {
      const float shift = paths_.search.options.recompute->subtree_bias * bias.mean();
      if (shift != 0) return paths_.search.values.shifted(value, shift);
    }
    return value;
  }

  Paths<S>& paths_;
  BiasTable& table_ = paths_.search.biases;
};

}  // namespace hornbeam::detail
