#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "hornbeam/core/game.hpp"
#include "hornbeam/core/random.hpp"
#include "hornbeam/core/transition.hpp"

// What a saved tree knows its position and its value model by. It is part of the format.
namespace hornbeam::detail {

/// Calls `on_move(its player, the number of moves, its reward)` and `at_end(position)` in the same
/// games each time.
template <class G, class OnMove, class AtEnd>
void play_random_games(const G& start, OnMove on_move, AtEnd at_end) {
  Random random(0);
  MoveList<typename G::Move> moves;
  for (int game = 0; game < 32; ++game) {
    G playing = scratch_copy(start);
    for (int move = 0; move < 256 && !playing.outcome(); ++move) {
      moves.clear();
      playing.legal_moves(moves);
      const int player = playing.to_move();
      const auto drawn = moves[draw_move<G>(playing, moves, random)];
      on_move(player, moves.size(), play_for_reward(playing, drawn));
    }
    at_end(playing);
  }
}

/// Tells positions apart: by the game's key, or else by how a few random games go from there.
template <class G>
std::uint64_t identity_of(const G& position) {
  const PositionTraits traits = traits_of(position);
  std::uint64_t identity = 0;
  if constexpr (OptsInToKey<G>) {
    if (traits.flags.transposition_key) identity = position.transposition_key();
    if (!OptsInToRunTimeRules<G>) return identity;
  }
  play_random_games(
      position,
      [&](int player, std::size_t moves, const ValueOf<G>& reward) {
        identity = combine(identity, std::max(traits.players, 2) * moves + player);
        // Without the last bits, in which compilers may differ.
        for (std::size_t i = 0; OptsInToRewards<G> && i < field_count<ValueOf<G>>; ++i)
          identity = combine(identity, std::bit_cast<std::uint32_t>(field_of(reward, i)) >> 12);
      },
      [&]([[maybe_unused]] const G& end) {
        identity = mix(identity);
        if constexpr (OptsInToRunTimeRules<G>) {  // Games of one type may differ in who wins.
          const auto outcome = end.outcome();
          const float result = outcome ? field_of(ValuesOf<G>{}.of_outcome(*outcome, 0), 0) : 0;
          identity = combine(identity, std::bit_cast<std::uint32_t>(result) >> 12);
        }
      });
  return identity;
}

/// A few outcomes, and evaluations with one field set, as the model values them for `player`.
template <class G>
std::vector<ValueOf<G>> sample_values(const ValuesOf<G>& model, const G& position, int player) {
  std::vector<ValueOf<G>> values;
  for (std::size_t field = 0; field < Floats<ValueOf<G>>{}.size(); ++field) {
    Floats<ValueOf<G>> fields{};
    fields[field] = 0.5f;
    values.push_back(model.of_evaluation(std::bit_cast<ValueOf<G>>(fields), player));
  }
  if constexpr (std::same_as<typename ValuesOf<G>::Outcome, Outcome>) {
    for (const Outcome end : {Outcome::won_by(0), Outcome::won_by(1), Outcome::draw()}) {
      values.push_back(model.of_outcome(end, player));
    }
  } else {
    play_random_games(
        position, [](auto... /*move*/) {},
        [&](const G& end) {
          if (const auto outcome = end.outcome())
            values.push_back(model.of_outcome(*outcome, player));
        });
  }
  return values;
}

/// A model is known by what it does, which, unlike its bytes, is the same in every program.
template <class G>
std::vector<float> sample_utilities(const ValuesOf<G>& model, const G& position) {
  std::vector<float> utilities;
  for (int player = 0; player < player_count<G>; ++player) {
    for (const ValueOf<G>& value : sample_values(model, position, player)) {
      utilities.push_back(model.utility(value, player));
      for (int parent = 0; parent < player_count<G>; ++parent) {
        utilities.push_back(model.utility(model.cross(value, player, parent), parent));
      }
    }
  }
  if constexpr (requires { model.sampled_settings(); }) {
    for (const float setting : model.sampled_settings()) utilities.push_back(setting);
  }
  return utilities;
}

/// Go's model is centred on a network's score, which differs a little from back end to back end.
inline bool same_utility(float a, float b) {
  return a == b || std::abs(a - b) < 0.003f || (std::isnan(a) && std::isnan(b));
}

}  // namespace hornbeam::detail
