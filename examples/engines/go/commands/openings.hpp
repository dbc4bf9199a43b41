#pragma once

#include "hornbeam/games/go/position.hpp"

#include "engines/common/match/openings.hpp"

namespace hornbeam::go_engine {

struct OpeningStyle {
  static bool playable(const go::Position& position) { return !position.play_has_stopped(); }
  /// A stone on the first two lines would decide the pair before it began.
  static bool sensible(const go::Position& position, go::Move move) {
    const auto inside = [](int at, int size) {
      const int rim = size >= 9 ? 2 : size >= 5 ? 1 : 0;
      return at >= rim && at < size - rim;
    };
    return !move.is_pass() && inside(move.x, position.width()) && inside(move.y, position.height());
  }
};

using Openings = tools::Openings<go::Position, OpeningStyle>;

}  // namespace hornbeam::go_engine
