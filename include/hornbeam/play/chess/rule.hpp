#pragma once

#include "hornbeam/core/values.hpp"
#include "hornbeam/search/options.hpp"
#include "hornbeam/search/puct.hpp"

/// Lc0's search, as settings of ours.
namespace hornbeam::chess {

inline constexpr Puct lc0_puct{.c_init = 1.745f,
                               .c_base = 38739,
                               .c_factor = 3.894f,
                               .first_play = {.reduction = 0.33f},
                               .count_own_visit = false};

inline constexpr MovesLeftEffect lc0_moves_left{.slope = 0.0027f};

inline SearchOptions lc0_search() {
  return {.play_on = true, .kept_moves = 8, .proofs = Proofs::shortest, .twofold_draws = true};
}

}  // namespace hornbeam::chess
