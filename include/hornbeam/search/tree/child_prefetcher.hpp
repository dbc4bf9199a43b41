#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "hornbeam/search/tree/node.hpp"
#include "hornbeam/search/tree/prefetch.hpp"

namespace hornbeam::detail {

/// Prefetches the children of the steps that selection comes to next. They lie in chains of
/// segments, so each call follows one link of each chain, and the memory arrives while selection
/// works on a step.
template <class Tree, class Paths>
class ChildPrefetcher {
 public:
  ChildPrefetcher(const Tree& tree, Paths& paths) : tree_(tree), paths_(paths) {}

  [[gnu::flatten]] void look_beyond(std::uint32_t step) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < count_; ++i) {
      if (chains_[i].step >= step && follow(chains_[i], chains_[kept])) ++kept;
    }
    const std::uint32_t end = std::min(paths_.size(), step + lead);
    for (next_ = std::max(next_, step + 1); next_ < end; ++next_) {
      prefetch_edge(next_ + lead / 2);
      if (const Index link = paths_[next_].link(); is_node(link)) {
        const Node& node = tree_.node(link);
        prefetch(&node, 64);
        chains_[kept++] = {&node, &node.first_segment, 0, next_};
      }
    }
    count_ = kept;
  }

 private:
  static constexpr std::uint32_t lead = 8;  // Their children fit in the first-level cache.

  /// A place in one step's chain.
  struct Chain {
    const Node* node;
    const Atomic<Index>* link;
    std::uint32_t first;
    std::uint32_t step;
  };

  /// A large wave has pushed its own edges out of the cache.
  void prefetch_edge(std::uint32_t step) const {
    if (step >= paths_.size()) return;
    if (const auto* edge = paths_[step].edge) prefetch(edge, sizeof *edge);
  }

  /// Returns whether the chain goes on, and writes its next place field by field: copying a struct
  /// that was just written stalls.
  bool follow(const Chain& chain, Chain& next) const {
    const Frontier frontier = chain.node->frontier();
    const Index index = chain.link->load(acquire);
    if (index == 0 || chain.first >= frontier.opened) return false;
    const auto* segment = tree_.arena().template at<Segment>(index);
    const std::uint32_t capacity = Segment::capacity(chain.first, frontier.moves);
    const std::size_t edges = std::min(capacity, frontier.opened - chain.first);
    prefetch(segment, sizeof(Segment) + edges * sizeof(typename Tree::Edge));
    next.node = chain.node;
    next.link = &segment->next;
    next.step = chain.step;
    next.first = chain.first + capacity;
    return next.first < frontier.opened;
  }

  const Tree& tree_;
  Paths& paths_;
  std::array<Chain, lead>
      chains_;  ///< The first `count_`. Zeroing the rest would show in a small wave.
  std::size_t count_ = 0;
  std::uint32_t next_ = 0;  ///< The first step that has no chain yet.
};

}  // namespace hornbeam::detail
