#pragma once

#include <algorithm>
#include <vector>

#include "hornbeam/games/chess/position.hpp"

#include "engines/common/match/openings.hpp"

namespace hornbeam::chess_engine {

struct OpeningStyle {
  static bool sensible(const chess::Position& /*position*/, chess::Move /*move*/) { return true; }
  /// UCI has no null move that every engine takes.
  static bool playable(const chess::Position& position) {
    const std::vector<chess::Move> moves = position.moves();
    return !position.ending() && std::count(moves.begin(), moves.end(), chess::Move{}) == 0;
  }
};

using Openings = tools::Openings<chess::Position, OpeningStyle>;

}  // namespace hornbeam::chess_engine
