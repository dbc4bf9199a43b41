#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "hornbeam/core/batch.hpp"
#include "hornbeam/core/evaluator.hpp"
#include "hornbeam/core/game.hpp"
#include "hornbeam/search/node_view.hpp"
#include "hornbeam/search/options.hpp"
#include "hornbeam/search/puct.hpp"
#include "hornbeam/search/run/combinations.hpp"
#include "hornbeam/search/run/evaluator_check.hpp"
#include "hornbeam/search/run/parallel_evaluator.hpp"
#include "hornbeam/search/run/reporter.hpp"
#include "hornbeam/search/run/run.hpp"
#include "hornbeam/search/run/search_core.hpp"

namespace hornbeam {

namespace detail {

/// The way in for the library's own extensions, and for tests.
struct SearchAccess {
  template <class Search>
  static auto& core(Search& search) {
    return *search.core_;
  }
};

}  // namespace detail

/// One tree over one position of a game. rule.hpp says what a `Rule` can do, and storage.hpp what
/// `Storage` can be.
///
/// `gather` and the const members are safe from many threads at once. The other members need the
/// search to themselves: they throw an `Error` and change nothing while a batch is out.
template <class G, class Rule = Puct, class Storage = CompactPriors>
class Search {
  static_assert(detail::require_game<G>());
  using State = detail::SearchState<G, Rule, Storage>;
  static_assert(detail::require_rule<Rule, NodeStats<State>>());

 public:
  using Move = typename G::Move;

  explicit Search(G position, const SearchOptions& options = {}, Rule rule = {})
      : core_(std::make_shared<Core>(std::move(position), std::move(rule))) {
    core_->options = checked(options);
    detail::check_rule<G>(core_->rule);
    detail::check_values(core_->values);
    core_->restart();
  }

  Search(Search&&) noexcept = default;
  Search& operator=(Search&&) noexcept = default;

  /// Searches on this thread and `threads - 1` others, and returns when all have ended. An
  /// exception from the evaluator or the game is thrown here, and the search can go on afterwards.
  /// The tree is discarded first, unless this is known to be the evaluator that built it.
  template <class E>
  Report<G> run(const E& evaluator, const RunOptions<G>& options) {
    Report<G> report = run_any(detail::borrow<G>(evaluator), options);
    // Its `mutable` members may have changed, which does not make it another.
    core_->evaluator.object = detail::borrow<G>(evaluator).object_id().hash;
    return report;
  }

  /// Selects leaves under virtual loss and encodes them into the batch. Finished games and cache
  /// hits are backed up at once. Never waits for another thread.
  Gathered gather(Batch<G>& batch, const GatherOptions& options = {}) {
    detail::BatchState<G>& state = *batch.state_;
    if (core_->built_by_another(detail::evaluator_id_of(state.evaluator))) {
      throw Error(
          "gather: another evaluator built this tree. Call reset first; or, if the two give the "
          "same results, give them the same `fingerprint`.");
    }
    const std::uint64_t limit = std::min(options.visits, max_visits);
    const std::size_t room = std::min(options.leaves, batch.capacity() - batch.size());
    if (room > 0 && !done(limit) && send_playouts(state, {limit, room, options.patient}))
      return Gathered::ready;
    return done(limit) && idle() ? Gathered::done : Gathered::blocked;
  }

  /// Plays a move and keeps its subtree. The time does not depend on the size of the tree.
  void advance(Move move) {
    require_idle("advance");
    require_legal("advance", {move});
    core_->advance(move);
  }

  /// Undoes the last `advance`, with the tree that it left and all that was found since. Returns
  /// false, and does nothing, beyond the last `SearchOptions::kept_moves`.
  bool take_back() {
    require_idle("take_back");
    return core_->take_back();
  }

  /// For a loop of your own, once `gather` is done because the memory is full: gives up the least
  /// useful subtrees, and returns whether there is room again. It asks `interrupted` about every
  /// millisecond; the next call goes on with what is left.
  bool recycle(const std::function<bool()>& interrupted = {}) {
    require_idle("recycle");
    return !tree().full() || core_->recycle([&] { return interrupted && interrupted(); });
  }

  /// Starts afresh from a position. The random numbers go on, so the next game differs.
  void reset(G position) {
    require_idle("reset");
    if constexpr (detail::OptsInToRunTimeRules<G>) detail::check_options_fit(options(), position);
    core_->position = std::move(position);
    core_->restart();
  }

  /// Searches and reports only these moves, until the root changes. An empty list allows all.
  void restrict_root(std::vector<Move> moves) {
    require_idle("restrict_root");
    require_legal("restrict_root", moves);
    core_->root_moves.allowed = std::move(moves);
    core_->prepare_root();
  }

  /// Selects at the root by these priors, until the root changes: one for each legal move, in the
  /// game's order. They are not scaled, so a greater sum explores more. An empty list restores the
  /// evaluator's.
  void set_root_priors(std::vector<float> priors) {
    require_idle("set_root_priors");
    if (!priors.empty()) {
      MoveList<Move> legal;
      if (!core_->game_over) position().legal_moves(legal);
      detail::require(priors.size() == legal.size(), "the number of root priors",
                      "that of the legal moves", static_cast<double>(priors.size()));
      for (const float prior : priors) detail::require_size("a root prior", prior);
    }
    core_->root_moves.given_priors = std::move(priors);
    core_->prepare_root();
  }

