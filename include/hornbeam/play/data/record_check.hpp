#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include "hornbeam/core/number_text.hpp"
#include "hornbeam/core/transition.hpp"
#include "hornbeam/play/data/record.hpp"

// What a stored game must satisfy, beyond legal moves.
namespace hornbeam::detail {

inline void check_move(const MoveRecord& move, int actions) {
  for (const Estimate& value : {move.root, move.best, move.played}) {
    if (!is_finite(value)) throw Error("a value that is NaN or infinite");
  }
  if (move.kind < MoveKind::decision || move.kind > MoveKind::learnt_outcome) {
    throw Error("an unknown kind of move");
  }
  if (is_outcome(move)) {
    if (!move.policy.empty()) throw Error("a policy for a chance event");
    if (move.action >= 0 && move.action < max_actions) return;
    throw Error("the outcome " + std::to_string(move.action) + ", not one from 0 to 32766");
  }
  const auto check_action = [&](int action) {
    if (action >= 0 && action < actions) return;
    throw Error("the action " + std::to_string(action) + " in a policy of length " +
                std::to_string(actions));
  };
  check_action(move.action);
  if (std::ssize(move.policy) > actions) throw Error("a policy of the wrong length");
  for (const PolicyCount& entry : move.policy) {
    check_action(entry.action);
    if (entry.count < 1) throw Error("a count below 1 in a policy");
  }
}

inline void check_players(const PlayerRecord& stored, std::size_t moves) {
  if (stored.players() > max_players) throw Error("outcomes for more than six players");
  if (!(stored.discount >= 0 && stored.discount <= 1)) {
    throw Error("the discount " + number_text(stored.discount) + ", not one from 0 to 1");
  }
  const auto check = [](const std::vector<float>& numbers, std::size_t count, const char* name) {
    if (numbers.size() != count) {
      throw Error(std::to_string(numbers.size()) + ' ' + name +
                  "s, where its moves and players need " + std::to_string(count));
    }
    if (std::ranges::all_of(numbers, [](float x) { return std::isfinite(x); })) return;
    throw Error(std::string("a player's ") + name + " that is NaN or infinite");
  };
  check(stored.outcome, stored.players(), "outcome");
  check(stored.values, moves * stored.players(), "value");
  check(stored.rewards, moves * stored.players(), "reward");
}

/// All that can be checked without the rules. An error continues the words "game N has".
inline void check_record(const GameRecord& game, int actions) {
  if (!(std::abs(game.result) <= 1)) throw Error("a result that is not from -1 to 1");
  if (game.finish > Finish::unfinished) throw Error("an unknown kind of finish");
  if (game.start.find('\n') != std::string::npos) throw Error("a start of several lines");
  check_players(game.by_player, game.moves.size());
  bool awaits_search = false;
  for (const MoveRecord& move : game.moves) {
    check_move(move, actions);
    awaits_search = move.kind == MoveKind::learnt_outcome || (awaits_search && !was_searched(move));
  }
  if (awaits_search && game.finish == Finish::unfinished) {
    throw Error("a chance event to learn from, but neither a search nor a result after it");
  }
}

/// Throws unless the record has numbers for just the game's players, and within its bound.
inline void check_players_fit(const GameRecord& game, const ValueLayout& layout) {
  const PlayerRecord& stored = game.by_player;
  const std::size_t needed = layout.kind == ValueKind::wdl ? 0 : layout.players;
  const std::string subject = "game " + std::to_string(game.number) + " has ";
  if (stored.players() != needed) {
    throw Error(subject + "values for " + std::to_string(stored.players()) +
                " players, where this game stores them for " + std::to_string(needed));
  }
  if (layout.kind == ValueKind::bounded && stored.discount != 1) {
    throw Error(subject + "a discount, but this game's values are not returns");
  }
  for (const std::vector<float>* numbers : {&stored.outcome, &stored.values}) {
    for (const float number : *numbers) {
      if (std::abs(number) <= 1.01f * layout.bound) continue;
      throw Error(subject + "the value " + number_text(number) + ", beyond " +
                  number_text(layout.bound));
    }
  }
}

/// Throws unless the rules give the rewards that are stored for the move at this place.
template <ValuedByPlayer G>
void check_rewards([[maybe_unused]] const G& position, [[maybe_unused]] typename G::Move move,
                   const GameRecord& game, std::size_t place) {
  PlayerNumbers<G> given{};
  if constexpr (OptsInToRewards<G>) {
    G next = position;
    given = by_player<G>(play_for_reward(next, move), position.to_move());
  }
  const std::size_t players = game.by_player.players();
  for (std::size_t player = 0; player < players; ++player) {
    const float stored = game.by_player.rewards[place * players + player];
    // Another machine may round a game's arithmetic differently.
    if (std::abs(stored - given[player]) <= 1e-4f * (1 + std::abs(given[player]))) continue;
    throw Error("game " + std::to_string(game.number) + ", move " + std::to_string(place + 1) +
                ": player " + std::to_string(player) + " has the reward " + number_text(stored) +
                ", but the rules give " + number_text(given[player]));
  }
}

}  // namespace hornbeam::detail
