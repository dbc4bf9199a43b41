#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "hornbeam/search/node.hpp"
#include "hornbeam/search/prefetch.hpp"

namespace hornbeam::detail {

/// Prefetches the children of the steps that a descent comes to next. They lie in chains of
/// segments, so each call follows one link of each chain, and the memory arrives while the descent
/// works on a step.
template <class Tree, class Trail>
class Scout {
 public:
  Scout(const Tree& tree, Trail& trail) : tree_(tree), trail_(trail) {}

  [[gnu::flatten]] void look_beyond(std::uint32_t step) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < count_; ++i) {
      if (chains_[i].step >= step && follow(chains_[i])) chains_[kept++] = chains_[i];
    }
    const std::uint32_t end = std::min(trail_.size(), step + lead);
    for (next_ = std::max(next_, step + 1); next_ < end; ++next_) {
      prefetch_node(next_ + lead / 2);
      if (const Index link = trail_[next_].link(); is_body(link)) {
        const Body& body = tree_.body(link);
        prefetch(&body, 64);
        chains_[kept++] = {&body, &body.first_segment, 0, next_};
      }
    }
    count_ = kept;
  }

 private:
  static constexpr std::uint32_t lead = 8;  // Their children fit in the first-level cache.

  /// A place in one step's chain.
  struct Chain {
    const Body* body;
    const Atomic<Index>* link;
    std::uint32_t first;
    std::uint32_t step;
  };

  /// A large wave has pushed its own nodes out of the cache.
  void prefetch_node(std::uint32_t step) const {
    if (step >= trail_.size()) return;
    if (const auto* node = trail_[step].node) prefetch(node, sizeof *node);
  }

  /// Returns whether the chain goes on.
  bool follow(Chain& chain) const {
    const Frontier frontier = chain.body->frontier();
    const Index index = chain.link->load(acquire);
    if (index == 0 || chain.first >= frontier.opened) return false;
    const auto* segment = tree_.arena().template at<Segment>(index);
    const std::uint32_t capacity = Segment::capacity(chain.first, frontier.moves);
    const std::size_t nodes = std::min(capacity, frontier.opened - chain.first);
    prefetch(segment, sizeof(Segment) + nodes * sizeof(typename Tree::Node));
    chain.link = &segment->next;
    chain.first += capacity;
    return chain.first < frontier.opened;
  }

  const Tree& tree_;
  Trail& trail_;
  std::array<Chain, lead> chains_{};
  std::size_t count_ = 0;
  std::uint32_t next_ = 0;  ///< The first step that has no chain yet.
};

}  // namespace hornbeam::detail
