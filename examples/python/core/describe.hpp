#pragma once

#include <algorithm>
#include <vector>

#include "python/core/game_spec.hpp"

// From a game's own types to those of findings.hpp.
namespace hornbeam::python {

template <class Spec, class G = typename Spec::G>
std::vector<AnyMove> names_of_line(const Spec& spec, const G& root,
                                   const std::vector<typename G::Move>& line) {
  std::vector<AnyMove> all{spec.name(root, line.front())};
  if (line.size() == 1) return all;
  G position = root;
  for (std::size_t i = 1; i < line.size(); ++i) {
    position.play(line[i - 1]);
    MoveList<typename G::Move> legal;
    position.legal_moves(legal);
    if (!legal.contains(line[i])) break;  // In a graph, the line may be another history's.
    all.push_back(spec.name(position, line[i]));
  }
  return all;
}

template <class Spec, class G = typename Spec::G>
Findings describe(const Spec& spec, const G& root, const Report<G>& report) {
  const int player = root.to_move();
  Findings found{estimate_for(spec.encoder, report.value, player),
                 spec.numbers(report.value, player),
                 {},
                 report.visits,
                 report.counters,
                 report.elapsed.count(),
                 report.utility,
                 report.own_utility,
                 report.memory_bytes,
                 report.stop_reason,
                 report.proof,
                 report.chance};
  for (const MoveReport<G>& move : report.moves) {
    std::vector<AnyMove> line = names_of_line(spec, root, move.line);
    found.moves.push_back({spec.name(root, move.move), move.visits, move.prior, move.policy,
                           estimate_for(spec.encoder, move.value, player), std::move(line),
                           spec.numbers(move.value, player), move.utility, move.own_utility,
                           move.score, move.prior_bonus, move.game_over, move.proof,
                           move.proof_moves});
  }
  return found;
}

template <class Spec, class G = typename Spec::G>
std::vector<NodeFinding> describe_children(const Spec& spec, G position, const AnyTree<G>& tree,
                                           const NodePath& path) {
  std::vector<typename G::Move> line;
  MoveList<typename G::Move> legal;
  for (const std::size_t place : path) {
    position.legal_moves(legal);
    if (place >= legal.size()) return {};
    position.play(line.emplace_back(legal[place]));
    legal.clear();
  }
  const std::vector<NodeCopy<G>> children = tree.children(line);
  if (!children.empty()) position.legal_moves(legal);
  std::vector<NodeFinding> all;
  for (const NodeCopy<G>& child : children) {
    const std::size_t place = std::ranges::find(legal, child.move) - legal.begin();
    if (place == legal.size()) continue;  // In a graph, the move may be another history's.
    all.push_back({spec.name(position, child.move), place, child.visits, child.prior, child.utility,
                   child.to_move, child.game_over, child.chance,
                   estimate_for(spec.encoder, child.value, child.to_move),
                   spec.numbers(child.value, child.to_move),
                   spec.numbers(child.reward, position.to_move())});
  }
  return all;
}

}  // namespace hornbeam::python
