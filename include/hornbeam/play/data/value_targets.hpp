#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "hornbeam/play/data/record.hpp"

// What a network is to learn of each position's value, from a record that `check_chunk` accepts.
namespace hornbeam::detail {

/// For a game with a number for each player. Both targets are known for the positions up to the
/// last search, and in a finished game for all.
class PlayerTargets {
 public:
  /// Refers to the record.
  explicit PlayerTargets(const GameRecord& game)
      : game_(game), players_(game.by_player.players()), end_(known_until(game)) {
    searched_.resize((end_ + 1) * players_);
    to_the_end_.resize(searched_.size());
    for (std::size_t move = end_ + 1; move-- > 0;) {
      for (std::size_t player = 0; player < players_; ++player) back_up(move, player);
      if (move == end_ || !is_outcome(game.moves[move])) decisions_.push_back(move);
    }
    std::ranges::reverse(decisions_);
  }

  /// The search's value before this move. Where there was no search, as at a chance event, it is
  /// the return that is bootstrapped from the next one.
  [[nodiscard]] double searched(std::size_t move, std::size_t player) const {
    return searched_[move * players_ + player];
  }

  /// The discounted rewards of the next `steps` decisions and of the chance events around them, and
  /// then `searched` (Sutton and Barto, section 7.1). At 0 steps it goes on to the end.
  [[nodiscard]] double n_step_return(std::size_t move, std::size_t player,
                                     std::size_t steps) const {
    const auto next = std::ranges::lower_bound(decisions_, move);
    const auto left = static_cast<std::size_t>(decisions_.end() - next) - 1;
    const double whole = to_the_end_[move * players_ + player];
    if (steps == 0 || steps >= left) return whole;
    // The discount applies once on arriving at each decision.
    const auto arrivals = static_cast<double>(steps + (*next == move ? 0 : 1));
    const std::size_t last = next[static_cast<std::ptrdiff_t>(steps)] * players_ + player;
    return whole +
           std::pow(game_.by_player.discount, arrivals) * (searched_[last] - to_the_end_[last]);
  }

 private:
  static std::size_t known_until(const GameRecord& game) {
    if (game.finish != Finish::unfinished) return game.moves.size();
    for (std::size_t move = game.moves.size(); move-- > 0;) {
      if (was_searched(game.moves[move])) return move;
    }
    return 0;
  }

  void back_up(std::size_t move, std::size_t player) {
    const PlayerRecord& stored = game_.by_player;
    const std::size_t at = move * players_ + player;
    if (move == end_) {
      const bool over = move == game_.moves.size();
      searched_[at] = to_the_end_[at] = over ? stored.outcome[player] : stored.values[at];
      return;
    }
    const bool to_chance = move + 1 < game_.moves.size() && is_outcome(game_.moves[move + 1]);
    const double discount = to_chance ? 1 : stored.discount;
    to_the_end_[at] = stored.rewards[at] + discount * to_the_end_[at + players_];
    searched_[at] = was_searched(game_.moves[move])
                        ? stored.values[at]
                        : stored.rewards[at] + discount * searched_[at + players_];
  }

  const GameRecord& game_;
  std::size_t players_;
  std::size_t end_;                     ///< The game's end, or else the last move with a search.
  std::vector<double> searched_;        ///< [move][player]
  std::vector<double> to_the_end_;      ///< [move][player]
  std::vector<std::size_t> decisions_;  ///< Their moves, and then `end_`.
};

/// For a game of wins and losses with chance: the `Estimate` before each move, where a chance event
/// takes that of the next search, or of the game's end. `movers` has the player of each position.
template <Encoder E>
std::vector<Estimate> estimates_across_chance(const E& encoder, const GameRecord& game,
                                              std::span<const int> movers,
                                              const typename E::Game& last) {
  using G = typename E::Game;
  const ValuesOf<G> model{};
  const auto outcome = last.outcome();
  int player = last.to_move();
  ValueOf<G> next = outcome ? model.of_outcome(*outcome, player)
                            : value_of(encoder, {player == 0 ? game.result : -game.result});
  std::vector<Estimate> estimates(game.moves.size());
  for (std::size_t i = estimates.size(); i-- > 0; player = movers[i]) {
    const MoveRecord& move = game.moves[i];
    next = was_searched(move) ? value_of(encoder, move.best) : model.cross(next, player, movers[i]);
    estimates[i] = was_searched(move) ? move.best : estimate_of(encoder, next);
  }
  return estimates;
}

}  // namespace hornbeam::detail
