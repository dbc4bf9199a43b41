#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

#include <hornbeam/hornbeam.hpp>

/// "Monte-Carlo tree search as regularized policy optimization" (Grill et al., 2020). PUCT's visits
/// only approach the policy  pi(a) = lambda P(a) / (alpha - Q(a)).  This rule computes it, and uses
/// it for all three of the paper's purposes: to search, to act and to learn.
struct RegularisedPolicy {
  float c = 1.25f;

  static constexpr hornbeam::RuleNeeds needs{.all_moves = true};  // alpha depends on every prior.

  /// The training target, and what `Search::sample_move` draws from.
  [[nodiscard]] auto policy(const hornbeam::ParentStats& node) const {
    // With no visit below the node all Q are equal, and any lambda gives the priors.
    const double n = std::max(node.visits - 1, 1U);
    const double lambda = c * std::sqrt(n) / (node.legal_moves + n);
    // Q from 0 to 1, as in the paper. An untried move gets the node's.
    const auto q = [untried = node.utility](const hornbeam::ChildStats& child) {
      return (1.0 + (child.visits > 0 ? child.utility : untried)) / 2;
    };
    const auto pi = [q, lambda](const hornbeam::ChildStats& child, double alpha) {
      return child.prior > 0 ? lambda * child.prior / (alpha - q(child)) : 0;
    };
    // Bisection for the alpha at which pi sums to 1, between the paper's two bounds.
    double low = 0;
    double high = 0;
    for (const hornbeam::ChildStats& child : node.children) {
      low = std::max(low, q(child) + lambda * child.prior);
      high = std::max(high, q(child) + lambda);
    }
    for (int step = 0; step < 32; ++step) {
      const double middle = (low + high) / 2;
      double sum = 0;
      for (const hornbeam::ChildStats& child : node.children) sum += pi(child, middle);
      (sum > 1 ? low : high) = middle;
    }
    return [pi, low](const hornbeam::ChildStats& child) { return pi(child, low); };
  }

  /// The best move is the most probable, however few visits it has.
  [[nodiscard]] auto move_scorer(const hornbeam::ParentStats& root) const { return policy(root); }

  /// Each playout draws a move from the policy, which also spreads a batch.
  [[nodiscard]] auto picker(const hornbeam::ParentStats& node) const {
    return [&node, pi = policy(node), random = hornbeam::Random(node.seed)]() mutable {
      double left = random.uniform();
      std::size_t index = 0;
      for (; index + 1 < node.children.size(); ++index) {
        left -= pi(node.children[index]);
        if (left < 0) break;
      }
      return index;
    };
  }
};
