#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "hornbeam/search/report.hpp"
#include "hornbeam/search/run/ranking.hpp"
#include "hornbeam/search/run/root_choice.hpp"
#include "hornbeam/search/run/search_state.hpp"

namespace hornbeam::detail {

/// Turns a tree, which may be growing meanwhile, into a report.
template <class S>
class Reporter {
 public:
  using G = typename S::Game;

  Reporter(S& search, std::size_t max_line) : paths_{search}, max_line_(max_line) {
    methods_.read_options();
  }

  [[nodiscard]] Report<G> report() {
    Report<G> report{.memory_bytes = tree_.arena().used_bytes()};
    if (search_.game_over) {
      report.value = search_.values.of_outcome(*search_.position.outcome(), player_);
      report.utility = report.own_utility = search_.values.utility(report.value, player_);
      return report;
    }
    report.chance = chance_moves(search_.position);
    MoveList<Move> legal;
    search_.position.legal_moves(legal);
    if (const Index link = tree_.root().link.load(acquire); is_node(link)) {
      describe_root(tree_.node(link), legal, report);
      if (search_.options.proofs != Proofs::none) add_proof(tree_.node(link), report);
    } else {
      list_unevaluated(legal, report);
    }
    if (!report.moves.empty()) report.best_move = report.moves.front().move;
    return report;
  }

 private:
  using Move = typename G::Move;
  using Edge = typename S::Edge;

  static_assert(unknown_proof_moves == Bounds::won - 1);

  static Proof proof_of(Bounds bounds) {
    if (!bounds.proven()) return Proof::none;
    return bounds.wins() ? Proof::win : bounds.loses() ? Proof::loss : Proof::draw;
  }

  /// Nobody chooses an outcome of chance, so its value does not count.
  static Standing standing_of(const MoveReport<G>& move, bool chance) {
    if (chance) return {.visits = move.visits, .prior = move.prior};
    return {.merit = proven_merit(move.proof, move.proof_moves),
            .visits = move.visits,
            .utility = move.utility,
            .prior = move.prior,
            .game_over = move.game_over};
  }

  void list_unevaluated(const MoveList<Move>& legal, Report<G>& report) const {
    std::vector<float> priors(legal.size());
    if constexpr (OptsInToChance<G>) {
      if (report.chance) write_probabilities<G>(search_.position, legal, priors);
    }
    for (std::size_t i = 0; i < legal.size(); ++i) {
      if (!search_.root_moves.allows(legal[i])) continue;
      report.moves.push_back({.move = legal[i], .prior = priors[i], .line = {legal[i]}});
    }
  }

  void describe_root(Node& root, const MoveList<Move>& legal, Report<G>& report) {
    children_.read(tree_.root(), root, 0);
    children_.parent.seed = search_.seed();
    report.visits = tree_.root().counts().visits();
    report.value = tree_.root().value();
    report.utility = children_.parent.utility;
    report.own_utility = children_.parent.own_utility;
    methods_.call(hook::Describe<S>{children_});
    const std::vector<ChildStats> stats = stats_in_game_order(root, legal);
    std::vector<MoveReport<G>> moves;
    std::vector<Standing> standings;
    std::vector<ChildStats> allowed;
    for (std::size_t i = 0; i < legal.size(); ++i) {
      if (!search_.root_moves.allows(legal[i])) continue;
      allowed.push_back(stats[i]);
      moves.push_back(describe_move(legal[i], stats[i], report));
      standings.push_back(standing_of(moves.back(), report.chance));
    }
    add_visit_shares(moves);
    if (!report.chance) {
      add_scores(allowed, moves);
      RootChoice<S> choice{children_.parent, allowed, moves, standings};
      if (!methods_.call(hook::ChooseMove<S>{choice})) choice.decide_by(search_.rule);
    }
    for (const std::size_t i : ranked(standings)) report.moves.push_back(std::move(moves[i]));
  }

  /// Of every legal move, with or without an edge.
  [[nodiscard]] std::vector<ChildStats> stats_in_game_order(Node& root,
                                                            const MoveList<Move>& legal) {
    const auto priors = tree_.priors(root, legal.size());
    std::vector<std::size_t> by_rank(legal.size());
    std::iota(by_rank.begin(), by_rank.end(), 0);
    std::ranges::sort(by_rank, {}, [&](std::size_t i) { return std::pair(-priors[i], i); });
    if (children_.is_chance()) follow_edges(legal, by_rank);
    std::vector<ChildStats> stats(legal.size());
    for (std::uint32_t rank = 0; rank < legal.size(); ++rank) {
      stats[by_rank[rank]] = {.prior = S::Storage::unpack(priors[by_rank[rank]]), .rank = rank};
    }
    for (const ChildStats& child : children_.all()) stats[by_rank[child.rank]] = child;
    return stats;
  }

  /// Equally probable outcomes are not opened in the game's order.
  void follow_edges(const MoveList<Move>& legal, std::vector<std::size_t>& by_rank) {
    for (const ChildStats& child : children_.all()) {
      const Edge* edge = children_.edge(child);
      if (edge == nullptr) continue;
      const auto place = std::ranges::find(by_rank, edge->move, [&](auto i) { return legal[i]; });
      std::swap(*place, by_rank[child.rank]);
    }
  }

