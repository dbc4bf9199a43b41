#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "hornbeam/eval/evaluate.hpp"
#include "hornbeam/games/go/ownership.hpp"
#include "hornbeam/games/go/symmetry.hpp"
#include "hornbeam/play/go/ending.hpp"
#include "hornbeam/play/go/root_evaluation.hpp"
#include "hornbeam/play/go/rule.hpp"
#include "hornbeam/search/search.hpp"

namespace hornbeam::go {

struct PlayerOptions {
  /// The player sets `payload_bytes` and `play_on` itself.
  SearchOptions search{.kept_moves = 8, .recompute = katago_recompute};
  KatagoPuct rule{};
  Values values{};  ///< The player centres them for each search.
  LcbOptions lcb{.utility_radius = Values{}.utility_radius()};
  /// See `Position::open_for_search`. It matters only under rules such as Tromp-Taylor's.
  bool conservative_pass = false;
  bool lowers_batch_growth = true;  ///< To `go::batch_growth`, if that is less.
};

/// What one search is to cover.
struct Scope {
  std::vector<Move> moves{};  ///< The root's moves, all of them legal; if empty, every move.
  bool ownership = false;  ///< Keep it in the tree, for `tree_ownership`: a byte a point a visit.
  bool capture_dead = false;  ///< For `choose`: leave no dead stones, even if the rules allow it.
  MoveFilter filter{};  ///< It must leave the root a move. `moves`, if given, holds there instead.
  std::uint64_t playouts = no_limit;  ///< A limit on the visits that leaves out those kept.
  /// The root's evaluation with its ownership, if the caller has made one, as by several
  /// symmetries. The priors are taken as they are.
  std::optional<Evaluation<Position>> root{};
  /// For `analyze`: leave out the moves that `choose` would. Unlike `moves`, this keeps the tree.
  bool playable_only = false;
  /// Search and report only one of the moves that a symmetry of the board makes alike. It does not
  /// apply with `moves` or a `filter`.
  bool prunes_symmetric = false;
};

namespace detail {

/// The moves that lead from `from` to `to`, if a tree could have foreseen them. A pass ends that,
/// because what follows from a pass depends on where the search began.
inline std::optional<std::vector<Move>> continuation(Position from, const Position& to) {
  if (from.width() != to.width() || from.height() != to.height() ||
      from.setup().stones != to.setup().stones) {
    return std::nullopt;
  }
  const std::vector<Turn> known = from.history();
  const std::vector<Turn> turns = to.history();
  if (known.size() > turns.size() || !std::equal(known.begin(), known.end(), turns.begin())) {
    return std::nullopt;
  }
  std::vector<Move> moves;
  for (std::size_t i = known.size(); i < turns.size(); ++i) {
    const auto [color, move] = turns[i];
    if (move.is_pass() || color != from.color_to_move() || !from.is_legal(move))
      return std::nullopt;
    from.play(move);
    moves.push_back(move);
  }
  const bool same = from.rules() == to.rules() && from.komi() == to.komi() &&
                    from.transposition_key() == to.transposition_key();
  return same ? std::optional(std::move(moves)) : std::nullopt;
}

}  // namespace detail

/// Searches and plays Go with any evaluator that writes ownership into its payload. Each call names
/// its position; the tree is kept if that continues the last one, or goes back in it, under the
/// same komi and rules. A tree that was searched for only some moves serves only the same scope.
class Player {
 public:
  using Search = hornbeam::Search<Position, KatagoPuct>;

  explicit Player(AnyEvaluator<Position> evaluator, const PlayerOptions& options = {})
      : evaluator_(std::move(evaluator)),
        options_(options),
        search_(Position(), options.search, options.rule) {}

  /// Searches the position, also one that is over. Every report has the best move first.
  Report<Position> analyze(const Position& position, RunOptions<Position> limits,
                           const Scope& scope = {}) {
    std::vector<Move> moves = asked_moves(position, scope);
    if (moves.empty() && scope.playable_only) moves = playable_moves(position);
    prepare(position, scope, limits);
    return run(without_symmetric(std::move(moves), scope), limits);
  }

  /// Searches for a move to play, which is the report's first. It passes rather than make a move
  /// that gains nothing, and only once borders are closed and the rules' dead stones are captured.
  /// To settle that it may go a little past the limit on visits, but not that on time.
  Report<Position> choose(const Position& position, RunOptions<Position> limits,
                          const Scope& scope = {}) {
    allowance_ = {.total = limits.time};
    std::vector<Move> moves = asked_moves(position, scope);
    if (moves.empty()) moves = playable_moves(position);
    prepare(position, scope, limits);
    moves = without_symmetric(std::move(moves), scope);
    const bool in_one_run = options_.search.gumbel.has_value();  // A second would halve anew.
    limits.time = (in_one_run ? 1 : main_share) * allowance_.left();
    Report<Position> report = run(moves, limits);
    allowance_.batch =
        report.elapsed * limits.threads / std::max<double>(report.counters.batches, 1);
    const bool passing_is_in_question =
        report.best_move.is_pass() || is_pointless(report.best_move);
    if (report.stop_reason == StopReason::time && !passing_is_in_question && !in_one_run) {
      limits.time = allowance_.left();
      report = run(moves, limits, report.elapsed, report.counters);
    }
    limits.progress = {};
    limits.smart_pruning = 0;
    if (is_pointless(report.best_move)) challenge(report, {Move::pass()}, limits, false);
    if (report.best_move.is_pass()) finish_first(report, limits, scope.capture_dead);
    return report;
  }

