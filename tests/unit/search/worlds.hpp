#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "games.hpp"
#include "support/synthetic_returns.hpp"

/// With priors that are not rounded. The tests of rewards and chance share it, to compile it once.
template <class G>
using Exact = Search<G, hornbeam::Puct, hornbeam::FloatPriors>;

template <class G>
std::vector<typename G::Move> legal_moves_of(const G& position) {
  hornbeam::MoveList<typename G::Move> moves;
  position.legal_moves(moves);
  return {moves.begin(), moves.end()};
}

/// Six players, each with rewards of its own. It can be made to break a promise after three moves.
struct Crowd : SyntheticReturns<hornbeam::PlayerReturns<6>> {
  enum class Fault { none, negative, sum, player, reward };

  Fault fault = Fault::none;
  int played = 0;

  [[nodiscard]] bool breaks(Fault kind) const { return fault == kind && played == 3; }
  [[nodiscard]] int to_move() const { return breaks(Fault::player) ? 6 : player; }
  [[nodiscard]] float probability(Move outcome) const {
    if (breaks(Fault::negative)) return -0.5f;
    return SyntheticReturns::probability(outcome) * (breaks(Fault::sum) ? 0.5f : 1);
  }
  Value play(Move move) {
    Value reward = SyntheticReturns::play(move);
    ++played;
    if (breaks(Fault::reward)) reward[4] = NAN;
    return reward;
  }
  [[nodiscard]] std::string move_text(Move move) const {
    return (chance ? "o" : "a") + std::to_string(move);
  }
};

template <>
struct hornbeam::GameTraits<Crowd>
    : hornbeam::Traits<{.move_text = true, .rewards = true, .chance = true},
                       hornbeam::PlayerReturns<6>> {};

/// The tree's moves, visits and values, depth first.
template <class View>
void list_tree(const View& node, std::vector<double>& numbers) {
  numbers.insert(numbers.end(), {static_cast<double>(node.visits()), node.value()});
  for (const View& child : node.children()) {
    numbers.insert(numbers.end(), {static_cast<double>(child.move()), child.reward()});
    list_tree(child, numbers);
  }
}

template <class G>
std::vector<double> tree_of(const Exact<G>& search) {
  std::vector<double> numbers;
  list_tree(search.root(), numbers);
  return numbers;
}
