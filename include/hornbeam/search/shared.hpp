#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "hornbeam/core/game.hpp"
#include "hornbeam/core/random.hpp"
#include "hornbeam/search/tree_state.hpp"

namespace hornbeam::detail {

/// A cheap hash of the way to a node, which begins with the search's seed and gives the leaf's.
constexpr std::uint64_t path_to_child(std::uint64_t path, std::uint32_t number) {
  return (path + number + 1) * 0xD1342543DE82EF95;
}

/// Lets playouts start only while they fit under the limit on visits, so that the limit is exact at
/// any thread count and no count wraps. Relaxed: a ticket guards no data.
class alignas(64) Tickets {
 public:
  /// The first `assured` may pass `bound`, but none passes `limit`.
  std::uint32_t take(std::uint32_t wanted, std::uint64_t limit, std::uint64_t bound,
                     std::uint32_t assured) {
    std::uint64_t issued = issued_.load(relaxed);
    while (issued < limit && (issued < bound || assured > 0)) {
      const std::uint64_t end = std::min(limit, std::max(bound, issued + assured));
      const std::uint64_t granted = std::min<std::uint64_t>(wanted, end - issued);
      if (issued_.replace(issued, issued + granted, relaxed)) {
        return static_cast<std::uint32_t>(granted);
      }
    }
    return 0;
  }

  void give_back(std::uint32_t count) {
    if (count > 0) issued_.subtract(count, relaxed);
  }
  void restart(std::uint64_t visits) { issued_.store(visits, relaxed); }

 private:
  Atomic<std::uint64_t> issued_{};
};

/// What all threads of one search share.
template <class G, class Rule, class Priors>
struct Shared : StateOf<G, Priors> {
  using State = StateOf<G, Priors>;
  using Move = typename G::Move;
  using Tree = typename State::Tree;
  using State::options;
  using State::root_moves;
  using State::tree;

  Shared(G root, const SearchOptions& search_options, Rule selection)
      : position(std::move(root)), rule(std::move(selection)) {
    options = search_options;
    this->mover_wins = OptsInToMoverWins<G>;
  }

  // Written only while no batch is out.
  G position;
  Rule rule;
  std::vector<Move> allowed;       ///< The root's moves; all of them if empty.
  std::vector<float> root_priors;  ///< In the game's order; if empty, the evaluator's hold.
  std::uint64_t version = 0;       ///< Changes with `position`.
  bool game_over = false;

  Tickets tickets;

  [[nodiscard]] std::uint64_t seed() const { return combine(options.seed, version); }

  [[nodiscard]] bool allows(Move move) const {
    return allowed.empty() || std::find(allowed.begin(), allowed.end(), move) != allowed.end();
  }

  /// With the number of moves from the root, so that the graph has no cycle, whatever the game.
  [[nodiscard]] std::uint64_t key_of(const G& reached, std::uint32_t depth) const {
    if constexpr (OptsInToKey<G>) return combine(reached.transposition_key(), this->ply + depth);
    return 0;
  }

  /// Noise, other priors and a restriction change the order of the root's moves, so with any of
  /// them all are opened.
  void prepare_root(Body& body, std::span<const Move> moves, typename Tree::Purse& purse) {
    root_moves.clear();
    this->kept_visits = std::max<std::uint64_t>(tree.root().counts().visits(), 1);
    if (allowed.empty() && root_priors.empty() && options.noise.fraction == 0 && !options.gumbel)
      return;
    tree.open_all(body, moves, purse);
    const float fraction = options.noise.fraction;
    const std::vector<double> noise = dirichlet(moves.size());
    Random random(combine(seed(), 'g'));
    tree.for_each_child(body, body.frontier(), [&](const auto& child, Index, std::uint32_t number) {
      const float prior = root_priors.empty() ? Priors::unpack(child.prior)
                                              : root_priors[place_of(child.move, moves)];
      root_moves.push_back(
          {.prior = (1 - fraction) * prior + fraction * static_cast<float>(noise[number]),
           .gumbel = options.gumbel ? gumbel_noise(moves, child.move, random) : 0,
           .kept_visits = child.counts().visits(),
           .excluded = !allows(child.move)});
    });
  }

 private:
  static std::size_t place_of(Move move, std::span<const Move> moves) {
    return std::find(moves.begin(), moves.end(), move) - moves.begin();
  }

  float gumbel_noise(std::span<const Move> moves, Move move, Random& random) const {
    const Gumbel& gumbel = *options.gumbel;
    if (gumbel.noise.size() == moves.size()) {
      return gumbel.noise[place_of(move, moves)];
    }
    return gumbel.noise_scale * static_cast<float>(-std::log(-std::log(random.uniform())));
  }

  [[nodiscard]] std::vector<double> dirichlet(std::size_t size) const {
    Random random(combine(seed(), 'n'));
    std::vector<double> sample(size);
    if (options.noise.fraction == 0) return sample;
    double sum = 0;
    for (double& x : sample) {
      x = std::max(random.gamma(options.noise.alpha), std::numeric_limits<double>::min());
      sum += x;
    }
    for (double& x : sample) x /= sum;
    return sample;
  }
};

}  // namespace hornbeam::detail
