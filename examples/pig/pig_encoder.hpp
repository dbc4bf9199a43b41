#pragma once

#include <hornbeam/nn/encoder.hpp>

#include "pig.hpp"

/// Pig has no board, so each plane is one number. The players come in the order in which they move
/// next, as they do in the network's values.
struct PigEncoder {
  using Game = Pig;

  static hornbeam::Layout layout() {
    return {.game = "pig", .width = 1, .height = 1, .planes = 7, .actions = 2};
  }

  static void encode(const Pig& game, hornbeam::Input input) {
    const auto in_turns = [](int points) { return static_cast<float>(points) / 20; };
    for (int i = 0; i < 3; ++i) {
      input.fill(i, in_turns(game.goal - game.banked[(game.player + i) % 3]) - 2);
    }
    input.fill(3, in_turns(game.sum));
    input.fill(4, game.sum == 0 ? 1 : 0);
    input.fill(5, game.banked[game.player] + game.sum >= game.goal ? 1 : 0);
    input.fill(6, game.rolling ? 1 : 0);
  }

  /// The faces of the die need no actions.
  static int action(const Pig& /*game*/, Pig::Move move) { return move == Pig::roll ? 0 : 1; }
};
