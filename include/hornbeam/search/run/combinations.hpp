#pragma once

#include <cmath>
#include <string>

#include "hornbeam/core/error.hpp"
#include "hornbeam/core/game.hpp"
#include "hornbeam/search/options.hpp"

// Which methods a game can have. Those that it cannot are refused by name.
namespace hornbeam::detail {

inline void need(bool wanted, bool possible, const char* message) {
  if (wanted && !possible) throw Error(message);
}

template <class G>
void check_proofs_fit(const SearchOptions& options, const TraitFlags& has) {
  const bool chance = has.chance || has.learned_chance;
  const bool proofs = options.proofs != Proofs::none;
  need(proofs, !chance, "proofs cannot be combined with chance, where no result is certain");
  need(
      proofs, !HasReturns<ValuesOf<G>>,
      "proofs cannot be combined with rewards or returns: they know only a win, a draw and a loss");
  need(proofs, is_zero_sum<ValuesOf<G>>,
       "proofs cannot be combined with a value for each player: one player's loss must be the "
       "other's win");
  need(options.twofold_draws, has.repetition,
       "twofold_draws needs a game with the trait `repetition`");
  need(options.twofold_draws, !chance && !HasReturns<ValuesOf<G>>,
       "twofold_draws cannot be combined with chance or with returns, where a position that comes "
       "back is no draw");
}

template <class G>
void check_recompute_fits(const Recompute& recompute, const TraitFlags& has) {
  need(recompute.transpositions, has.transposition_key,
       "transpositions need a game with the trait `transposition_key`");
  need(recompute.transpositions, !OptsInToDynamics<G>,
       "transpositions cannot be combined with learned dynamics, where each way to a position has "
       "its own state");
  need(recompute.subtree_bias > 0, has.pattern_key && CanShift<ValuesOf<G>>,
       "subtree_bias needs a game with the trait `pattern_key`, and values with `shifted`");
  need(recompute.uncertainty > 0, KnowsUncertainty<ValuesOf<G>>,
       "uncertainty weighting needs values with `uncertainty`");
  need(recompute.value_weighting > 0 || recompute.noise_pruning > 0, !HasReturns<ValuesOf<G>>,
       "value_weighting and noise_pruning cannot be combined with returns: their constants are for "
       "utilities from -1 to 1");
}

template <class G>
void check_options_fit(const SearchOptions& options, const G& position) {
  const TraitFlags has = traits_of(position).flags;
  need(OptsInToDynamics<G>, options.payload_bytes > 0,
       "learned dynamics need `payload_bytes`: the size of the state in each node");
  check_proofs_fit<G>(options, has);
  if (options.recompute) check_recompute_fits<G>(*options.recompute, has);
}

template <class G, class Rule>
void check_rule([[maybe_unused]] const Rule& rule) {
  if constexpr (!is_zero_sum<ValuesOf<G>> && requires { rule.variance_scaling != 0; }) {
    need(rule.variance_scaling != 0, false,
         "variance_scaling cannot be combined with a value for each player");
  }
}

template <class M>
void check_values([[maybe_unused]] const M& values) {
  if constexpr (HasReturns<M>) {
    require(values.discount >= 0 && values.discount <= 1, "discount", "from 0 to 1",
            values.discount);
    require(values.least_spread >= 1e-15f && std::isfinite(values.least_spread), "least_spread",
            "finite and at least 1e-15", values.least_spread);
  }
}

}  // namespace hornbeam::detail
