#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <optional>
#include <vector>

#include "hornbeam/core/chance.hpp"
#include "hornbeam/core/random.hpp"
#include "hornbeam/search/methods/hooks.hpp"
#include "hornbeam/search/options.hpp"

namespace hornbeam::detail {

/// Makes the visits follow the probabilities more closely than samples would, so that the node's
/// mean becomes the expectation. As a `picker` it makes no detours, which would upset that.
struct ByProbability {
  OutcomeOrder order;
  bool more_may_join;

  [[nodiscard]] auto picker(const ParentStats& node) const {
    double started = 0;
    for (const ChildStats& outcome : node.children) started += outcome.visits + outcome.in_flight;
    return [this, &node, started, scale = 1 / mass(node)]() mutable -> std::optional<std::size_t> {
      const double due = ++started * scale;
      if (order == OutcomeOrder::deficit)
        return greatest(node, [due](double p, double n) { return p * due - n; });
      return greatest(node, [](double p, double n) { return p / (n + 1); });
    };
  }

  /// The probability of all outcomes that may be taken. It is not 1 where some are left out, and
  /// even its rounding would count after many visits.
  [[nodiscard]] double mass(const ParentStats& node) const {
    double listed = 1e-30;
    for (const ChildStats& outcome : node.children) listed += outcome.prior;
    if (!more_may_join || node.unopened <= 1) return listed;
    return listed +
           std::clamp<double>(1 - listed, 0, node.children.back().prior * (node.unopened - 1.0));
  }

  template <class Score>
  static std::size_t greatest(const ParentStats& node, Score score) {
    std::size_t best = 0;
    double top = std::numeric_limits<double>::lowest();
    for (std::size_t i = 0; i < node.children.size(); ++i) {
      const ChildStats& outcome = node.children[i];
      const double its = score(outcome.prior, outcome.visits + outcome.in_flight);
      best = its > top ? i : best;
      top = std::max(top, its);
    }
    return best;
  }
};

/// A chance event is a node whose moves are its outcomes, and whose priors their probabilities.
template <class S>
class ChanceNodes {
 public:
  using G = typename S::Game;

  explicit ChanceNodes(Paths<S>& paths) : search_(paths.search) {}
  static bool is_on(const S& /*search*/) { return HasChance<G>; }

  bool on(const hook::Choose<S>& at)
    requires HasChance<G>
  {
    if (!at.children.is_chance()) return false;
    at.selector.select_by(ByProbability{search_.options.outcomes, at.children.has_room()});
    return true;
  }

  /// Now, because the position is gone by the time that a network has answered.
  void on(const hook::NodeMade<S>& at)
    requires OptsInToChance<G>
  {
    const G& position = at.expander.positions.at(at.expander.mark);
    if (!position.is_chance()) return;
    probabilities_.resize(at.expander.moves.size());
    const float sum = write_probabilities<G>(position, at.expander.moves, probabilities_);
    search_.tree.set_priors(at.node, probabilities_, sum);
    mark(at.step, at.node);
  }

  void on(const hook::Evaluated<S>& at)
    requires OptsInToLearnedChance<G>
  {
    if (at.result.notes().chance) mark(at.step, at.node);
  }

 private:
  /// Most nodes get fewer visits than they have outcomes. If equally probable ones were tried in
  /// the game's order, a die would nearly always show its first faces.
  void mark(const Step<S>& step, Node& node) {
    Random random(combined_hash(search_.seed(), node.birth, step.depth, step.rank));
    const auto priors = search_.tree.priors(node, node.frontier().moves);
    search_.tree.mark_chance(node, draw_most_probable<typename S::Tree::Bits>(priors, random));
  }

  S& search_;
  std::vector<float> probabilities_;
};

}  // namespace hornbeam::detail
