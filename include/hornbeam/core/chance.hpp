#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <string>

#include "hornbeam/core/game.hpp"
#include "hornbeam/core/number_text.hpp"
#include "hornbeam/core/random.hpp"

namespace hornbeam {

/// Whether chance makes the next move, and not the player to move. False in a finished game, and in
/// any game with neither the trait `chance` nor `learned_chance`.
template <class G>
bool is_chance_event([[maybe_unused]] const G& position) {
  if constexpr (detail::HasChance<G>) return position.is_chance() && !position.outcome();
  return false;
}

namespace detail {

/// The same where the game is known to go on.
template <class G>
bool chance_moves([[maybe_unused]] const G& position) {
  if constexpr (HasChance<G>) return position.is_chance();
  return false;
}

[[noreturn, gnu::noinline]] inline void throw_bad_probability(const std::string& move,
                                                              float probability) {
  throw GameFault("the outcome " + move + " has the probability " + number_text(probability));
}

[[noreturn, gnu::noinline]] inline void throw_bad_sum(double sum) {
  throw GameFault("the probabilities of the outcomes sum to " +
                  number_text(static_cast<float>(sum)) + ", not to 1");
}

/// Calls `take(index, probability)` for each outcome, and then throws unless they sum to 1. Returns
/// the sum, which rounding may have left a little off.
template <class G, class Take>
double for_each_probability(const G& position, std::span<const typename G::Move> outcomes,
                            Take take) {
  double sum = 0;
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    const auto probability = static_cast<float>(position.probability(outcomes[i]));
    if (!(probability >= 0)) throw_bad_probability(move_name(position, outcomes[i]), probability);
    sum += probability;
    take(i, probability);
  }
  if (std::abs(sum - 1) > 1e-4) throw_bad_sum(sum);
  return sum;
}

/// Returns their sum.
template <class G>
float write_probabilities(const G& position, std::span<const typename G::Move> outcomes,
                          std::span<float> out) {
  const auto write = [&](std::size_t i, float probability) { out[i] = probability; };
  return static_cast<float>(for_each_probability(position, outcomes, write));
}

/// The index of an outcome, drawn by the game's probabilities.
template <class G>
std::size_t draw_outcome(const G& position, std::span<const typename G::Move> outcomes,
                         Random& random) {
  const double point = random.uniform();
  double below = 0;
  std::size_t drawn = 0;
  for_each_probability(position, outcomes, [&](std::size_t i, float probability) {
    drawn = below < point && probability > 0 ? i : drawn;
    below += probability;
  });
  return drawn;
}

/// The index of a move of random play: by the game's probabilities if it has any, else uniform.
template <class G>
std::size_t draw_move(const G& position, std::span<const typename G::Move> moves, Random& random) {
  if constexpr (OptsInToChance<G>) {
    if (position.is_chance()) return draw_outcome(position, moves, random);
  }
  return random.below(moves.size());
}

}  // namespace detail

/// Rolls the dice of a position where chance is to move. Pass the move to `play` or `advance`.
template <class G>
typename G::Move sample_outcome(const G& position, Random& random) {
  static_assert(detail::OptsInToChance<G>, "sample_outcome needs a game with the trait `chance`");
  if (!is_chance_event(position)) throw Error("sample_outcome: chance is not to move");
  MoveList<typename G::Move> outcomes;
  position.legal_moves(outcomes);
  return outcomes[detail::draw_outcome(position, outcomes, random)];
}

}  // namespace hornbeam
