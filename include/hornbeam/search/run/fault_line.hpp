#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "hornbeam/core/game.hpp"
#include "hornbeam/search/playout/paths.hpp"

namespace hornbeam::detail {

/// For a `GameFault`: the moves from the root to this step.
template <class S>
[[gnu::cold]] std::string line_to_step(const Paths<S>& paths, std::uint32_t index) {
  std::vector<typename S::Move> moves;
  for (; paths.steps[index].depth > 0; index = paths.steps[index].parent)
    moves.push_back(paths.steps[index].edge->move);
  std::ranges::reverse(moves);
  return line_text<typename S::Game>(paths.search.position, moves);
}

}  // namespace hornbeam::detail
