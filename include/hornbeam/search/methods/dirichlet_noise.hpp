#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <vector>

#include "hornbeam/core/random.hpp"
#include "hornbeam/search/methods/hooks.hpp"
#include "hornbeam/search/options.hpp"

namespace hornbeam::detail {

/// AlphaZero's exploration: mixes a Dirichlet sample into the priors that `RootSettings` has
/// listed.
template <class S>
class DirichletNoise {
 public:
  explicit DirichletNoise(Paths<S>& paths) : search_(paths.search) {}
  static bool is_on(const S& search) { return search.options.noise.fraction > 0; }

  [[gnu::noinline]] void on(const hook::RootReady<S>& at) {
    if (at.node.frontier().chance) return;
    const RootNoise& noise = search_.options.noise;
    auto& moves = search_.root_moves.by_rank;
    Random random(combine(search_.seed(), 'n'));
    std::vector<double> sample(moves.size());
    double sum = 0;
    for (double& x : sample) {
      x = std::max(random.gamma(noise.alpha), std::numeric_limits<double>::min());
      sum += x;
    }
    for (std::size_t i = 0; i < moves.size(); ++i) {
      moves[i].prior = (1 - noise.fraction) * moves[i].prior +
                       noise.fraction * static_cast<float>(sample[i] / sum);
    }
  }

 private:
  S& search_;
};

}  // namespace hornbeam::detail
