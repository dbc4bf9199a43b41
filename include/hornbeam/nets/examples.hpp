#pragma once

#include <cstddef>
#include <vector>

#include "hornbeam/core/game.hpp"
#include "hornbeam/core/random.hpp"
#include "hornbeam/nn/session.hpp"

namespace hornbeam::detail {

/// A graph's `examples`: positions some plies apart in a game of random moves, which is always the
/// same. `encode(position, row)` writes one.
template <class G, class Encode>
std::vector<nn::detail::Example> play_examples(G position, nn::detail::Board board,
                                               const nn::detail::InputSpec& spec, Encode encode) {
  constexpr int plies_apart = 9;
  Random random(1);
  std::vector<nn::detail::Example> examples(4, {spec, board});
  for (nn::detail::Example& example : examples) {
    for (int ply = 0; ply < plies_apart; ++ply) {
      MoveList<typename G::Move> moves;
      position.legal_moves(moves);
      if (!moves.empty()) position.play(moves[random.below(moves.size())]);
    }
    encode(position, nn::detail::row_of(example));
  }
  return examples;
}

}  // namespace hornbeam::detail
