#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "hornbeam/core/error.hpp"
#include "hornbeam/core/game.hpp"
#include "hornbeam/play/match/game.hpp"
#include "hornbeam/play/match/schedule.hpp"

namespace hornbeam {

/// Plays each opening twice, with the sides swapped and the same random numbers for the dice, and
/// starts the list again if it runs out. The greater score wins. A player's exception ends the
/// match and reaches the caller, with all threads joined.
template <Game G>
MatchScore play_match(const std::vector<G>& openings,
                      const std::type_identity_t<MakePlayer<G>>& first,
                      const std::type_identity_t<MakePlayer<G>>& second,
                      const MatchOptions& options = {}) {
  static_assert(player_count<G> == 2 || trait_flags<G>.run_time_rules,
                "play_match is for two players; play_series for any number");
  if (openings.empty()) throw Error("a match needs at least one opening");
  if (const int players = traits_of(openings.front()).players; players != 2) {
    throw Error("a match is for two players, but the game has " + std::to_string(players) +
                ". Play a series.");
  }

  const std::array entrants{first, second};
  MatchSchedule schedule(options);
  return schedule.run([&] {
    while (const std::optional<std::size_t> number = schedule.next()) {
      detail::MatchGame<G> game(openings, *number, options.seed);
      if (!game.play(entrants, options.max_moves, [&] { return schedule.stopped(); })) return;
      const double own = game.scores[0];
      const double other = game.scores[1];
      const int by_score = own > other ? 1 : own < other ? -1 : 0;
      const int result = !game.resigned ? by_score : *game.resigned == 0 ? -1 : 1;
      schedule.finish({*number, result}, options.progress);
    }
  });
}

}  // namespace hornbeam
