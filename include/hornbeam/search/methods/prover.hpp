#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "hornbeam/core/game.hpp"
#include "hornbeam/core/leaf_notes.hpp"
#include "hornbeam/search/methods/bounds.hpp"
#include "hornbeam/search/tree/children.hpp"

namespace hornbeam::detail {

/// The link of a finished game in which `player` would be to move.
template <class Outcome>
Index result_of(const Outcome& outcome, int player) {
  constexpr std::array links{link_state::lost, link_state::drawn, link_state::won,
                             link_state::finished};
  return links[static_cast<int>(verdict_of(outcome, player))];
}

/// Works out a position's bounds from those of its moves. Bounds only ever narrow, so threads may
/// do so in any order, and whatever one of them misses is found at the next visit.
template <class S>
class Prover {
 public:
  using Edge = typename S::Edge;
  using Value = typename S::Value;

  struct Verdict {
    Bounds bounds = Bounds::exactly(-Bounds::won);
    Edge* best = nullptr;  ///< If the bounds prove a result, the move that shows it.
  };

  explicit Prover(const S& search) : search_(search) {}

  static Bounds tightened(Bounds bounds) {
    return OptsInToMoverWins<typename S::Game> ? bounds.with_parity() : bounds;
  }

  /// For the player who chooses the move.
  [[nodiscard]] Bounds of_move(const Edge& edge, int player) const {
    const Index link = edge.link.load(acquire);
    const bool same_player = edge.counts().player() == player;
    if (is_node(link)) return Bounds::of(search_.tree.node(link)).above(same_player);
    if (link == link_state::won) return Bounds::exactly(Bounds::won).above(same_player);
    if (link == link_state::lost) return Bounds::exactly(-Bounds::won).above(same_player);
    return link == link_state::drawn ? Bounds::exactly(0) : Bounds::unfinished();
  }

  /// Only the allowed moves count. That can change, so the root's bounds are not stored.
  [[nodiscard]] Bounds of_root(const Node& root) const {
    return judge(search_.tree.root().counts().player(), root, true).bounds;
  }

  [[nodiscard]] Verdict judge(int player, const Node& node, bool is_root = false) const {
    const Frontier frontier = node.frontier();
    Verdict verdict;
    Edge* slowest = nullptr;
    std::uint32_t seen = 0;
    search_.tree.for_each_child(node, frontier, [&](Edge& child, Index, std::uint32_t rank) {
      ++seen;
      if (is_root && search_.root_moves.excludes(rank)) return;
      const Bounds move = of_move(child, player);
      if (move.low > verdict.bounds.low) verdict.best = &child;
      if (move.high > verdict.bounds.high) slowest = &child;
      verdict.bounds = {std::max(verdict.bounds.low, move.low),
                        std::max(verdict.bounds.high, move.high)};
    });
    if (seen < frontier.moves) verdict.bounds.high = Bounds::unfinished().high;
    verdict.bounds = tightened(verdict.bounds.within(Bounds::unfinished()));
    if (verdict.bounds.loses()) verdict.best = slowest;
    if (!verdict.bounds.proven()) verdict.best = nullptr;
    return verdict;
  }

  enum class News { none, narrowed, proven };

  /// Narrows the bounds of a node below the root. If they prove its result, its edge gets the exact
  /// value, and just one thread is told so.
  News update(Edge& edge, Node& node) const {
    const Verdict verdict = judge(edge.counts().player(), node);
    const bool narrowed = verdict.bounds.impose_on(node);
    if (verdict.best != nullptr) {
      // In a graph, the move's position may have been proven along another path.
      const Index link = verdict.best->link.load(acquire);
      if (search_.is_graph() && is_node(link) && !verdict.best->counts().proven()) {
        update(*verdict.best, search_.tree.node(link));
      }
      const Value value = search_.value_for(edge.counts().player(), *verdict.best);
      edge.set_value(value);
      if (edge.mark_proven()) {
        edge.set_value(value);  // A back-up may have come between the two.
        return News::proven;
      }
    }
    return narrowed ? News::narrowed : News::none;
  }

  /// Of a proven edge, from the end of its proof. Its own value can lag: in a graph the proof may
  /// have come along another path.
  [[nodiscard]] Value exact_value(const Edge& edge) const {
    const Index link = edge.link.load(acquire);
    const int player = edge.counts().player();
    const Edge* best = is_node(link) ? judge(player, search_.tree.node(link)).best : nullptr;
    if (best == nullptr) return edge.value();
    return search_.values.cross(exact_value(*best), best->counts().player(), player);
  }

  /// Leaves the children as they are if all lose. Returns whether any does.
  bool remove_losses(Children<S>& children) const {
    if (!children.any_proven()) return false;
    return children.remove_unless_all([&](const ChildStats& child) {
      const Edge* edge = children.edge(child);
      return edge && edge->counts().proven() && of_move(*edge, children.parent.to_move()).loses();
    });
  }

 private:
  const S& search_;
};

/// What the methods that prove results note on each step of a playout.
struct ProofNotes {
  Bounds window{};            ///< While `shortening`: the results that would be news.
  bool shortening = false;    ///< The root is proven, and these playouts seek a quicker end.
  bool looks_lost = false;    ///< The moves from here may well lose at once.
  bool recheck = false;       ///< The node's bounds may have changed.
  bool was_unproven = false;  ///< When the back-up came to the edge.
};

}  // namespace hornbeam::detail