  /// Keeps the tree, unless it is above the new budget or was built for another payload, back-up,
  /// or treatment of proofs and repetitions.
  void set_options(const SearchOptions& wanted) {
    require_idle("set_options");
    const SearchOptions options = checked(wanted);
    const bool same_kind = detail::builds_alike(options, core_->options);
    const bool shrinks = options.memory_bytes < core_->options.memory_bytes &&
                         options.memory_bytes < tree().arena().used_bytes();
    core_->options = options;
    if (shrinks || !same_kind) core_->clear_tree();
    core_->forget_moves_beyond(options.kept_moves);
    tree().arena().set_budget(options.memory_bytes);
    tree().forget_full();
    core_->prepare_root();
  }

  /// Keeps the tree. A rule with `weigh` or `back_up` computes all of its values again.
  void set_rule(Rule rule) {
    require_idle("set_rule");
    detail::check_rule<G>(rule);
    core_->rule = std::move(rule);
    core_->rule_changed();
  }

  /// Discards the tree, whose values the earlier model made, unless the two are known to be equal.
  void set_values(const ValuesOf<G>& values) {
    require_idle("set_values");
    detail::check_values(values);
    if (detail::known_equal(values, core_->values)) return;
    core_->values = values;
    core_->clear_tree();
  }

  [[nodiscard]] const G& position() const { return core_->position; }
  [[nodiscard]] const SearchOptions& options() const { return core_->options; }
  [[nodiscard]] const ValuesOf<G>& values() const { return core_->values; }
  [[nodiscard]] NodeView<G, Storage, typename State::EdgeData> root() const {
    return {core_->tree, core_->tree.root()};
  }

  /// Whether no batch holds a leaf of this search.
  [[nodiscard]] bool idle() const {
    bool all_idle = true;
    core_->gathers.for_each(
        [&](const Playouts& playouts) { all_idle = all_idle && playouts.idle(); });
    return all_idle;
  }

  /// The lines are most of the work, so a caller who needs none asks for 1 move of each.
  [[nodiscard]] Report<G> report(std::size_t max_line = 256) const {
    Report<G> report = detail::Reporter<State>(*core_, max_line).report();
    core_->gathers.for_each(
        [&](const Playouts& playouts) { report.counters += playouts.totals.load(); });
    return report;
  }

  /// A move drawn with weight visits^(1 / temperature), or by the rule's `policy` in place of the
  /// visits; at 0, the best move. The draw follows from the seed and the number of times that the
  /// root has changed. Where chance is to move, it draws by the probabilities at any temperature.
  [[nodiscard]] Move sample_move(double temperature) const {
    detail::require(temperature >= 0, "temperature", "at least 0", temperature);
    const Report<G> now = report();
    if (now.moves.empty()) throw Error("sample_move: the game is over");
    Random random(detail::combine(core_->seed(), 't'));
    if (now.chance) return detail::sample_outcome(position(), now, random);
    return detail::sample_move(now, temperature, random, State::rule_has_policy());
  }

 private:
  friend detail::SearchAccess;

  using Core = detail::SearchCore<G, Rule, Storage>;
  using Playouts = detail::Playouts<State>;

  [[nodiscard]] auto& tree() const { return core_->tree; }

  /// With what the rule needs.
  [[nodiscard]] SearchOptions checked(SearchOptions options) const {
    if (!options.recompute && (State::rule_shapes_values() || State::needs().variance)) {
      options.recompute.emplace();
    }
    detail::check_options(options);
    detail::check_options_fit(options, position());
    return options;
  }

  [[nodiscard]] bool done(std::uint64_t limit) const {
    return core_->game_over || tree().full() || tree().root().counts().visits() >= limit;
  }

  [[nodiscard]] bool built_tree(const AnyEvaluator<G>& evaluator) const {
    if (core_->built_by_another(detail::evaluator_id_of(evaluator))) return false;
    return !evaluator.object_id().may_change ||
           detail::reproduces_tree(evaluator, *core_, core_->evaluation_seed, 4);
  }

  Report<G> run_any(const AnyEvaluator<G>& evaluator, const RunOptions<G>& options) {
    require_idle("run");
    detail::check_options(options);
    if (!built_tree(evaluator)) core_->clear_tree();
    core_->reset_counters();
    if (!options.repeatable)
      return detail::Run<G, Rule, Storage>(*this, *core_, evaluator, options)();
    tree().free_observed_nodes();
    // Lent, since a temporary that is taken over would count as another evaluator each time.
    const detail::ParallelEvaluator<G> parallel(evaluator, options.threads);
    return detail::Run<G, Rule, Storage>(*this, *core_, std::cref(parallel), options)();
  }

  bool send_playouts(detail::BatchState<G>& batch, const GatherOptions& limits) {
    Playouts& playouts = core_->gathers.lease(batch.last_pending, *core_);
    batch.last_pending = &playouts;
    const std::size_t rows_before = batch.rows.size();
    bool progressed = false;
    try {
      progressed = playouts.gather(batch, limits);
      if (playouts.waiting()) {
        batch.pending.emplace_back(core_, &playouts);
        return true;
      }
    } catch (...) {
      batch.rows.truncate(rows_before);
      playouts.drop();
      throw;
    }
    playouts.drop();
    return progressed;
  }

  void require_idle(const char* call) const {
    if (!idle()) throw Error(std::string(call) + ": a batch is out. Apply or drop it first.");
  }

  void require_legal(const char* call, const std::vector<Move>& moves) const {
    if (moves.empty()) return;
    if (core_->game_over) throw Error(std::string(call) + ": the game is over");
    MoveList<Move> legal;
    position().legal_moves(legal);
    for (const Move move : moves) {
      if (!legal.contains(move)) throw Error(std::string(call) + ": the move is not legal here");
    }
  }

  std::shared_ptr<Core> core_;
};

}  // namespace hornbeam
