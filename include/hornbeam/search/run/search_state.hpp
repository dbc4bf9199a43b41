#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "hornbeam/core/evaluator.hpp"
#include "hornbeam/core/game.hpp"
#include "hornbeam/core/random.hpp"
#include "hornbeam/search/methods/list.hpp"
#include "hornbeam/search/options.hpp"
#include "hornbeam/search/rule.hpp"
#include "hornbeam/search/run/visit_budget.hpp"
#include "hornbeam/search/tree/tree.hpp"

namespace hornbeam::detail {

/// What all threads of one search share: the `S` of the playouts and the methods.
template <class G, class RuleType, class StorageType>
struct SearchState : MethodState<typename G::Move, ValueOf<G>, NodeDataOf<RuleType>> {
  using Game = G;
  using Move = typename G::Move;
  using Values = ValuesOf<G>;
  using Value = ValueOf<G>;
  using Rule = RuleType;
  using EdgeData = EdgeDataOf<Rule>;
  using NodeData = NodeDataOf<Rule>;
  using Storage = StorageType;
  using Tree = detail::Tree<Move, Value, Storage, EdgeData, TransitionOf<G>>;
  using Edge = typename Tree::Edge;
  using Methods = AllMethods<SearchState>;
  using StepNotes = MethodNotes;

  SearchState(G root, Rule selection) : position(std::move(root)), rule(std::move(selection)) {}

  // Written only while no batch is out.
  G position;
  Rule rule;
  SearchOptions options;
  Values values{};
  std::uint64_t version = 0;  ///< Changes with `position`.
  std::uint32_t ply = 0;      ///< The root's number of moves from where the tree began.
  bool game_over = false;
  std::uint64_t planned_visits = 0;  ///< The limit of the present `run`; 0 outside one.
  std::uint32_t first_wave = 1;  ///< The playouts that may follow the root's evaluation at once.
  bool from_file = false;        ///< Whether some of the tree was loaded.

  // Written also by the thread that evaluates the root, before it publishes the root's link.
  EvaluatorId evaluator;              ///< The one that built the tree.
  std::uint64_t evaluation_seed = 0;  ///< That the seeds of all its leaves follow from, or else 0.

  // Written by any thread at any time.
  VisitBudget budget;
  Tree tree;

  static constexpr RuleNeeds needs() { return needs_of<Rule>(); }
  static constexpr bool rule_shapes_values() { return ShapesValues<Rule, NodeStats<SearchState>>; }
  static constexpr bool rule_has_policy() { return HasPolicy<Rule, NodeStats<SearchState>>; }
  static constexpr bool rule_chooses_move() { return HasMoveScorer<Rule, NodeStats<SearchState>>; }

  [[nodiscard]] std::uint64_t seed() const { return combine(options.seed, version); }

  /// An edge's value as the player above it sees it.
  [[nodiscard]] Value value_for(int player, const Edge& edge) const {
    return edge.carry_up(values, edge.value(), edge.counts().player(), player);
  }

  /// Of the utilities that were found through an edge, whose mean for the player above is
  /// `utility`.
  [[nodiscard]] float mean_square([[maybe_unused]] const Edge& edge, Counts counts, Index link,
                                  float utility) const {
    if constexpr (HasReturns<Values>) {
      const float after = values.utility(edge.value(), counts.player());
      const float variance = this->estimates.mean_square(tree, counts, link, after) - after * after;
      const float discount = edge.transition().discount;
      return utility * utility + discount * discount * std::max(variance, 0.0f);
    }
    return this->estimates.mean_square(tree, counts, link, utility);
  }

  /// The playouts that all batches together may hold.
  [[nodiscard]] double most_in_flight() const {
    const double visits = tree.root().counts().visits();
    const double least = visits == 1 ? first_wave : 1;
    return std::clamp<double>(1 + options.batch_growth * visits, least, max_visits);
  }

  [[nodiscard]] bool is_graph() const {
    return OptsInToKey<G> && options.recompute && options.recompute->transpositions;
  }

  void set_evaluator(const AnyEvaluator<G>& given) {
    evaluator = evaluator_id_of(given);
    evaluation_seed = seed();
  }
};

}  // namespace hornbeam::detail
