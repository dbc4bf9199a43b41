#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "hornbeam/search/selection.hpp"

namespace hornbeam {

/// Gumbel search (Danihelka et al., 2022): a few root moves are sampled and halved again and again,
/// which improves the policy even with very few visits.
struct Gumbel {
  std::uint32_t considered = 16;  ///< The root moves that are sampled, m.
  /// The visits that the halving is planned for. At 0, those that the limit leaves, or else 800.
  std::uint64_t visits = 0;
  float noise_scale = 1;  ///< 0 for the strongest play.
  float c_visit = 50;
  float c_scale = 0.1f;
  bool below_root = true;  ///< Whether the improved policy also replaces the search's rule.
  /// To repeat another program's search: the noise of each legal move of the root, already scaled.
  std::vector<float> noise{};
  /// Whether the policy has moves beyond the game's. They count as untried, so the range that Q is
  /// rescaled to always holds the mixed value. mctx agrees where at least one action is masked.
  bool has_illegal_moves = true;
};

namespace detail {

/// logits + sigma(completed Q) at one node; sections 4 and 5 of the paper.
class CompletedQ {
 public:
  CompletedQ(float c_visit, float c_scale, bool has_illegal_moves, const ParentStats& parent) {
    double visited_prior = 0;
    double weighted_q = 0;
    std::uint32_t most_visits = 0;
    for (const ChildStats& child : parent.children) {
      visits_ += child.visits;
      most_visits = std::max(most_visits, child.visits);
      visited_prior += child.visits > 0 ? prior_of(child) : 0;
      weighted_q += child.visits > 0 ? prior_of(child) * child.utility : 0;
    }
    const double mean_q = visits_ > 0 ? weighted_q / visited_prior : 0;
    mixed_ = (parent.own_utility + visits_ * mean_q) / (1 + visits_);
    double low = parent.unopened > 0 ? mixed_ : std::numeric_limits<double>::max();
    top_ = parent.unopened > 0 ? mixed_ : std::numeric_limits<double>::lowest();
    for (const ChildStats& child : parent.children) {
      low = std::min(low, completed(child));
      top_ = std::max(top_, completed(child));
    }
    const bool holds_mixed = has_illegal_moves || parent.children.size() < parent.legal_moves;
    const double range = holds_mixed ? std::max(top_, mixed_) - std::min(low, mixed_) : top_ - low;
    scale_ = (c_visit + most_visits) * c_scale / std::max(range, 1e-8);
  }

  [[nodiscard]] double logit(const ChildStats& child) const {
    return std::log(prior_of(child)) + sigma(completed(child));
  }
  [[nodiscard]] double visits() const { return visits_; }

 protected:
  static double prior_of(const ChildStats& child) { return std::max(child.prior, 1e-30f); }
  /// Less that of the best move, so that the exponentials neither overflow nor all vanish.
  [[nodiscard]] double sigma(double q) const { return scale_ * (q - top_); }
  [[nodiscard]] double mixed() const { return mixed_; }

 private:
  [[nodiscard]] double completed(const ChildStats& child) const {
    return child.visits > 0 ? child.utility : mixed_;
  }

  double visits_ = 0;
  double mixed_ = 0;
  double top_ = 0;
  double scale_ = 0;
};

/// Their softmax. This is most of what Gumbel search costs, so it takes no logarithm, and the moves
/// without a visit share one exponential.
class CompletedPolicy : public CompletedQ {
 public:
  CompletedPolicy(float c_visit, float c_scale, bool has_illegal_moves, const ParentStats& parent)
      : CompletedQ(c_visit, c_scale, has_illegal_moves, parent), untried_(factor(mixed())) {
    double unlisted = parent.unopened == 0 ? 0 : 1;
    for (const ChildStats& child : parent.children) {
      total_ += weight(child);
      unlisted -= child.prior;
    }
    total_ += std::max(unlisted, 0.0) * untried_;
    total_ = std::max(total_, std::numeric_limits<double>::min());
  }

  [[nodiscard]] double probability(const ChildStats& child) const { return weight(child) / total_; }

 private:
  [[nodiscard]] float factor(double q) const {
    return std::exp(std::min(static_cast<float>(sigma(q)), 0.0f));
  }
  [[nodiscard]] double weight(const ChildStats& child) const {
    return prior_of(child) * (child.visits > 0 ? factor(child.utility) : untried_);
  }

  double untried_;
  double total_ = 0;
};

}  // namespace detail

/// The selection rule of Gumbel search below the root, which can also be a search's own rule.
struct ImprovedPolicy {
  float c_visit = 50;
  float c_scale = 0.1f;
  bool has_illegal_moves = true;  ///< As in `Gumbel`.

  /// A playout takes the move whose share of the visits most trails the policy.
  [[nodiscard]] auto scorer(const ParentStats& parent) const {
    const detail::CompletedPolicy completed(c_visit, c_scale, has_illegal_moves, parent);
    const double total = completed.visits() + std::max<std::uint32_t>(parent.in_flight, 1);
    return [completed, total](const ChildStats& child) {
      const double started = static_cast<double>(child.visits) + child.in_flight;
      return static_cast<float>(completed.probability(child) - started / total);
    };
  }

  [[nodiscard]] auto policy(const ParentStats& root) const {
    return [completed = detail::CompletedPolicy(c_visit, c_scale, has_illegal_moves, root)](
               const ChildStats& child) { return completed.probability(child); };
  }
};

}  // namespace hornbeam
