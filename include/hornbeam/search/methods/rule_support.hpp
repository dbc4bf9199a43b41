#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <span>
#include <type_traits>
#include <vector>

#include "hornbeam/search/methods/hooks.hpp"
#include "hornbeam/search/rule.hpp"

namespace hornbeam::detail {

/// Gives a rule what it asks for in the tree: its `NodeData`, an edge for every move, and the calls
/// of its `update`.
template <class S>
class RuleSupport {
 public:
  using Playout = typename NodeStats<S>::Playout;

  explicit RuleSupport(Paths<S>& paths) : paths_(paths) {}
  static bool is_on(const S& /*search*/) {
    return has_node_data || S::needs().all_moves || HasUpdate<typename S::Rule, NodeStats<S>>;
  }

  void on(const hook::TreeCleared<S>& /*event*/) {
    if constexpr (has_node_data) search_.rule_data = search_.tree.template attach<NodeData>();
  }

  void on([[maybe_unused]] const hook::NodeMade<S>& at) {
    if constexpr (has_node_data) new (&search_.rule_data.of(at.node)) NodeData{};
  }

  void on([[maybe_unused]] const hook::Evaluated<S>& at) {
    if constexpr (S::needs().all_moves) {
      if (!at.result.notes().chance)
        search_.tree.open_all(at.node, at.result.moves(), paths_.allocator);
    }
  }

  void on([[maybe_unused]] const hook::BackedUp<S>& at) {
    if constexpr (HasUpdate<typename S::Rule, NodeStats<S>>) {
      if (at.step.children == 0 || at.step.stopped > 0) update_path(at.step);
    }
  }

 private:
  using NodeData = typename S::NodeData;

  static constexpr bool has_node_data = !std::is_empty_v<NodeData>;

  /// From the leaf's parent up to the root, once for each playout that ended at the leaf.
  void update_path(const Step<S>& leaf) {
    const Index link = leaf.link();
    Playout playout{{}, leaf.mean(), 0, {}};
    if (is_node(link)) playout.payload = search_.tree.payload(search_.tree.node(link));
    turns_.resize(leaf.depth);
    for (const Step<S>* step = &leaf; step->depth > 0; step = &paths_[step->parent]) {
      const Step<S>& parent = paths_[step->parent];
      children_.read(*parent.edge, search_.tree.node(parent.link()), parent.depth);
      turns_[parent.depth] = {step->edge->move, children_.is_chance() ? -1 : parent.player};
      playout.moves = std::span(turns_).subspan(parent.depth);
      playout.value =
          step->edge->carry_up(search_.values, playout.value, step->player, parent.player);
      playout.utility = search_.values.utility(playout.value, parent.player);
      if (children_.is_chance()) continue;
      for (int i = 0; i < leaf.answered; ++i) search_.rule.update(children_.parent, playout);
    }
  }

  Paths<S>& paths_;
  S& search_ = paths_.search;
  Children<S> children_{search_};
  std::vector<typename Playout::Turn> turns_;
};

}  // namespace hornbeam::detail
