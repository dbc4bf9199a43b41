#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

// A node opens its moves from the greatest prior down, equal ones in the game's order. Finding one
// successor when it is needed is cheaper than sorting, because few of a node's moves are ever
// opened. Packed priors keep their order, so these functions work on the integers.
namespace hornbeam::detail {

template <class Bits>
std::size_t position_of(std::span<const Bits> priors, Bits wanted, std::size_t from = 0) {
  return static_cast<std::size_t>(std::find(priors.begin() + from, priors.end(), wanted) -
                                  priors.begin());
}

/// The move that is opened after move `last`, or the number of moves if there is none.
template <class Bits>
std::size_t next_to_open(std::span<const Bits> priors, std::size_t last) {
  const Bits bound = priors[last];
  const std::size_t equal = position_of(priors, bound, last + 1);
  if (equal < priors.size()) return equal;
  Bits best = -1;
  for (const Bits prior : priors) best = std::max(best, prior < bound ? prior : Bits{-1});
  return position_of(priors, best);
}

}  // namespace hornbeam::detail
