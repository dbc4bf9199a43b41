#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hornbeam/core/chance.hpp"
#include "hornbeam/core/game.hpp"
#include "hornbeam/core/transition.hpp"

namespace hornbeam {

/// One side of one game. It is given the position and the moves that led there from the opening,
/// outcomes of chance included, and returns a legal move, or nothing to resign.
template <class G>
using MatchPlayer = std::function<std::optional<typename G::Move>(
    const G& position, std::span<const typename G::Move> moves)>;

/// Makes a player for the game of this number, which serves as a seed. With games in parallel it is
/// called from several threads at once.
template <class G>
using MakePlayer = std::function<MatchPlayer<G>(std::size_t game)>;

namespace detail {

/// One game between entrants who take turns at the seats: in game n, entrant i has seat i + n. The
/// games of one rotation share the opening and the random numbers of the dice.
template <class G>
class MatchGame {
  static_assert(!OptsInToLearnedChance<G>,
                "a match needs the game's own probabilities, so not the trait `learned_chance`");
  static_assert(!OptsInToDynamics<G> || !HasReturns<ValuesOf<G>> || OptsInToRewards<G>,
                "a match needs the game's own rewards, which `learned_dynamics` does not give");

 public:
  const std::size_t seats;
  /// By entrant: the plain sum of its rewards and of its part of the outcome.
  std::vector<double> scores = std::vector<double>(seats);
  std::optional<std::size_t> resigned;  ///< An entrant.

  MatchGame(const std::vector<G>& openings, std::size_t number, std::uint64_t seed)
      : seats(traits_of(openings.front()).players),
        opening_(openings[number / seats % openings.size()]),
        number_(number),
        dice_(combined_hash(seed, number / seats)) {}

  /// Returns false if it was `stopped()`. No limit on the moves is 0.
  template <class Stopped>
  bool play(std::span<const MakePlayer<G>> entrants, std::size_t max_moves, Stopped stopped) {
    if (stopped()) return false;
    for (const MakePlayer<G>& entrant : entrants) players_.push_back(entrant(number_));
    while (!stopped()) {
      const int seat = by_the_rules([&] { return checked_player(position_); });
      if (const auto outcome = position_.outcome()) {
        add(by_the_rules([&] { return checked_outcome(values_, *outcome, 0); }), 0);
        return true;
      }
      if (max_moves > 0 && moves_.size() == max_moves) return true;
      const std::optional<Move> move = next_move(entrant_at(seat));
      if (!move) return true;
      moves_.push_back(*move);
      by_the_rules([&] { make(*move, seat); });
    }
    return false;
  }

 private:
  using Move = typename G::Move;

  [[nodiscard]] std::size_t entrant_at(int seat) const {
    return (seat + seats - number_ % seats) % seats;
  }

  template <class Work>
  auto by_the_rules(Work work) const {
    try {
      return work();
    } catch (const GameFault& fault) {
      throw Error("game " + std::to_string(number_) + ", " +
                  fault.after(line_text<G>(opening_, moves_)).what());
    }
  }

  std::optional<Move> next_move(std::size_t entrant) {
    if constexpr (OptsInToChance<G>) {
      if (position_.is_chance())
        return by_the_rules([&] { return sample_outcome(position_, dice_); });
    }
    const std::optional<Move> move = players_[entrant](position_, moves_);
    if (!move) resigned = entrant;
    MoveList<Move> legal;
    position_.legal_moves(legal);
    if (!move || legal.contains(*move)) return move;
    constexpr std::array names{"first", "second", "third", "fourth", "fifth", "sixth"};
    throw Error("game " + std::to_string(number_) + ", move " + std::to_string(moves_.size() + 1) +
                ": the " + names[entrant] + " player chose an illegal move");
  }

  void make(Move move, [[maybe_unused]] int seat) {
    [[maybe_unused]] const TransitionOf<G> transition = play_transition(position_, move, values_);
    if constexpr (OptsInToRewards<G>) add(transition.reward, seat);
  }

  void add(const ValueOf<G>& value, int viewer) {
    const float own = values_.utility(value, viewer);
    for (int seat = 0; seat < static_cast<int>(seats); ++seat) {
      // `cross` may count or discount a move, and none is made here.
      const float other = is_zero_sum<ValuesOf<G>>
                              ? -own
                              : values_.utility(values_.cross(value, viewer, seat), seat);
      scores[entrant_at(seat)] += seat == viewer ? own : other;
    }
  }

  const G& opening_;
  std::size_t number_;
  Random dice_;
  G position_ = opening_;
  ValuesOf<G> values_{};
  std::vector<MatchPlayer<G>> players_;
  std::vector<Move> moves_;
};

}  // namespace detail
}  // namespace hornbeam
