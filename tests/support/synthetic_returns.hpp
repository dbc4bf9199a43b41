#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <vector>

#include "support/synthetic_game.hpp"

/// `SyntheticGame` with rewards, chance events and more players, all from hashes of the state.
struct SyntheticRules {
  std::uint32_t actions = 4;
  std::uint32_t outcomes = 0;  ///< If positive, a chance event follows each action and is rewarded.
  int players = 1;             ///< In turn if there are two, and else in any order.
  float scale = 1;             ///< Of the rewards and the evaluations.
  int horizon = -1;            ///< The number of actions until the end; below 0, there is none.
  std::uint32_t states = 0;    ///< If positive, there are only so many, and they recur.
};

template <class Model>
struct SyntheticReturns {
  using Move = std::uint32_t;
  using Value = typename Model::Value;

  std::uint32_t state = 1;
  SyntheticRules rules{};
  int player = 0;
  bool chance = false;

  /// The same state as a position of the plain game, which gives the moves and the logits.
  [[nodiscard]] SyntheticGame plain() const {
    return {state, chance ? rules.outcomes : rules.actions};
  }

  /// From -scale to scale, in each field.
  [[nodiscard]] Value drawn(std::uint32_t k) const {
    return hornbeam::detail::value_of_fields<Value>([&](std::uint32_t field) {
      const auto bits = static_cast<float>(plain().number(k + 100 * field) >> 8 | 1);
      return rules.scale * (bits * 0x1p-23f - 1);
    });
  }

  [[nodiscard]] float weight(Move move) const {
    return std::exp(static_cast<float>(plain().number(3 * move + 3) >> 8) * 0x1p-22f - 2);
  }

  [[nodiscard]] int to_move() const { return player; }
  [[nodiscard]] bool is_chance() const { return chance; }
  void legal_moves(hornbeam::MoveList<Move>& moves) const { plain().legal_moves(moves); }

  [[nodiscard]] float probability(Move outcome) const {
    hornbeam::MoveList<Move> all;
    legal_moves(all);
    float sum = 0;
    for (const Move move : all) sum += weight(move);
    return weight(outcome) / sum;
  }

  Value play(Move move) {
    chance = rules.outcomes > 0 && !chance;
    const Value reward = chance ? Value{} : drawn(1000 + move);
    state = plain().number(3 * move + 1);
    if (rules.states > 0) state %= rules.states;
    if (chance) return reward;
    player = rules.players == 2 ? 1 - player : static_cast<int>(state / 7 % rules.players);
    if (rules.horizon > 0) --rules.horizon;
    return reward;
  }

  [[nodiscard]] std::optional<typename Model::Outcome> outcome() const {
    if (rules.horizon != 0) return std::nullopt;
    if constexpr (std::is_same_v<Value, float>) {
      return hornbeam::Outcome{player, drawn(0)};
    } else {
      return drawn(0);
    }
  }

  [[nodiscard]] std::uint64_t transposition_key() const {
    return hornbeam::combined_hash(state, player, chance, rules.horizon);
  }
};

template <class Model>
struct hornbeam::GameTraits<SyntheticReturns<Model>>
    : hornbeam::Traits<{.transposition_key = true, .rewards = true, .chance = true}, Model> {};

/// For one player or two.
using RewardedGame = SyntheticReturns<hornbeam::ZeroSumReturns>;

/// Evaluates in batches. It gives a chance event no priors, since the game has them.
struct RewardedEvaluator {
  using Inputs = std::vector<RewardedGame>;

  static Inputs make_inputs(std::size_t rows) { return Inputs(rows); }
  static void encode(const hornbeam::Leaf<RewardedGame>& leaf, Inputs& inputs) {
    inputs[leaf.row()] = leaf.position();
  }
  static void evaluate(Inputs& inputs, hornbeam::Results<RewardedGame> results) {
    for (std::size_t row = 0; row < results.size(); ++row) {
      const auto result = results[row];
      for (std::size_t i = 0; i < result.moves().size() && !inputs[row].chance; ++i)
        result.priors()[i] = inputs[row].weight(result.moves()[i]);
      result.value() = inputs[row].drawn(0);
    }
  }
};

/// The same game as a learned model has it: the search knows only the root and the moves' numbers.
struct LatentGame {
  using Move = std::uint32_t;

  RewardedGame observed;
  bool chance = observed.chance;

  [[nodiscard]] static int to_move() { return 0; }
  [[nodiscard]] bool is_chance() const { return chance; }
  [[nodiscard]] static std::optional<hornbeam::Outcome> outcome() { return std::nullopt; }
  void legal_moves(hornbeam::MoveList<Move>& moves) const {
    const Move count = chance ? observed.rules.outcomes : observed.rules.actions;
    for (Move move = 0; move < count; ++move) moves.push_back(move);
  }
  void play(Move /*move*/) { chance = observed.rules.outcomes > 0 && !chance; }
};

template <>
struct hornbeam::GameTraits<LatentGame>
    : hornbeam::Traits<{.learned_chance = true, .learned_dynamics = true}, hornbeam::Returns> {};

/// A node's payload is the true position. As in mctx, a negative discount is the opponent's turn,
/// and an illegal move has no prior.
struct LatentEvaluator {
  struct Row {
    RewardedGame position;
    std::optional<std::uint32_t> move;
  };
  using Inputs = std::vector<Row>;
  using Leaf = hornbeam::Leaf<LatentGame>;

  bool discount_varies = false;

  static Row row_of(const Leaf& leaf) {
    Row row{leaf.position().observed, {}};
    if (leaf.is_root()) return row;
    std::memcpy(&row.position, leaf.parent_payload().data(), sizeof row.position);
    row.move = leaf.move();
    return row;
  }

  static Inputs make_inputs(std::size_t rows) { return Inputs(rows); }
  static void encode(const Leaf& leaf, Inputs& inputs) { inputs[leaf.row()] = row_of(leaf); }
  static std::uint64_t cache_key(const Leaf& leaf) {
    const Row row = row_of(leaf);
    return hornbeam::combined_hash(row.position.transposition_key(), row.move.value_or(~0U));
  }

  void evaluate(Inputs& inputs, hornbeam::Results<LatentGame> results) const {
    for (std::size_t row = 0; row < results.size(); ++row) answer(inputs[row], results[row]);
  }

  void answer(const Row& row, const hornbeam::Result<LatentGame>& result) const {
    RewardedGame after = row.position;
    if (row.move) {
      result.reward() = after.play(*row.move);
      if (after.player != row.position.player) result.discount() *= -1;
      if (discount_varies && !after.chance)
        result.discount() *=
            static_cast<float>(row.position.plain().number(2000 + *row.move) % 5) / 4;
    }
    hornbeam::MoveList<std::uint32_t> legal;
    after.legal_moves(legal);
    std::ranges::fill(result.priors(), 0.0f);
    for (const std::uint32_t move : legal) result.priors()[move] = after.weight(move);
    result.value() = after.drawn(0);
    std::memcpy(result.payload().data(), &after, sizeof after);
  }
};
