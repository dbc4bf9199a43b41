#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "hornbeam/core/batch.hpp"
#include "hornbeam/core/evaluation.hpp"
#include "hornbeam/games/go/position.hpp"

/// A Go search needs its root's evaluation before it starts, to centre the score utility. These
/// hand that evaluation to the tree, so that the network does not run again.
namespace hornbeam::go {

/// Gives an empty tree its first visit. `batch` must be empty, and of the evaluator that will
/// search.
template <class Search>
void seed_root(Search& search, Batch<Position>& batch, const Evaluation<Position>& root) {
  search.gather(batch, {.visits = 1});
  if (batch.empty()) return;  // The evaluator or its cache has answered on the spot.
  const Result<Position> result = batch.results()[0];
  std::ranges::copy(root.priors, result.priors().begin());
  result.value() = root.value;
  std::copy_n(root.payload.begin(), std::min(root.payload.size(), result.payload().size()),
              result.payload().begin());
  batch.apply();
}

/// Makes the search select by the priors of `root`. A root that was kept from an earlier search has
/// those of a leaf, which a network is asked for in another way.
template <class Search>
void use_root_priors(Search& search, const Evaluation<Position>& root) {
  const int width = search.position().width();
  const int height = search.position().height();
  std::vector<float> wanted(width * height + 1);
  for (std::size_t i = 0; i < root.moves.size(); ++i)
    wanted[root.moves[i].index(width, height)] = root.priors[i];
  // Other priors give every move of the root a node, which slows each playout. So they are set only
  // if they differ by more than the tree's rounding.
  const auto differs = [&](const auto& move) {
    const float prior = wanted[move.move.index(width, height)];
    return std::abs(move.prior - prior) > 0.01f * prior + 1e-6f;
  };
  if (std::ranges::any_of(search.report().moves, differs)) search.set_root_priors(root.priors);
}

}  // namespace hornbeam::go
