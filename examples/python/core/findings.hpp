#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "hornbeam/nn/encoder.hpp"
#include "hornbeam/search/report.hpp"

#include "python/core/rules.hpp"

/// What searches and evaluators find, in a form that is the same for all games.
namespace hornbeam::python {

/// For each player, by its number.
using Numbers = std::vector<float>;

/// As `MoveReport`.
struct MoveFinding {
  AnyMove move{};
  std::uint64_t visits = 0;
  float prior = 0;
  float policy = 0;
  Estimate value{};
  std::vector<AnyMove> line{};
  Numbers values{};
  float utility = 0;
  std::optional<float> own_utility{};
  float score = 0;
  float prior_bonus = 0;
  bool game_over = false;
  Proof proof = Proof::none;
  int proof_moves = 0;
};

/// As `Report`.
struct Findings {
  Estimate value{};
  Numbers values{};
  std::vector<MoveFinding> moves{};
  std::uint64_t visits = 0;
  Counters counters{};
  double seconds = 0;
  float utility = 0;
  float own_utility = 0;
  std::size_t memory_bytes = 0;
  StopReason stop_reason = StopReason::none;
  Proof proof = Proof::none;
  bool chance = false;
};

/// As `NodeView`. The root has no move.
struct NodeFinding {
  AnyMove move{};
  std::size_t place = 0;  ///< Of the move, among the legal ones.
  std::uint64_t visits = 0;
  float prior = 0;
  float utility = 0;  ///< For the player who made the move; at the root, for the player to move.
  int to_move = 0;
  bool game_over = false;
  bool chance = false;
  Estimate value{};
  Numbers values{};
  Numbers rewards{};
};

/// The roots of many searches. The first five are [search][action].
struct RootArrays {
  std::vector<std::int32_t> visits{};
  std::vector<float> utilities{};
  std::vector<float> priors{};
  std::vector<float> policy{};
  std::vector<std::uint8_t> legal{};
  std::vector<float> utility{};
  std::vector<float> values{};         ///< [search][player]
  std::vector<std::int32_t> action{};  ///< The best, or -1.
  std::vector<AnyMove> moves{};        ///< The same, where there is one.
  std::size_t actions = 0;
};

/// Positions of one board size, and room for what a function thinks of them.
struct ArrayBatch {
  Layout layout{};
  std::size_t count = 0;
  std::size_t rows = 0;  ///< With the padding, which is zeros.
  std::vector<float> planes{};
  std::vector<float> globals{};
  std::vector<float> logits{};
  std::size_t value_outputs = 0;
  std::vector<float> values{};  ///< For each row, an `Estimate` or the numbers from the mover on.
};

/// What many searches wait for.
struct Leaves {
  ArrayBatch arrays{};
  std::vector<std::uint8_t> legal{};     ///< [row][action]
  std::vector<std::int32_t> searches{};  ///< Whose each row is; -1 in the padding.
};

}  // namespace hornbeam::python
