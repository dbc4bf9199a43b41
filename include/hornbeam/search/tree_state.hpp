#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "hornbeam/core/game.hpp"
#include "hornbeam/core/identity.hpp"
#include "hornbeam/search/options.hpp"
#include "hornbeam/search/tree.hpp"

namespace hornbeam::detail {

/// What sets a move of the root apart from the others in the tree.
struct RootMove {
  float prior = 0;  ///< With any Dirichlet noise.
  float gumbel = 0;
  std::uint32_t kept_visits = 0;  ///< From before the halving began.
  bool excluded = false;
};

/// A tree and the settings by which it grows. It knows neither the game nor the rule, so whatever
/// needs only this is compiled once for many of them.
template <class MoveType, class Values, class PriorsType>
struct TreeState {
  using Move = MoveType;
  using Value = typename Values::Value;
  using Priors = PriorsType;
  using Tree = detail::Tree<Move, Value, Priors>;
  using Node = typename Tree::Node;

  // Written only while no batch is out.
  SearchOptions options;
  Values values{};
  bool mover_wins = false;
  std::uint32_t ply = 0;             ///< The root's number of moves from where the tree began.
  std::uint32_t clock_offset = 0;    ///< Keeps `clock` steady when the root changes.
  std::uint64_t planned_visits = 0;  ///< The limit of the present `run`; 0 outside one.

  // Written also by the thread that evaluates the root, before it publishes the root's link.
  std::vector<RootMove> root_moves;   ///< By child. Empty if not needed.
  std::uint64_t kept_visits = 0;      ///< The root's, when those were drawn up.
  EvaluatorId evaluator;              ///< The one that built the tree.
  std::uint64_t evaluation_seed = 0;  ///< That the seeds of all its leaves follow from, or else 0.
  bool from_file = false;             ///< Whether some of the tree was loaded.

  // Written by any thread at any time.
  Atomic<std::uint32_t> least_root_visits{};  ///< Root moves with fewer cannot win.
  Atomic<bool> dealing{};                     ///< A thread is sharing out a halving's playouts.
  Tree tree;

  /// Counts playouts, and may wrap.
  [[nodiscard]] std::uint32_t clock() const { return clock_offset + tree.root().counts().visits(); }
  /// The playouts that all batches together may hold.
  [[nodiscard]] double most_in_flight() const {
    const double visits = tree.root().counts().visits();
    // The moves that sequential halving samples do not depend on each other's results.
    const bool samples = options.gumbel && visits == 1;
    return std::max<double>(1 + options.batch_growth * visits,
                            samples ? options.gumbel->considered : 1);
  }
  [[nodiscard]] bool proves() const { return options.proofs != Proofs::none; }
  [[nodiscard]] bool is_graph() const {
    return options.recompute && options.recompute->transpositions;
  }
  [[nodiscard]] bool is_excluded(std::uint32_t number) const {
    return !root_moves.empty() && root_moves[number].excluded;
  }
  [[nodiscard]] Bounds tightened(Bounds bounds) const {
    return mover_wins ? bounds.with_parity() : bounds;
  }

  /// What a move's visits are worth where values are recomputed. Visits belong to the move and
  /// weight to the position, which other moves may have visited too.
  [[nodiscard]] float weight_of(std::uint32_t visits, Index link,
                                const Summary<Value>& parent) const {
    const auto count = static_cast<float>(visits);
    const bool weighted = parent.own_weight != 1;
    if (visits == 0 || (!weighted && (visits == 1 || !is_body(link)))) return count;
    if (link < state::finished) return count * parent.own_weight;  // Its subtree was recycled.
    if (!is_body(link)) return count * options.recompute->max_weight;
    const Summary<Value>& summary = tree.summary(link);
    return count * summary.weight.load(relaxed) / static_cast<float>(summary.visits.load(relaxed));
  }
};

template <class G, class Priors>
using StateOf = TreeState<typename G::Move, ValuesOf<G>, Priors>;

}  // namespace hornbeam::detail
