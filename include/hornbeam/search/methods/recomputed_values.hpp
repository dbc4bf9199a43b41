#pragma once

#include <cstdint>
#include <unordered_set>
#include <vector>

#include "hornbeam/search/methods/hooks.hpp"
#include "hornbeam/search/methods/recomputer.hpp"
#include "hornbeam/search/tree/prefetch.hpp"

namespace hornbeam::detail {

/// The other back-up, as in KataGo: each node's value is computed again from its children, in place
/// of the running mean. Transpositions need it, as do weights and a rule's own back-up.
template <class S>
class RecomputedValues {
 public:
  using Value = typename S::Value;

  explicit RecomputedValues(Paths<S>& paths) : paths_(paths) {}
  static bool is_on(const S& search) { return search.options.recompute.has_value(); }

  void on(const hook::TreeCleared<S>& /*event*/) {
    search_.estimates = {search_.tree.template attach<NodeEstimate<Value>>(),
                         search_.options.recompute->max_weight};
  }

  [[gnu::flatten, gnu::noinline]] void on(const hook::Describe<S>& at) {
    const NodeEstimate<Value>& estimate = search_.estimates.of(at.children.node());
    ParentStats& parent = at.children.parent;
    parent.weight = parent.own_weight = estimate.own_weight;
    if constexpr (is_zero_sum<typename S::Values>)
      parent.utility_sq = estimate.utility_sq.load(relaxed);
    for (ChildStats& child : at.children.all()) {
      if (child.visits == 0) continue;
      const Index link = at.children.edge(child)->link.load(acquire);
      child.weight = search_.estimates.weight(search_.tree, child.visits, link, estimate);
      parent.weight += child.weight;
    }
  }

  [[gnu::noinline]] void on(const hook::Evaluated<S>& at) {
    at.value = recomputer_.start(at.node, at.value, at.step.player);
  }

  /// Each stage follows a link that the stage before it has fetched.
  void on(const hook::WillBackUp<S>& at) {
    const bool biased = SubtreeBias<S>::is_on(search_);
    if (Node* node = node_of(at.index - 6)) prefetch(node, search_.tree.header_bytes());
    if (Node* node = node_of(at.index - 4)) {
      if (biased) search_.biases.prefetch_slot(*node);
      prefetch_segment(*node, 0);
    }
    if (Node* node = node_of(at.index - 2)) {
      if (biased) search_.biases.prefetch_sums(*node);
      prefetch_segment(*node, 1);
    }
  }

  [[gnu::flatten, gnu::noinline]] bool on(const hook::Record<S>& at) {
    const Step<S>& step = at.step;
    const Index link = step.link();
    if (!is_node(link)) return false;
    Node& node = search_.tree.node(link);
    const std::uint64_t visits = step.edge->counts().visits();
    if (is_due(node, visits + step.answered) && recomputer_.knows_enough(node, visits)) {
      // The running mean is not needed, and would take a compare-and-swap for each field.
      step.edge->count_visits(step.answered, at.leaving);
      step.edge->set_value(recomputer_.recompute(node, step.player, step.depth));
    } else {
      step.edge->add_visits(at.value, step.answered, at.leaving);
      catch_up(node, step);
    }
    return true;
  }

  /// The search has corrected the root's running mean, which says nothing of a rule's own value.
  void on(const hook::TakenBack<S>& /*event*/) {
    if (!S::rule_shapes_values()) return;
    auto& root = search_.tree.root();
    recomputer_.refresh(root, search_.tree.node(root.link.load(relaxed)), 0);
  }

  void on(const hook::RuleChanged<S>& /*event*/) {
    if (S::rule_shapes_values()) refresh_tree();
  }

 private:
  static constexpr std::uint64_t moves_per_visit = 16;

  /// A weighted mean of hundreds of moves hardly changes in a few visits, for which the running
  /// mean will do. A rule's own back-up may be nothing like a mean.
  [[nodiscard]] bool is_due(Node& node, std::uint64_t visits) const {
    if (S::rule_shapes_values()) return true;
    const std::uint64_t counted = search_.estimates.of(node).visits.load(relaxed);
    return visits <= counted || (visits - counted) * moves_per_visit >= node.frontier().opened;
  }

  [[gnu::noinline]] void catch_up(Node& node, const Step<S>& step) {
    const Counts counts = step.edge->counts();
    if (counts.proven() || !is_due(node, counts.visits())) return;
    recomputer_.refresh(*step.edge, node, step.depth);
  }

  /// Children before their parents, and in a graph each node's subtree once.
  void refresh_tree() {
    struct Pending {
      typename S::Edge* edge;
      std::uint32_t depth;
      bool descended = false;
    };
    std::unordered_set<Index> seen;
    for (std::vector<Pending> stack{{&search_.tree.root(), 0}}; !stack.empty();) {
      const Pending top = stack.back();
      const Index link = top.edge->link.load(relaxed);
      const bool varies = is_node(link) && !top.edge->counts().proven();
      if (varies && !top.descended && (!search_.is_graph() || seen.insert(link).second)) {
        stack.back().descended = true;
        search_.tree.for_each_child(search_.tree.node(link), [&](auto& child, auto, auto) {
          stack.push_back({&child, top.depth + 1});
        });
        continue;
      }
      if (varies) recomputer_.refresh(*top.edge, search_.tree.node(link), top.depth);
      stack.pop_back();
    }
  }

  Node* node_of(std::uint32_t step) {
    const Index link = paths_[step].link();
    return is_node(link) ? &search_.tree.node(link) : nullptr;
  }

  /// The first or the second, which are all that most nodes have.
  void prefetch_segment(const Node& node, int number) const {
    const Arena& arena = search_.tree.arena();
    // Acquire, paired with the release in `Tree::append_segment`.
    Index index = node.first_segment.load(acquire);
    if (number == 1 && index != 0) index = arena.at<Segment>(index)->next.load(acquire);
    if (index == 0) return;
    prefetch(arena.at<Segment>(index), sizeof(Segment) + (number + 1) * sizeof(typename S::Edge));
  }

  Paths<S>& paths_;
  S& search_ = paths_.search;
  Recomputer<S> recomputer_{paths_};
};

}  // namespace hornbeam::detail
