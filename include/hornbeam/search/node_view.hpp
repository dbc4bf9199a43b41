#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "hornbeam/core/game.hpp"
#include "hornbeam/search/storage.hpp"
#include "hornbeam/search/tree/tree.hpp"

namespace hornbeam {

/// Reads a node of the tree, also while threads search it. It is valid until the search's root or
/// options change, it recycles memory, or it runs with another evaluator.
template <class G, class Storage = CompactPriors, class EdgeData = detail::NoData>
class NodeView {
  using Tree =
      detail::Tree<typename G::Move, ValueOf<G>, Storage, EdgeData, detail::TransitionOf<G>>;

 public:
  NodeView(const Tree& tree, const typename Tree::Edge& edge) : tree_(&tree), edge_(&edge) {}

  /// The move that leads here, and its prior before any noise. They mean nothing at the root.
  [[nodiscard]] typename G::Move move() const { return edge_->move; }
  [[nodiscard]] float prior() const { return Storage::unpack(edge_->prior); }

  [[nodiscard]] std::uint64_t visits() const { return edge_->counts().visits(); }
  [[nodiscard]] std::uint64_t in_flight() const { return edge_->counts().in_flight(); }

  /// The player to move here, and the mean value for that player. Both need a visit.
  [[nodiscard]] int to_move() const { return edge_->counts().player(); }
  [[nodiscard]] ValueOf<G> value() const { return edge_->value(); }
  /// Below the root only; for the root, ask its position.
  [[nodiscard]] bool game_over() const { return detail::is_game_over(link()); }

  /// Whether chance moves here. False if the position has no node, as after recycling.
  [[nodiscard]] bool is_chance() const {
    const detail::Index index = link();
    return detail::is_node(index) && tree_->node(index).frontier().chance;
  }

  /// Where values are returns: of the move that leads here, for the player who made it. They need a
  /// visit, and mean nothing at the root.
  [[nodiscard]] ValueOf<G> reward() const
    requires detail::HasReturns<ValuesOf<G>>
  {
    return edge_->transition().reward;
  }
  [[nodiscard]] float discount() const
    requires detail::HasReturns<ValuesOf<G>>
  {
    return edge_->transition().discount;
  }

  /// The value of the move that leads here, with its reward, for `mover`, who made it.
  [[nodiscard]] ValueOf<G> move_value(const ValuesOf<G>& values, int mover) const {
    return edge_->carry_up(values, value(), to_move(), mover);
  }

  /// The rule's own data on the move that leads here.
  [[nodiscard]] const EdgeData& data() const { return edge_->data; }

  /// What the evaluator stored here; empty if the position was not evaluated.
  [[nodiscard]] std::span<const std::byte> payload() const {
    const detail::Index index = link();
    return detail::is_node(index) ? tree_->payload(tree_->node(index)) : std::span<std::byte>();
  }

  /// The children with a visit, most probable first.
  [[nodiscard]] std::vector<NodeView> children() const {
    std::vector<NodeView> visited;
    if (const detail::Index index = link(); detail::is_node(index)) {
      tree_->for_each_child(tree_->node(index), [&](const auto& child, auto, auto) {
        if (child.counts().visits() > 0) visited.emplace_back(*tree_, child);
      });
    }
    return visited;
  }

 private:
  [[nodiscard]] detail::Index link() const { return edge_->link.load(detail::acquire); }

  const Tree* tree_;
  const typename Tree::Edge* edge_;
};

}  // namespace hornbeam
