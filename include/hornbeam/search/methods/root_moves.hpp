#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "hornbeam/search/methods/hooks.hpp"

namespace hornbeam::detail {

/// What sets the root's moves apart from the others in the tree.
template <class Move>
struct RootMoves {
  struct Setting {
    float prior = 0;
    bool excluded = false;
  };

  // As the caller gave them, and only while no batch is out.
  std::vector<Move> allowed;        ///< All of them if empty.
  std::vector<float> given_priors;  ///< In the game's order; if empty, the evaluator's hold.

  /// Empty if not needed. Written before the root's link is published, or while no batch is out.
  std::vector<Setting> by_rank;

  [[nodiscard]] bool allows(Move move) const {
    return allowed.empty() || std::ranges::find(allowed, move) != allowed.end();
  }
  [[nodiscard]] bool excludes(std::uint32_t rank) const {
    return !by_rank.empty() && by_rank[rank].excluded;
  }
};

/// `Search::restrict_root` and `set_root_priors`. The priors in the tree stay as they are.
template <class S>
class RootSettings {
 public:
  explicit RootSettings(Paths<S>& paths) : paths_(paths) {}

  /// Moves open in the order of the evaluator's priors, so whatever changes that opens them all.
  static bool is_on(const S& search) {
    return !search.root_moves.allowed.empty() || !search.root_moves.given_priors.empty() ||
           search.options.noise.fraction > 0 || search.options.gumbel || S::rule_has_policy() ||
           S::rule_chooses_move();
  }

  [[gnu::noinline]] void on(const hook::RootReady<S>& at) {
    S& search = paths_.search;
    auto& root = search.root_moves;
    root.by_rank.clear();
    search.tree.open_all_of_root(at.node, at.moves, paths_.allocator);
    search.tree.for_each_child(at.node, [&](const auto& edge, auto, auto) {
      const float prior =
          root.given_priors.empty()
              ? S::Storage::unpack(edge.prior)
              : root.given_priors[std::ranges::find(at.moves, edge.move) - at.moves.begin()];
      root.by_rank.push_back({prior, !root.allows(edge.move)});
    });
  }

  void on(const hook::Describe<S>& at) {
    if (at.children.parent.is_root) apply(at.children);
  }

 private:
  [[gnu::noinline]] void apply(Children<S>& children) const {
    const auto& settings = paths_.search.root_moves.by_rank;
    children.remove_if([&](const ChildStats& child) { return settings[child.rank].excluded; });
    for (ChildStats& child : children.all()) child.prior = settings[child.rank].prior;
    children.recount_visited_prior();
  }

  Paths<S>& paths_;
};

}  // namespace hornbeam::detail
