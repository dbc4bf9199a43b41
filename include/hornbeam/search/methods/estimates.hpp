#pragma once

#include <cstdint>

#include "hornbeam/search/tree/node.hpp"

namespace hornbeam::detail {

/// What a node needs when its value is recomputed from its children. The value itself stays in the
/// edges that lead to it, where selection reads it.
template <class Value>
struct NodeEstimate {
  // Relaxed, and each by itself: when two threads recompute at once, either result will do.
  Atomic<float> weight;
  Atomic<float> utility_sq;
  Atomic<std::uint32_t> visits;  ///< One more than its moves had when it was last recomputed.

  // Written before the node is published.
  float own_weight;
  Value own;  ///< Its evaluation. Last, so that what selection reads is in one cache line.
};

template <class Value>
struct Estimates : Attachment<NodeEstimate<Value>> {
  float max_weight = 1;  ///< That of a finished game.

  /// What an edge's visits are worth. Visits belong to the edge and weight to its node, which other
  /// edges may have visited too.
  template <class Tree>
  [[nodiscard]] float weight(const Tree& tree, std::uint32_t visits, Index link,
                             const NodeEstimate<Value>& parent) const {
    const auto count = static_cast<float>(visits);
    const bool weighted = parent.own_weight != 1;
    if (visits == 0 || (!weighted && (visits == 1 || !is_node(link)))) return count;
    if (is_terminal(link)) return count * max_weight;
    if (!is_node(link)) return count * parent.own_weight;  // Its subtree was recycled.
    const NodeEstimate<Value>& below = this->of(tree.node(link));
    return count * below.weight.load(relaxed) / static_cast<float>(below.visits.load(relaxed));
  }

  /// Of the utilities that were found below an edge, whose mean is `utility`.
  template <class Tree>
  [[nodiscard]] float mean_square(const Tree& tree, Counts counts, Index link,
                                  float utility) const {
    const bool varies = counts.visits() > 1 && is_node(link) && !counts.proven();
    return varies ? this->of(tree.node(link)).utility_sq.load(relaxed) : utility * utility;
  }
};

}  // namespace hornbeam::detail
