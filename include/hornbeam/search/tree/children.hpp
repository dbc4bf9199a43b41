#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "hornbeam/core/game.hpp"
#include "hornbeam/search/node_stats.hpp"
#include "hornbeam/search/tree/node.hpp"

namespace hornbeam::detail {

/// A snapshot of one node and its children, for a rule to look at while other threads change the
/// tree. It lists the moves that have an edge, and the most probable one that has none.
template <class S>
class Children {
 public:
  using Edge = typename S::Edge;
  using Value = typename S::Value;

  explicit Children(const S& search) { parent.search_ = &search; }
  Children(const Children&) = delete;
  Children& operator=(const Children&) = delete;

  NodeStats<S> parent;

  /// Reads the node that `edge` leads to, as selection sees it.
  void read(const Edge& edge, Node& node, std::uint32_t depth) {
    const Counts counts = edge.counts();
    const Value value = edge.value();
    parent.edge_ = &edge;
    parent.value_ = nullptr;
    read_node(node, counts.player(), value, depth);
    // It may have been searched as a root since, or by another edge.
    parent.visits = std::max(parent.visits, counts.visits());
    parent.weight = static_cast<float>(parent.visits);
    parent.in_flight = counts.in_flight();
    if constexpr (HasPreference<typename S::Values>) {
      if (search().values.has_preference(value)) add_preferences();
    }
  }

  /// Reads a node whose value is taken to be `value`, which must outlast the snapshot.
  void read(Node& node, int player, const Value& value, std::uint32_t depth) {
    parent.value_ = &value;
    read_node(node, player, value, depth);
  }

  [[nodiscard]] Node& node() const { return *parent.node_; }
  [[nodiscard]] std::size_t size() const { return parent.children.size(); }
  [[nodiscard]] std::span<ChildStats> all() { return {stats_.data(), size()}; }
  ChildStats& operator[](std::size_t index) { return stats_[index]; }
  /// Null for a move that has none yet.
  [[nodiscard]] Edge* edge(const ChildStats& child) const { return edges_[child.rank]; }
  [[nodiscard]] bool any_proven() const { return any_proven_; }
  [[nodiscard]] bool is_chance() const { return HasChance<typename S::Game> && frontier_.chance; }

  [[nodiscard]] bool has_room() const { return size() < most_listed_; }

  /// Removes the others, and lets none join beyond that number.
  void keep_first(std::size_t count) {
    most_listed_ = count;
    if (size() <= count) return;
    resize(count);
    recount_visited_prior();
  }

  template <class Unwanted>
  void remove_if(Unwanted unwanted) {
    resize(std::ranges::remove_if(all(), unwanted).begin() - all().begin());
  }

  /// The same, but removes none if all are unwanted. Returns whether any is.
  template <class Unwanted>
  bool remove_unless_all(Unwanted unwanted) {
    const std::size_t before = size();
    remove_if(unwanted);
    const bool any = size() < before;
    if (size() == 0) resize(before);  // None was kept, so none was overwritten.
    return any;
  }

  /// After children were removed or their priors changed.
  void recount_visited_prior() {
    parent.visited_prior = 0;
    for (const ChildStats& child : all())
      parent.visited_prior += child.visits > 0 ? child.prior : 0;
  }

  /// Once the move without an edge has been chosen. Returns whether there is another.
  bool list_next_unopened() {
    if (!has_room()) return false;
    frontier_ = search().tree.advanced(node(), frontier_);
    return list_unopened();
  }

 private:
  [[nodiscard]] const S& search() const { return *parent.search_; }
  void resize(std::size_t size) { parent.children = {stats_.data(), size}; }

  void read_node(Node& node, int player, const Value& value, std::uint32_t depth) {
    frontier_ = node.frontier();
    most_listed_ = frontier_.moves;
    if (stats_.size() < frontier_.moves) reserve(frontier_.moves);
    parent.node_ = &node;
    parent.player_ = player;
    parent.utility = search().values.utility(value, player);
    parent.own_utility = node.utility();
    parent.own_weight = 1;
    parent.utility_sq.reset();
    parent.is_root = depth == 0;
    parent.depth = depth;
    parent.legal_moves = frontier_.moves;
    parent.unopened = frontier_.moves - frontier_.opened;
    read_edges();
    list_unopened();
  }

  void read_edges() {
    // Locals, because the compiler reads members again after every atomic access.
    const auto values = search().values;
    const int player = parent.player_;
    const bool chosen = !is_chance();  // Outcomes are not chosen by their utility.
    ChildStats* stats = stats_.data();
    Edge** const edges = edges_.data();
    float visited_prior = 0;
    Counts all;
    std::uint32_t visits = 1;
    search().tree.for_each_child(node(), frontier_, [&](Edge& child, Index, std::uint32_t rank) {
      const Counts seen = child.counts();
      const float utility =
          chosen
              ? values.utility(child.carry_up(values, child.value(), seen.player(), player), player)
              : 0;
      stats->prior = S::Storage::unpack(child.prior);
      stats->utility = seen.visits() > 0 ? utility : 0;
      stats->visits = seen.visits();
      stats->in_flight = seen.in_flight();
      stats->weight = static_cast<float>(seen.visits());
      stats->rank = rank;
      visited_prior += seen.visits() > 0 ? stats->prior : 0;
      all.word |= seen.word;
      visits += seen.visits();
      edges[rank] = &child;
      ++stats;
    });
    resize(stats - stats_.data());
    parent.visited_prior = visited_prior;
    parent.visits = visits;
    any_proven_ = all.proven();
  }

  bool list_unopened() {
    if (frontier_.exhausted()) return false;
    const auto prior = search().tree.priors(node(), frontier_.moves)[frontier_.next];
    stats_[size()] = {.prior = S::Storage::unpack(prior), .rank = frontier_.opened};
    edges_[frontier_.opened] = nullptr;
    resize(size() + 1);
    return true;
  }

  [[gnu::noinline]] void add_preferences() {
    const Value value = parent.value();
    for (ChildStats& child : all()) {
      if (child.visits == 0) continue;
      child.utility += search().values.preference(parent.value(child), value);
    }
  }

  [[gnu::noinline]] void reserve(std::size_t moves) {
    stats_.resize(moves);
    edges_.resize(moves);
    parent.edges_ = edges_.data();
  }

  std::vector<ChildStats> stats_;
  std::vector<Edge*> edges_;  ///< By rank.
  Frontier frontier_;         ///< As it will stand once the moves that were chosen are open.
  std::size_t most_listed_ = 0;
  bool any_proven_ = false;
};

}  // namespace hornbeam::detail