  [[nodiscard]] MoveReport<G> describe_move(Move move, const ChildStats& stats,
                                            const Report<G>& root) const {
    const Edge* edge = children_.edge(stats);
    MoveReport<G> report =
        edge != nullptr ? summarise(*edge, player_) : MoveReport<G>{.move = move};
    report.prior = stats.prior;
    report.line = edge != nullptr ? line_from(*edge) : std::vector{move};
    if (report.visits == 0) {
      std::tie(report.value, report.utility) = std::tie(root.value, root.utility);
      return report;
    }
    if (report.proof != Proof::none)
      set_value(report, Prover(search_).exact_value(*edge), *edge, player_);
    if (report.game_over) report.own_utility = report.utility;
    if (const Index link = edge->link.load(acquire); is_node(link))
      report.own_utility = own_utility_of(*edge, tree_.node(link));
    return report;
  }

  /// A node keeps only the utility of its own player.
  [[nodiscard]] std::optional<float> own_utility_of(const Edge& edge, const Node& node) const {
    const bool same_player = edge.counts().player() == player_;
    if (!same_player && !is_zero_sum<typename S::Values>) return std::nullopt;
    const float utility = same_player ? node.utility() : -node.utility();
    if constexpr (HasReturns<typename S::Values>) {
      const auto [reward, discount] = edge.transition();
      return search_.values.utility(reward, player_) + discount * utility;
    }
    return utility;
  }

  void add_scores([[maybe_unused]] const std::vector<ChildStats>& stats,
                  [[maybe_unused]] std::vector<MoveReport<G>>& moves) const {
    if constexpr (SelectionRule<typename S::Rule, NodeStats<S>>) {
      const auto score = search_.rule.scorer(children_.parent);
      for (std::size_t i = 0; i < moves.size(); ++i) {
        ChildStats child = stats[i];
        moves[i].score = score(child);
        if (child.visits == 0 && std::isnan(moves[i].score)) {
          throw Error(
              "the selection rule scores a move with no visits as NaN, so it is never tried");
        }
        child.prior = 0;
        moves[i].prior_bonus = moves[i].score - score(child);
      }
    }
  }

  static void add_visit_shares(std::vector<MoveReport<G>>& moves) {
    double visits = 0;
    for (const MoveReport<G>& move : moves) visits += static_cast<double>(move.visits);
    for (MoveReport<G>& move : moves) {
      move.policy = visits > 0 ? static_cast<float>(move.visits / visits) : move.prior;
    }
  }

  void add_proof(const Node& root, Report<G>& report) const {
    const Proof proof = proof_of(Prover(search_).of_root(root));
    const auto shown = std::ranges::find(report.moves, proof, &MoveReport<G>::proof);
    if (proof == Proof::none || shown == report.moves.end()) return;  // Or it came just now.
    std::tie(report.proof, report.value, report.utility) =
        std::tie(proof, shown->value, shown->utility);
  }

  void set_value(MoveReport<G>& move, const ValueOf<G>& value, const Edge& edge, int player) const {
    move.value = edge.carry_up(search_.values, value, edge.counts().player(), player);
    move.utility = search_.values.utility(move.value, player);
  }

  [[nodiscard]] MoveReport<G> summarise(const Edge& edge, int player) const {
    // Before the value, which is exact once it is proven. In a graph, another path may know more.
    const bool known =
        edge.counts().proven() || (search_.is_graph() && search_.options.proofs != Proofs::none);
    const Bounds bounds = known ? Prover(search_).of_move(edge, player) : Bounds{};
    const Counts counts = edge.counts();
    MoveReport<G> move{.move = edge.move,
                       .visits = counts.visits(),
                       .in_flight = counts.in_flight(),
                       .prior = S::Storage::unpack(edge.prior)};
    if (move.visits == 0) return move;
    set_value(move, edge.value(), edge, player);
    move.game_over = is_game_over(edge.link.load(acquire));
    move.proof = proof_of(bounds);
    move.proof_moves = bounds.wins() || bounds.loses() ? bounds.distance() : 0;
    return move;
  }

  /// The principal variation.
  [[nodiscard]] std::vector<Move> line_from(const Edge& first) const {
    std::vector<Move> line{first.move};
    std::vector<const Edge*> replies;
    std::vector<Standing> standings;
    for (const Edge* edge = &first; line.size() < max_line_; line.push_back(edge->move)) {
      const Index link = edge->link.load(acquire);
      if (!is_node(link)) break;
      replies.clear();
      standings.clear();
      tree_.for_each_child(tree_.node(link), [&](const Edge& child, auto, auto) {
        if (child.counts().visits() == 0) return;
        replies.push_back(&child);
        standings.push_back(standing_of(summarise(child, edge->counts().player()),
                                        tree_.node(link).frontier().chance));
      });
      if (replies.empty()) {
        if (Bounds::of(tree_.node(link)) == Bounds::win_in_one()) add_winning_move(line);
        break;
      }
      edge = replies[ranked(standings).front()];
    }
    return line;
  }

  /// The search saw it without giving it an edge.
  void add_winning_move(std::vector<Move>& line) const {
    PositionStack<G> positions;
    auto mark = positions.start(search_.position, 0);
    MoveList<Move> moves;
    search_.position.legal_moves(moves);
    for (const Move move : line) {
      if (!moves.contains(move)) return;  // In a graph, the line may be another history's.
      mark = positions.enter(mark, move, true);
      moves.clear();
      positions.at(mark).legal_moves(moves);
    }
    if (const auto win = find_winning_move<G>(positions, mark, moves, search_.values)) {
      line.push_back(win->move);
    }
  }

  Paths<S> paths_;  ///< For the methods; it sends no playouts.
  std::size_t max_line_;
  typename S::Methods methods_{paths_};
  const S& search_ = paths_.search;
  const typename S::Tree& tree_ = search_.tree;
  const int player_ = checked_player(search_.position);
  Children<S> children_{search_};
};

}  // namespace hornbeam::detail
