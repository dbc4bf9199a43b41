#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "hornbeam/search/tree/coalescer.hpp"
#include "hornbeam/search/tree/node.hpp"

namespace hornbeam::detail {

/// Makes room in a full tree while no batch is out. It goes round the tree like a clock's hand, and
/// cuts the subtrees that playouts have come to least often since they began. The moves that led to
/// them keep their visits and values.
template <class Tree>
class Recycler {
 public:
  enum class Progress { working, done, nothing_left };

  /// A millisecond or so of work. Unless it is `thorough`, it leaves to later playouts what it does
  /// not need of the trees of earlier roots, which may be most of the budget.
  Progress step(Tree& tree, std::size_t budget_bytes, bool thorough) {
    if (coalescing_) {
      coalescing_ = !coalescer_.step(tree.arena());
      return coalescing_ ? Progress::working : Progress::done;
    }
    const std::size_t budget = budget_bytes / Arena::unit_bytes;
    for (int i = 0; i < 1024 && !coalescing_; ++i) {
      const bool may_leave_the_rest = freed_ > budget / 8 && !has_cut_ && !thorough;
      if (const std::size_t units = may_leave_the_rest ? 0 : tree.recycle_one()) {
        freed_ += units;
        freed_in_lap_ += units;
      } else if (freed_ <= budget / 8 && !pending_.empty()) {
        cut_below(tree);
      } else if (freed_ > budget / 8 || !start_lap(tree, budget)) {
        if (freed_ == 0) return Progress::nothing_left;
        coalescing_ = true;
        freed_ = 0;
        has_cut_ = false;
      }
    }
    return Progress::working;
  }

  /// The nodes that it meant to visit may be gone.
  void root_changed() {
    pending_.clear();
    patience_ = unset;
  }

 private:
  static constexpr double unset = -1;

  /// Aims at freeing about a third in each lap. Returns false if no lap could free any more.
  bool start_lap(const Tree& tree, std::size_t budget) {
    if (patience_ == unset) {
      patience_ = tree.root().counts().visits() / 2.0;
    } else if (patience_ < 1 && freed_in_lap_ == 0) {
      patience_ = unset;
      return false;
    } else if (freed_in_lap_ <= budget / 4) {
      patience_ = patience_ < 2 ? 0 : patience_ / 1.5;
    } else if (freed_in_lap_ > budget / 2) {
      patience_ = 1.5 * patience_ + 1;
    }
    freed_in_lap_ = 0;
    ++lap_;
    const Index root = tree.root().link.load(relaxed);
    if (is_node(root)) pending_.push_back(root);
    return true;
  }

  void cut_below(Tree& tree) {
    const Index index = pending_.back();
    pending_.pop_back();
    const Node& node = tree.node(index);
    const bool is_root = index == tree.root().link.load(relaxed);
    tree.for_each_child(node, [&](auto& child, Index link, auto) {
      if (!is_node(link)) return;
      const std::uint32_t age = tree.clock() - tree.node(link).birth;
      if (!is_root && age >= patience_ * child.counts().visits()) {
        child.link.store(link_state::open, relaxed);
        child.unmark_proven();
        tree.retire(link);
        has_cut_ = true;
      } else if (tree.is_first_visit(link, lap_)) {
        pending_.push_back(link);
      }
    });
  }

  std::vector<Index> pending_;  ///< Nodes whose moves this lap has yet to look at.
  double patience_ = unset;  ///< A subtree must have had a visit in so many playouts, on average.
  std::size_t freed_ = 0;
  std::size_t freed_in_lap_ = 0;
  bool has_cut_ = false;  ///< In this pause. A cut is freed whole, since it counts for its lap.
  std::uint16_t lap_ = 0;
  Coalescer coalescer_;
  bool coalescing_ = false;
};

}  // namespace hornbeam::detail
