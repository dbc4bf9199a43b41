#pragma once

#include <algorithm>
#include <cmath>

#include <hornbeam/hornbeam.hpp>

/// Power-UCT (Dam et al., 2020): a node's value is the power mean of its children's, weighted by
/// their visits. At p = 1 that is the usual mean, and at infinity the maximum.
struct PowerMean {
  float p = 4;
  hornbeam::Uct selection{};

  [[nodiscard]] auto scorer(const hornbeam::ParentStats& node) const {
    return selection.scorer(node);
  }

  /// Called after each playout through a node; at least one of its children has a visit.
  [[nodiscard]] float back_up(const hornbeam::ParentStats& node) const {
    // A power mean is of positive numbers, so utilities from -1 to 1 are moved up by 1.
    double best = 0;
    for (const hornbeam::ChildStats& child : node.children) {
      if (child.visits > 0) best = std::max(best, 1.0 + child.utility);
    }
    if (best == 0) return -1;
    // As shares of the best, the powers stay finite for any p.
    double sum = 0;
    double weight = 0;
    for (const hornbeam::ChildStats& child : node.children) {
      if (child.visits == 0) continue;
      sum += child.weight * std::pow(std::max(1.0 + child.utility, 0.0) / best, p);
      weight += child.weight;
    }
    return static_cast<float>(best * std::pow(sum / weight, 1.0 / p) - 1);
  }
};
