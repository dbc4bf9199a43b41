#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "hornbeam/core/chance.hpp"
#include "hornbeam/core/random.hpp"
#include "hornbeam/search/methods/hooks.hpp"

namespace hornbeam::detail {

/// Takes the outcome with the greatest p / (n + 1), as Stochastic MuZero does (Antonoglou et al.,
/// 2022). The visits then follow the probabilities more closely than samples would, and the node's
/// mean becomes the expectation. As a `picker` it makes no detours, which would upset that.
struct ByProbability {
  static auto picker(const ParentStats& node) {
    return [&node]() -> std::optional<std::size_t> {
      std::size_t best = 0;
      float top = -1;
      for (std::size_t i = 0; i < node.children.size(); ++i) {
        const ChildStats& outcome = node.children[i];
        const float due =
            outcome.prior / static_cast<float>(outcome.visits + outcome.in_flight + 1);
        best = due > top ? i : best;
        top = due > top ? due : top;
      }
      return best;
    };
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
    if (at.children.is_chance()) at.selector.select_by(ByProbability{});
    return at.children.is_chance();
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
