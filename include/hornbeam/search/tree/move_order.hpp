#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <span>

#include "hornbeam/core/random.hpp"

// A node opens its moves from the greatest prior down, equal ones in the game's order. Finding one
// successor when it is needed is cheaper than sorting, because few of a node's moves are ever
// opened. Packed priors keep their order, so these functions work on the integers.
namespace hornbeam::detail {

template <class Bits>
std::size_t position_of(std::span<const Bits> priors, Bits wanted, std::size_t from = 0) {
  return static_cast<std::size_t>(std::find(priors.begin() + from, priors.end(), wanted) -
                                  priors.begin());
}

/// The first of the most probable moves below `bound`, or the number of moves if there is none.
template <class Bits>
std::size_t first_below(std::span<const Bits> priors, Bits bound) {
  Bits best = -1;
  for (const Bits prior : priors) best = std::max(best, prior < bound ? prior : Bits{-1});
  return position_of(priors, best);
}

/// The move that is opened after move `last`, or the number of moves if there is none.
template <class Bits>
std::size_t next_to_open(std::span<const Bits> priors, std::size_t last) {
  const std::size_t equal = position_of(priors, priors[last], last + 1);
  return equal < priors.size() ? equal : first_below(priors, priors[last]);
}

/// Where a chance event starts: any of its most probable outcomes.
template <class Bits>
std::size_t draw_most_probable(std::span<const Bits> priors, Random& random) {
  const Bits top = std::ranges::max(priors);
  std::size_t place = position_of(priors, top);
  for (std::size_t skip = random.below(std::ranges::count(priors, top)); skip > 0; --skip)
    place = position_of(priors, top, place + 1);
  return place;
}

/// `next_to_open` for a chance event with so many outcomes open. It goes round the most probable
/// ones in strides of the golden ratio, so that any few are spread over all.
template <class Bits>
[[gnu::noinline]] std::size_t next_outcome(std::span<const Bits> priors, std::size_t last,
                                           std::size_t opened) {
  const Bits top = std::ranges::max(priors);
  const auto ties = static_cast<std::size_t>(std::ranges::count(priors, top));
  if (opened > ties) return next_to_open(priors, last);
  if (opened == ties) return first_below(priors, top);
  std::size_t stride = priors.size() * 618 / 1000;
  while (std::gcd(stride, priors.size()) != 1) ++stride;
  do {
    last = (last + stride) % priors.size();
  } while (priors[last] != top);
  return last;
}

}  // namespace hornbeam::detail
