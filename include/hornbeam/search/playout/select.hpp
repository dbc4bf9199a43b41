#pragma once

#include <cstddef>
#include <cstdint>

#include "hornbeam/search/methods/hooks.hpp"
#include "hornbeam/search/playout/distribute.hpp"
#include "hornbeam/search/rule.hpp"
#include "hornbeam/search/tree/child_prefetcher.hpp"

namespace hornbeam::detail {

/// A detour is one playout along moves that no other is in. It is for when all the best leaves are
/// claimed, so that a search goes on however long another thread takes over them.
enum class Route { best, detour };

/// Selection: sends a wave of playouts from the root down to leaves, by the statistics alone. It
/// needs no position, so it goes breadth first, and the cache misses of many playouts overlap.
template <class S>
class Selector {
 public:
  Selector(Paths<S>& paths, typename S::Methods& methods) : paths_(paths), methods_(methods) {}

  /// Appends the wave's steps to the paths.
  void select(std::uint32_t playouts, Route route) {
    auto& tree = paths_.search.tree;
    detour_ = route == Route::detour;
    seed_ = paths_.search.seed() ^ tree.root().counts().word * 0x9E3779B97F4A7C15;
    if (detour_) seed_ = combine(seed_, ++detours_);  // Or a sampling rule would go the same way.
    index_ = paths_.size();
    paths_.push(&tree.root(), playouts);
    // The steps are also the queue: each one that is at a node appends those of its children.
    for (ChildPrefetcher prefetcher(tree, paths_); index_ < paths_.size(); ++index_) {
      prefetcher.look_beyond(index_);
      select_children();
    }
  }

  /// Shares out the present step's playouts among its children, and appends a step for each child
  /// that got any. A rule gives every child a score, such as PUCT's, or else picks them itself.
  template <class Rule>
  void select_by(const Rule& rule) {
    const std::uint32_t playouts = paths_[index_].in_flight;
    const auto take = [this](const ChildStats& child, std::uint32_t count) { push(child, count); };
    if constexpr (HasPicker<Rule, NodeStats<S>>) {
      distributor_.by_picks(playouts, rule.picker(children_.parent), take);
    } else if (playouts == 1 && children_.size() == 1 && !detour_) {
      take(children_[0], 1);  // As at every new node: there is nothing to compare.
    } else if (detour_) {
      take(distributor_.detour(rule.scorer(children_.parent)), 1);
    } else {
      distributor_.by_scores(playouts, rule.scorer(children_.parent), take);
    }
  }

 private:
  /// Flattened, because compilers stop inlining in a large program, and this is the hot loop.
  [[gnu::flatten, gnu::noinline]] void select_children() {
    Step<S>& step = paths_[index_];
    const Index link = step.link();
    if (!is_node(link)) return;  // A leaf, which is left to expansion.
    Node& node = paths_.search.tree.node(link);
    step.player = static_cast<std::uint8_t>(step.edge->counts().player());
    methods_.call(hook::Enter<S>{step, node});
    if (step.stopped > 0) return;
    // A snapshot of each child's prior, visits, playouts in flight, and utility for this player.
    children_.read(*step.edge, node, step.depth);
    children_.parent.seed = seed_ + index_;
    // A method may correct the snapshot, leave out children, or choose by another rule.
    methods_.call(hook::Describe<S>{children_});
    methods_.call(hook::Filter<S>{step, children_});
    if (children_.size() == 0) return;
    step.first_child = paths_.size();
    if (methods_.call(hook::Choose<S>{step.depth, step.notes, children_, *this})) return;
    select_by(paths_.search.rule);
  }

  void push(const ChildStats& child, std::uint32_t playouts) {
    Step<S>& step = paths_.push(children_.edge(child), playouts);
    step.parent = index_;
    step.rank = child.rank;
    step.depth = children_.parent.depth + 1;
    ++paths_[index_].children;
  }

  Paths<S>& paths_;
  typename S::Methods& methods_;
  Children<S> children_{paths_.search};
  Distributor<S> distributor_{children_};
  std::uint32_t index_ = 0;  ///< Of the present step.
  std::uint64_t seed_ = 0;   ///< For a rule that samples its moves.
  std::uint64_t detours_ = 0;
  bool detour_ = false;
};

}  // namespace hornbeam::detail
