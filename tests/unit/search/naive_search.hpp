#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "hornbeam/hornbeam.hpp"

/// MCTS as a textbook has it: one playout at a time, a position in each node, doubles throughout.
/// It shares no code with the library's search.
namespace naive {

template <class G>
struct Node {
  G position;
  typename G::Move move{};
  double prior = 0;
  int visits = 0;
  double value = 0;  ///< For the player to move here.
  double amaf_sum = 0;
  int amaf_count = 0;
  std::vector<Node> children{};  ///< Most probable first; empty until it is evaluated.

  [[nodiscard]] double q(const Node& child) const {
    return child.position.to_move() == position.to_move() ? child.value : -child.value;
  }

  void expand(const std::vector<float>& priors) {
    hornbeam::MoveList<typename G::Move> moves;
    position.legal_moves(moves);
    double sum = 0;
    for (const float weight : priors) sum += weight;
    for (std::size_t i = 0; i < moves.size(); ++i) {
      children.push_back(
          {position, moves[i], priors.empty() ? 1.0 / moves.size() : priors[i] / sum});
      children.back().position.play(moves[i]);
    }
    std::ranges::stable_sort(children, std::greater(), &Node::prior);
  }

  template <class Score>
  Node& best(Score score) {
    return *std::ranges::max_element(children, {}, score);
  }
};

/// `twin` has `select(node)`, `evaluate(leaf)` and `backed_up(node, child, result)`, which sets the
/// node's value. Returns the playout's result for the node's player.
template <class G, class Twin>
double playout(Node<G>& node, Twin& twin) {
  ++node.visits;
  if (const auto outcome = node.position.outcome()) {
    return node.value = outcome->value_for(node.position.to_move());
  }
  if (node.children.empty()) return node.value = twin.evaluate(node);
  Node<G>& child = twin.select(node);
  const double below = playout(child, twin);
  const double result = child.position.to_move() == node.position.to_move() ? below : -below;
  twin.backed_up(node, child, result);
  return result;
}

template <class G, class Twin>
Node<G> search(const G& position, Twin twin, int visits) {
  Node<G> root{position};
  while (root.visits < visits) playout(root, twin);
  return root;
}

/// The number of nodes whose visits differ, or whose value does by more than rounding.
template <class G, class View>
int differences(const Node<G>& node, const View& view) {
  int found = view.visits() != static_cast<std::uint64_t>(node.visits) ||
              std::abs(view.value() - node.value) > 1e-4;
  for (const View& child : view.children()) {
    const auto twin = std::ranges::find(node.children, child.move(), &Node<G>::move);
    found += twin == node.children.end() ? 1 : differences(*twin, child);
  }
  return found;
}

}  // namespace naive
