#pragma once

#include <algorithm>
#include <cstdint>

#include "hornbeam/core/batch.hpp"
#include "hornbeam/search/methods/hooks.hpp"
#include "hornbeam/search/methods/prover.hpp"
#include "hornbeam/search/options.hpp"

namespace hornbeam::detail {

/// Lc0's smart pruning: playouts leave out the root's moves that can no longer become the most
/// visited. `PruningJudge` says which those are.
template <class S>
class SmartPruning {
 public:
  explicit SmartPruning(Paths<S>& paths) : search_(paths.search) {}
  static bool is_on(const S& search) { return search.least_root_visits.load(relaxed) > 0; }

  void on(const hook::Filter<S>& at) {
    if (at.step.depth == 0) prune(at.children);
  }

 private:
  [[gnu::noinline]] void prune(Children<S>& children) const {
    const std::uint32_t least = search_.least_root_visits.load(relaxed);
    children.remove_if([least](const ChildStats& child) { return child.visits < least; });
    children.recount_visited_prior();
  }

  S& search_;
};

/// Looks at the root between the batches of one `run`.
template <class S>
class PruningJudge {
 public:
  PruningJudge(S& search, float factor, bool stops_when_forced)
      : search_(search), factor_(factor), stops_when_forced_(stops_when_forced) {}
  ~PruningJudge() { search_.least_root_visits.store(0, relaxed); }

  /// Sets the visits that a move needs to stay in. Returns whether the best move is certain.
  bool is_decided(double playouts_left) {
    Node& root = search_.tree.node(search_.tree.root().link.load(acquire));
    children_.read(search_.tree.root(), root, 0);
    children_.remove_if(
        [&](const ChildStats& child) { return search_.root_moves.excludes(child.rank); });
    Prover(search_).remove_losses(children_);
    std::uint32_t best = 0;
    std::uint32_t second = 0;
    for (const ChildStats& move : children_.all()) {
      second = std::max(second, std::min(best, move.visits));
      best = std::max(best, move.visits);
    }
    const double least = best - playouts_left / factor_;
    search_.least_root_visits.store(static_cast<std::uint32_t>(std::max(least, 0.0)), relaxed);
    const ParentStats& parent = children_.parent;
    const bool forced = parent.legal_moves == 1 || (parent.unopened == 0 && children_.size() == 1);
    return (forced ? stops_when_forced_ : second < least) || is_won(root, playouts_left);
  }

 private:
  /// The quickest win is worth some of the playouts that are left, but not all.
  bool is_won(const Node& root, double playouts_left) {
    if (search_.options.proofs == Proofs::none) return false;
    const Bounds bounds = Prover(search_).of_root(root);
    if (!bounds.wins()) return false;
    const std::uint64_t visits = search_.tree.root().counts().visits();
    won_at_ = std::min(won_at_, visits);
    return bounds.closed() || search_.options.proofs != Proofs::shortest ||
           static_cast<double>(visits - won_at_) > std::min(playouts_left / 4, 4000.0);
  }

  S& search_;
  float factor_;
  bool stops_when_forced_;
  Children<S> children_{search_};
  std::uint64_t won_at_ = no_limit;  ///< The root's visits when it was first proven won.
};

}  // namespace hornbeam::detail
