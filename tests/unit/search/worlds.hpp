#pragma once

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
