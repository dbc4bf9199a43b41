#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "hornbeam/hornbeam.hpp"

#include "support/catch.hpp"
#include "support/synthetic_game.hpp"
#include "support/tree_checks.hpp"

/// Players take one to three stones; whoever takes the last wins. Multiples of four are lost.
struct Nim {
  using Move = int;

  int stones = 10;
  int player = 0;

  [[nodiscard]] int to_move() const { return player; }
  void legal_moves(hornbeam::MoveList<Move>& moves) const {
    for (int taken = 1; taken <= 3 && taken <= stones; ++taken) moves.push_back(taken);
  }
  void play(Move taken) {
    stones -= taken;
    player ^= 1;
  }
  [[nodiscard]] std::optional<hornbeam::Outcome> outcome() const {
    if (stones > 0) return std::nullopt;
    return hornbeam::Outcome::won_by(player ^ 1);
  }
};

struct NimWithUndo : Nim {
  std::vector<Move> taken{};

  void play(Move move) {
    Nim::play(move);
    taken.push_back(move);
  }
  void undo() {
    Nim::play(-taken.back());
    taken.pop_back();
  }
};

template <>
struct hornbeam::GameTraits<NimWithUndo> {
  static constexpr bool undo = true;
};

/// An endless game with the same number of moves everywhere.
struct Corridor {
  using Move = std::uint32_t;

  std::uint32_t width = 1;
  int player = 0;

  [[nodiscard]] int to_move() const { return player; }
  void legal_moves(hornbeam::MoveList<Move>& moves) const {
    for (Move move = 0; move < width; ++move) moves.push_back(move);
  }
  void play(Move /*move*/) { player ^= 1; }
  [[nodiscard]] static std::optional<hornbeam::Outcome> outcome() { return std::nullopt; }
};

template <class G>
std::vector<std::pair<typename G::Move, std::uint64_t>> visits_of(
    const hornbeam::Report<G>& report) {
  std::vector<std::pair<typename G::Move, std::uint64_t>> visits;
  visits.reserve(report.moves.size());
  for (const auto& move : report.moves) visits.emplace_back(move.move, move.visits);
  return visits;
}

using hornbeam::Batch;
using hornbeam::Gathered;
using hornbeam::Search;
using hornbeam::StopReason;
using hornbeam::UniformEvaluator;
