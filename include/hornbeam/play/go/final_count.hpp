#pragma once

#include <vector>

#include "hornbeam/play/go/counting.hpp"
#include "hornbeam/play/go/ending.hpp"

namespace hornbeam::go {

namespace detail {

/// Its dead stones are those that the rules have not credited to their owner.
inline Count count_by_rules(const Position& game) {
  Count count{.white_margin = game.no_result() ? 0 : game.white_margin()};
  const std::vector<Color> owners = game.scoring_map();
  for (int i = 0; i < game.width() * game.height() && !game.no_result(); ++i) {
    const Move point = Move::at(i % game.width(), i / game.width());
    if (game.at(point) != Color::none && owners[i] == opponent(game.at(point)))
      count.dead.push_back(point);
  }
  return count;
}

}  // namespace detail

/// Counts by the rules where those have settled the game, and otherwise by agreement.
/// `ownership_of(position)` gives the ownership for the player to move. It is asked about the
/// stones without their history: after passes, a network expects dead stones to be counted as they
/// stand.
template <class Ownership>
Count final_count(const Position& game, const Ownership& ownership_of) {
  if (game.no_result() || (game.game_over() && must_capture_dead(game)))
    return detail::count_by_rules(game);
  Setup setup = game.setup();
  setup.stones.clear();
  setup.to_move = game.color_to_move();
  for (int i = 0; i < game.width() * game.height(); ++i) {
    const Move point = Move::at(i % game.width(), i / game.width());
    if (game.at(point) != Color::none) setup.stones.push_back({game.at(point), point});
  }
  return count_by_agreement(game, ownership_of(Position(setup)));
}

}  // namespace hornbeam::go
