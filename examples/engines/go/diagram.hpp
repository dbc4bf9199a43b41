#pragma once

#include <string>
#include <vector>

#include "hornbeam/games/go/position.hpp"

namespace hornbeam::go_engine {

/// What a diagram shows beside the stones.
struct Marks {
  std::vector<go::Move> candidates{};    ///< The first nine are numbered.
  std::vector<float> black_ownership{};  ///< Empty, or one for each point.
  bool colour = false;
};

/// Black is X and White O, with the last move in brackets. A point that one of them is expected to
/// get is x or o, and a stone that is expected to die has a ! after it.
std::vector<std::string> diagram(const go::Position& position, const Marks& marks = {});

/// From the top, with X for Black, O for White and a dot for an empty point.
std::vector<std::string> board_rows(const go::Position& position);

}  // namespace hornbeam::go_engine
