#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "hornbeam/core/error.hpp"
#include "hornbeam/core/game.hpp"
#include "hornbeam/play/match/schedule.hpp"

namespace hornbeam {

/// One side of one game. It is given the position and the moves that led there from the opening,
/// and returns a legal move, or nothing to resign.
template <class G>
using MatchPlayer = std::function<std::optional<typename G::Move>(
    const G& position, std::span<const typename G::Move> moves)>;

/// Makes a player for the game of this number, which serves as a seed. With games in parallel it is
/// called from several threads at once.
template <class G>
using MakePlayer = std::function<MatchPlayer<G>(std::size_t game)>;

namespace detail {

/// The result for player 0, or nothing if the match has stopped.
template <class G>
std::optional<int> play_match_game(G position, const std::array<MatchPlayer<G>, 2>& players,
                                   std::size_t number, std::size_t max_moves,
                                   MatchSchedule& schedule) {
  std::vector<typename G::Move> moves;
  while (!schedule.stopped()) {
    if (const auto outcome = position.outcome()) {
      const ValuesOf<G> values{};
      const float utility = values.utility(values.of_outcome(*outcome, 0), 0);
      return utility > 0 ? 1 : utility < 0 ? -1 : 0;
    }
    if (max_moves > 0 && moves.size() == max_moves) return 0;
    const int mover = position.to_move();
    const auto move = players.at(mover)(position, moves);
    if (!move) return mover == 0 ? -1 : 1;
    MoveList<typename G::Move> legal;
    position.legal_moves(legal);
    if (!legal.contains(*move)) {
      throw Error("game " + std::to_string(number) + ", move " + std::to_string(moves.size() + 1) +
                  ": the " + ((number + mover) % 2 == 0 ? "first" : "second") +
                  " player chose an illegal move");
    }
    position.play(*move);
    moves.push_back(*move);
  }
  return std::nullopt;
}

}  // namespace detail

/// Plays each opening twice, with the sides swapped, and starts the list again if it runs out.
/// A player's exception ends the match and reaches the caller, with all threads joined.
template <Game G>
MatchScore play_match(const std::vector<G>& openings,
                      const std::type_identity_t<MakePlayer<G>>& first,
                      const std::type_identity_t<MakePlayer<G>>& second,
                      const MatchOptions& options = {}) {
  if (openings.empty()) throw Error("a match needs at least one opening");
  MatchSchedule schedule(options);
  return schedule.run([&] {
    while (const std::optional<std::size_t> number = schedule.next()) {
      const bool swapped = *number % 2 == 1;
      std::array<MatchPlayer<G>, 2> players{first(*number), second(*number)};
      if (swapped) players[0].swap(players[1]);
      const std::optional<int> result = detail::play_match_game<G>(
          openings[*number / 2 % openings.size()], players, *number, options.max_moves, schedule);
      if (result) schedule.finish({*number, swapped ? -*result : *result}, options.progress);
    }
  });
}

}  // namespace hornbeam
