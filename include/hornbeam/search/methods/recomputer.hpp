#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "hornbeam/core/values.hpp"
#include "hornbeam/search/methods/estimates.hpp"
#include "hornbeam/search/methods/rule_back_up.hpp"
#include "hornbeam/search/methods/subtree_bias.hpp"
#include "hornbeam/search/options.hpp"
#include "hornbeam/search/playout/paths.hpp"
#include "hornbeam/search/weighting.hpp"

namespace hornbeam::detail {

/// Computes a node's value from its own evaluation and its children's values: their weighted mean,
/// or what the rule's `back_up` makes of them.
template <class S>
class Recomputer {
 public:
  using Edge = typename S::Edge;
  using Value = typename S::Value;

  explicit Recomputer(Paths<S>& paths) : search_(paths.search), bias_(paths), rule_(paths.search) {}

  /// Takes the evaluation of a node that is not yet published, and returns its first value.
  Value start(Node& node, const Value& own, int player) {
    NodeEstimate<Value>& estimate = search_.estimates.of(node);
    estimate.own = own;
    estimate.own_weight = weight_of(own, player);
    const Value value = bias_.correct(node, own);
    const float utility = search_.values.utility(value, player);
    store(estimate, 1, estimate.own_weight, utility * utility);
    return value;
  }

  /// For `player`, who is to move there.
  Value recompute(Node& node, int player, std::uint32_t depth) {
    NodeEstimate<Value>& estimate = search_.estimates.of(node);
    const std::uint64_t visits = 1 + read_children(node, estimate, player);
    const bool chance = HasChance<typename S::Game> && node.frontier().chance;
    chance ? weigh_by_probability() : weigh();
    Sums sums;
    for (std::size_t i = 0; i < stats_.size(); ++i) {
      sums.add(values_[i], stats_[i].utility, stats_[i].weight);
    }
    const Value own =
        bias_.learn_and_correct(node, estimate.own, player, sums.utility, sums.weight);
    const float utility = search_.values.utility(own, player);
    sums.add({own, utility * utility}, utility, estimate.own_weight);
    Value value = sums.mean();
    float utility_sq = sums.utility_sq / sums.weight;
    if constexpr (HasBackUp<typename S::Rule, NodeStats<S>>) {
      if (!stats_.empty() && !chance) {
        rule_.replace(value, utility_sq, {node, player, depth, own, estimate.own_weight, stats_});
      }
    }
    store(estimate, visits, sums.weight, utility_sq);
    return value;
  }

  /// Gives an edge the recomputed value of its node.
  void refresh(Edge& edge, Node& node, std::uint32_t depth) {
    const Value value = recompute(node, edge.counts().player(), depth);
    if (knows_enough(node, edge.counts().visits())) edge.set_value(value);
  }

  /// A subtree that has grown again after recycling knows less than its edge's running mean, until
  /// it has caught up with those visits.
  [[nodiscard]] bool knows_enough(Node& node, std::uint64_t visits) const {
    return visits / 2 <= search_.estimates.of(node).visits.load(relaxed);
  }

 private:
  struct ChildValue {
    Value value;
    float utility_sq;
  };

  struct Sums {
    Floats<Value> parts{};
    float utility = 0;
    float utility_sq = 0;
    float weight = 0;

    void add(const ChildValue& child, float its_utility, float its_weight) {
      for (std::size_t i = 0; i < parts.size(); ++i)
        parts[i] += its_weight * field_of(child.value, i);
      utility += its_weight * its_utility;
      utility_sq += its_weight * child.utility_sq;
      weight += its_weight;
    }

    [[nodiscard]] Value mean() const {
      return value_of_fields<Value>([this](std::size_t i) { return parts[i] / weight; });
    }
  };

  static void store(NodeEstimate<Value>& estimate, std::uint64_t visits, float weight,
                    float utility_sq) {
    estimate.visits.store(static_cast<std::uint32_t>(visits), relaxed);
    estimate.weight.store(weight, relaxed);
    estimate.utility_sq.store(utility_sq, relaxed);
  }

  /// Those with a visit. Returns their visits.
  std::uint64_t read_children(const Node& node, const NodeEstimate<Value>& estimate, int player) {
    const auto& tree = search_.tree;
    const Frontier frontier = node.frontier();
    if (room_.size() < frontier.opened)
      room_.resize(frontier.opened), values_.resize(frontier.opened);
    std::size_t count = 0;
    std::uint64_t visits = 0;
    tree.for_each_child(node, frontier, [&](const Edge& child, Index link, std::uint32_t rank) {
      const Counts counts = child.counts();
      if (counts.visits() == 0) return;
      // In place, since copying a struct that was just written stalls.
      ChildValue& found = values_[count];
      ChildStats& stats = room_[count++];
      found.value = child.carry_up(search_.values, child.value(), counts.player(), player);
      stats.utility = search_.values.utility(found.value, player);
      found.utility_sq = search_.mean_square(child, counts, link, stats.utility);
      stats.prior = S::Storage::unpack(child.prior);
      stats.visits = counts.visits();
      stats.weight = search_.estimates.weight(tree, counts.visits(), link, estimate);
      stats.rank = rank;
      visits += counts.visits();
    });
    stats_ = {room_.data(), count};
    return visits;
  }

  void weigh() {
    const Recompute& options = *search_.options.recompute;
    if (options.noise_pruning > 0) NoisePruning{options.noise_pruning}.weigh(stats_);
    if (options.value_weighting > 0) ValueWeighting{options.value_weighting}.weigh(stats_);
    if constexpr (HasWeigh<typename S::Rule>) rule_.weigh(stats_);
  }

  /// The expectation over the outcomes that have been tried. The total weight stays.
  void weigh_by_probability() {
    float weight = 0;
    float probability = 0;
    for (const ChildStats& outcome : stats_) {
      weight += outcome.weight;
      probability += outcome.prior;
    }
    if (probability == 0) return;
    for (ChildStats& outcome : stats_) outcome.weight = weight * outcome.prior / probability;
  }

  /// KataGo's uncertainty weighting.
  [[nodiscard]] float weight_of(const Value& value, int player) const {
    if constexpr (KnowsUncertainty<typename S::Values>) {
      const Recompute& options = *search_.options.recompute;
      const float error = options.uncertainty > 0 ? search_.values.uncertainty(value, player) : 0;
      if (error > 0) return 1 / (error / options.uncertainty + 1 / options.max_weight);
    }
    return 1;
  }

  S& search_;
  SubtreeBias<S> bias_;
  RuleBackUp<S> rule_;
  std::vector<ChildStats> room_;
  std::span<ChildStats> stats_;  ///< The part of it that is in use.
  std::vector<ChildValue> values_;
};

}  // namespace hornbeam::detail