  /// Changes the rule of selection and keeps the tree.
  void set_rule(const KatagoPuct& rule) { search_.set_rule(rule); }

  [[nodiscard]] const Search& search() const { return search_; }
  /// For `save_tree` and `load_tree`. Its root and options are the player's to change.
  [[nodiscard]] Search& search() { return search_; }

 private:
  /// Of the time; the rest goes to the question of passing, if it comes up.
  static constexpr double main_share = 0.85;

  /// The time of one `choose`, which may need several runs.
  struct Allowance {
    Seconds total{};
    Seconds batch{};  ///< Kept in hand, because a run cannot know how long its first will take.
    std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();

    [[nodiscard]] Seconds left() const {
      return total - batch - (std::chrono::steady_clock::now() - start);
    }
  };

  /// Empty for all.
  static std::vector<Move> asked_moves(const Position& position, const Scope& scope) {
    if (!scope.moves.empty() || scope.filter.depth() == 0) return scope.moves;
    std::vector<Move> moves = allowed_moves(position, scope.filter);
    if (moves.empty()) throw Error("avoid and allow leave no legal move");
    return moves;
  }

  static bool prunes_symmetric(const Scope& scope) {
    return scope.prunes_symmetric && scope.moves.empty() && scope.filter.depth() == 0;
  }

  [[nodiscard]] std::vector<Move> without_symmetric(std::vector<Move> moves,
                                                    const Scope& scope) const {
    if (!prunes_symmetric(scope)) return moves;
    return distinct_moves(*followed_, moves.empty() ? first_look_.moves : moves);
  }

  /// Their visits would use up a limit, and count for nothing.
  [[nodiscard]] bool tree_has_pruned_moves(const Position& position, const Scope& scope) const {
    if (!prunes_symmetric(scope)) return false;
    const std::vector<Move> distinct = distinct_moves(position, first_look_.moves);
    return std::ranges::any_of(search_.root().children(), [&](const NodeView<Position>& child) {
      return std::ranges::count(distinct, child.move()) == 0;
    });
  }

  void prepare(const Position& position, const Scope& scope, RunOptions<Position>& limits) {
    if (scope.root) check_root(position, *scope.root);
    follow(position, scope);
    const std::uint64_t kept = search_.root().visits();
    limits.visits = std::min(limits.visits, kept + std::min(scope.playouts, no_limit - kept));
    search_.restrict_root({});
    if (kept == 0) {
      Batch<Position> batch(evaluator_, 1);
      seed_root(search_, batch, first_look_);
    }
    use_root_priors(search_, first_look_);
  }

  static void check_root(const Position& position, const Evaluation<Position>& root) {
    MoveList<Move> legal;
    position.legal_moves(legal);
    if (!std::ranges::equal(legal, root.moves) || root.priors.size() != legal.size() ||
        root.payload.size() != ownership_bytes(position)) {
      throw Error("Scope::root needs the position's legal moves, their priors and its ownership");
    }
  }

  void follow(const Position& position, const Scope& scope) {
    Position root = position;
    root.open_for_search({.conservative_pass = options_.conservative_pass});
    root.filter_lines(scope.filter);
    auto moves = followed_ ? detail::continuation(*followed_, position) : std::nullopt;
    const bool stays = moves && moves->empty();
    while (!moves && followed_ && search_.take_back()) {
      followed_->undo();
      moves = detail::continuation(*followed_, position);
    }
    followed_.reset();
    if (scope.root) {
      first_look_ = *scope.root;
    } else if (!stays || root_was_given_) {
      first_look_ = first_look(root);
    }
    root_was_given_ = scope.root.has_value();
    // Visits that were kept to some moves would mislead any other search of that position.
    const bool is_free = scope.filter.depth() == 0 && filter_.depth() == 0 && asked_.empty();
    const bool is_alike =
        stays && scope.filter == filter_ && (asked_.empty() || asked_ == scope.moves);
    filter_ = scope.filter;
    asked_ = scope.moves;
    bool keeps =
        moves && (is_free || is_alike) && (!scope.ownership || search_.options().payload_bytes > 0);
    if (keeps) {
      for (const Move move : *moves) search_.advance(move);
      keeps = !tree_has_pruned_moves(position, scope);
    }
    // Utilities under different centres cannot be compared, so a tree keeps the one it began with
    // until a move finds the score too far from it.
    const NodeView<Position> kept = search_.root();
    const Value value = keeps && kept.visits() > 0 ? kept.value() : first_look_.value;
    const Values values = centered_on(options_.values, root, value);
    if (!keeps || kept.visits() == 0 ||
        (!stays && std::abs(values.center - center_) > values.board_scale / 3)) {
      SearchOptions search = options_.search;
      search.payload_bytes = scope.ownership ? ownership_bytes(root) : 0;
      search.play_on = true;
      search_.reset(std::move(root));
      search_.set_options(search);
      search_.set_values(values);
      center_ = values.center;
    }
    followed_ = position;
  }

