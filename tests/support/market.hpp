#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>

#include "hornbeam/play/data/record.hpp"

namespace market {

using namespace hornbeam;

enum Move : std::int8_t { sell, gamble, lose, win };

/// Four turns. A player sells, for 10, or gambles, for 100 one time in four. With a return for each
/// player, a sale also gives the next player 1.
template <class Model>
struct Market {
  using Move = market::Move;
  using Value = typename Model::Value;
  static constexpr int players = detail::players_of<Model>;

  int turn = 0;
  bool gambling = false;

  [[nodiscard]] int to_move() const { return turn % players; }
  [[nodiscard]] bool is_chance() const { return gambling; }
  [[nodiscard]] static float probability(Move move) { return move == win ? 0.25f : 0.75f; }

  void legal_moves(MoveList<Move>& moves) const {
    moves.push_back(gambling ? lose : sell);
    moves.push_back(gambling ? win : gamble);
  }

  Value play(Move move) {
    const int mover = to_move();
    gambling = move == gamble;
    turn += gambling ? 0 : 1;
    const float gain = move == sell ? 10 : move == win ? 100 : 0;
    if constexpr (std::is_same_v<Value, std::array<float, players>>) {
      Value reward{};
      reward[mover] = gain;
      reward[(mover + 1) % players] = move == sell ? 1 : 0;
      return reward;
    } else {
      return {gain};
    }
  }

  /// Player 0 gets 1.
  [[nodiscard]] std::optional<typename Model::Outcome> outcome() const {
    if (turn < 4) return std::nullopt;
    if constexpr (std::is_same_v<typename Model::Outcome, Outcome>) {
      return Outcome::won_by(0);
    } else {
      return typename Model::Outcome{1};
    }
  }
};

}  // namespace market

template <class Model>
struct hornbeam::GameTraits<market::Market<Model>>
    : Traits<TraitFlags{.rewards = detail::HasReturns<Model>, .chance = true}, Model> {};

namespace market {

/// A plane for the turn, and one for chance.
template <class Model>
struct EncoderOf {
  using Game = Market<Model>;

  static Layout layout() { return {"market", 1, 1, /*planes=*/2, /*actions=*/2}; }
  static void encode(const Game& game, Input input) {
    input.fill(0, static_cast<float>(game.turn));
    input.fill(1, game.gambling ? 1 : 0);
  }
  /// That of an outcome lies outside the policy, and would be an error.
  static int action(const Game& /*game*/, Move move) { return move; }
};

using Three = Market<PlayerReturns<3>>;
using ThreeEncoder = EncoderOf<PlayerReturns<3>>;

/// Sell; gamble and win; gamble and lose; sell. Before move m, the search gave player p the value
/// 1000 (m + 1) + p.
inline GameRecord three_record() {
  const auto decision = [](Move move) { return MoveRecord{move, 5, {}, {}, {}, {{move, 4}}}; };
  const auto outcome = [](Move move) {
    return MoveRecord{.action = move - lose, .kind = MoveKind::learnt_outcome};
  };
  return {.moves = {decision(sell), decision(gamble), outcome(win), decision(gamble), outcome(lose),
                    decision(sell)},
          .by_player = {.outcome = {1, 0, 0},
                        .values = {1000, 1001, 1002, 2000, 2001, 2002, 0, 0, 0,  //
                                   4000, 4001, 4002, 0, 0, 0, 6000, 6001, 6002},
                        .rewards = {10, 1, 0, 0, 0, 0, 0, 100, 0, 0, 0, 0, 0, 0, 0, 10, 1, 0},
                        .discount = 0.5f}};
}

}  // namespace market
