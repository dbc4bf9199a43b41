#pragma once

#include <cstdint>
#include <string>

#include "hornbeam/play/data/record.hpp"

namespace fuzz {

/// A game in which each player makes the first legal move, and thinks less of the last.
template <class Encoder>
hornbeam::GameRecord short_record(const std::string& start, int moves) {
  hornbeam::GameRecord game{.start = start, .result = 1, .finish = hornbeam::Finish::adjudicated};
  auto position = Encoder::start(start);
  for (int i = 0; i < moves; ++i) {
    hornbeam::MoveList<typename Encoder::Game::Move> legal;
    position.legal_moves(legal);
    const auto first = static_cast<std::int16_t>(Encoder::action(position, legal[0], 0));
    const auto last = static_cast<std::int16_t>(Encoder::action(position, *(legal.end() - 1), 0));
    game.moves.push_back({first, 5, {0.5f, 0.25f, 30}, {}, {}, {{first, 3}, {last, 1}}});
    position.play(legal[0]);
  }
  return game;
}

}  // namespace fuzz