  [[nodiscard]] Evaluation<Position> first_look(const Position& root) const {
    return std::move(
        evaluate<Position>(evaluator_, {root}, {.payload_bytes = ownership_bytes(root)}).front());
  }

  /// Its reports include the time and the work of the run that it continues.
  Report<Position> run(const std::vector<Move>& moves, RunOptions<Position> limits,
                       Seconds spent = {}, Counters done = {}) {
    fit_batches_to(limits);
    // A restriction gives every move of the root a node, which slows each playout.
    const bool is_all = moves.size() == first_look_.moves.size();
    search_.restrict_root(is_all ? std::vector<Move>() : moves);
    const auto completed = [&](Report<Position> report) {
      if (chooses_by_lcb(options_.search)) prefer_lcb(report, options_.lcb);
      report.elapsed += spent;
      report.counters += done;
      return report;
    };
    if (limits.progress) {
      limits.progress = [&, progress = std::move(limits.progress)](const Report<Position>& report) {
        progress(completed(report));
      };
    }
    return completed(search_.run(evaluator_, limits));
  }

  void fit_batches_to(const RunOptions<Position>& limits) {
    if (!options_.lowers_batch_growth) return;
    const int threads = limits.repeatable ? 1 : std::max(limits.threads, 1);
    SearchOptions search = search_.options();
    search.batch_growth = std::min(options_.search.batch_growth, batch_growth(evaluator_, threads));
    search_.set_options(search);
  }

  [[nodiscard]] bool is_pointless(Move move) const {
    if (move.is_pass()) return false;
    const auto penalties =
        detail::ending_penalties(*followed_, unpack_ownership(first_look_.payload));
    return penalties[move.index(followed_->width(), followed_->height())] > 0;
  }

  void finish_first(Report<Position>& report, const RunOptions<Position>& limits, bool asked) {
    const Position& position = *followed_;
    const bool capture = asked || must_capture_dead(position);
    const std::vector<float> ownership = unpack_ownership(first_look_.payload);
    // Where a stone costs a point, capturing on request will always look worse than passing.
    const bool insists = asked && position.rules().scoring == Scoring::territory;
    challenge(report, detail::unfinished_moves(position, ownership, capture), limits, insists);
    if (!capture || !report.best_move.is_pass()) return;
    challenge(report, detail::moves_of(detail::cleanup_points(position), position), limits, true);
  }

  /// Looks a little further at `rivals`, and puts the best of them first if it is about as good as
  /// the leader. Among moves that are worth the same, the search alone would choose by noise.
  void challenge(Report<Position>& report, std::vector<Move> rivals, RunOptions<Position> limits,
                 bool insists) {
    const auto entry = [&](Move move) {
      return std::ranges::find(report.moves, move, &MoveReport<Position>::move);
    };
    std::erase_if(rivals, [&](Move move) { return entry(move) == report.moves.end(); });
    if (rivals.empty()) return;
    const std::uint64_t visits = search_.root().visits();
    limits.visits = visits + std::clamp<std::uint64_t>(visits / 16, 4, 1000);
    limits.time = allowance_.left() / 2;
    const MoveReport<Position> rival = run(rivals, limits).moves.front();
    const MoveReport<Position>& leader = report.moves.front();
    const bool as_good = rival.value.lead > leader.value.lead - 0.7f &&
                         rival.value.win_minus_loss > leader.value.win_minus_loss - 0.05f;
    // With no time to look, playing on is the safe side: a pass may be final.
    if (!insists && !(rival.visits > 0 ? as_good : leader.move.is_pass() && rival.prior > 0.05f)) {
      return;
    }
    *entry(rival.move) = rival;
    report.prefer(rival.move);
  }

  AnyEvaluator<Position> evaluator_;
  PlayerOptions options_;
  Search search_;
  std::optional<Position> followed_;  ///< The root, if the tree may be used again.
  Evaluation<Position> first_look_;   ///< Of the root, with its ownership.
  bool root_was_given_ = false;
  MoveFilter filter_;  ///< This and the next are of the last search's scope.
  std::vector<Move> asked_;
  float center_ = 0;
  Allowance allowance_;
};

}  // namespace hornbeam::go
