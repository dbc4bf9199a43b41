#pragma once

#include <hornbeam/nn/encoder.hpp>

#include "../own_game/connect_four.hpp"

/// All that our own networks, ONNX models, self-play, training and Python need of a game. Symmetry
/// 1 is the mirror image.
struct ConnectFourEncoder {
  using Game = ConnectFour;

  static hornbeam::Layout layout() {
    return {.game = "connect-four",
            .width = 7,
            .height = 6,
            .planes = 3,
            .actions = 7,
            .symmetries = 2};
  }

  static void encode(const Game& game, int symmetry, hornbeam::Input input) {
    for (const int plane : {0, 1}) {  // The mover's discs, then the other's.
      game.for_each_disc(game.to_move() ^ plane, [&](Game::Move column, int row) {
        input.set(plane, action(game, column, symmetry), row);
      });
    }
    input.fill(2);  // Shows where the board ends.
  }

  static int action(const Game& /*game*/, Game::Move column, int symmetry) {
    return symmetry == 0 ? column : Game::columns - 1 - column;
  }
};
