#pragma once

#include <array>
#include <bitset>
#include <cmath>
#include <cstring>

#include <hornbeam/hornbeam.hpp>

/// The moves that each player made, in a game whose moves are numbers below 64.
using MovesMade = std::array<std::bitset<64>, 2>;

/// A random game from the leaf. Its moves go into the payload, which must have room for them.
template <class Game>
float rave_rollout(const hornbeam::Leaf<Game>& leaf) {
  hornbeam::Random random(leaf.seed());
  MovesMade made{};
  Game position = leaf.position();
  for (hornbeam::MoveList<typename Game::Move> moves; !position.outcome(); moves.clear()) {
    position.legal_moves(moves);
    const auto move = moves[random.below(moves.size())];
    made[position.to_move()].set(move);
    position.play(move);
  }
  if (leaf.payload().size() != sizeof made) throw hornbeam::Error("RAVE needs its payload_bytes");
  std::memcpy(leaf.payload().data(), &made, sizeof made);
  return position.outcome()->value_for(leaf.position().to_move());
}

/// UCT-RAVE (Gelly and Silver, 2011): a move also learns from the playouts in which its player made
/// it later on. That "all moves as first" (AMAF) mean counts for less as the move gets visits.
struct Rave {
  float c = 0.7f;
  float k = 50;  ///< The visits at which the two means count equally.

  static constexpr hornbeam::RuleNeeds needs{.all_moves = true};  // Untried moves learn too.

  struct EdgeData {
    hornbeam::Relaxed<double> sum, count;
  };

  void update(const auto& node, const auto& playout) const {
    MovesMade made{};
    if (!playout.payload.empty()) std::memcpy(&made, playout.payload.data(), sizeof made);
    for (const auto& [move, player] : playout.moves) made[player].set(move);
    for (const hornbeam::ChildStats& child : node.children) {
      if (const auto move = node.move(child); move && made[node.to_move()][*move]) {
        node.data(child).sum += playout.utility;
        node.data(child).count += 1;
      }
    }
  }

  [[nodiscard]] auto scorer(const auto& node) const {
    return [this, &node, log_n = std::log(node.visits)](const hornbeam::ChildStats& child) {
      const EdgeData& amaf = node.data(child);
      const double started = child.visits + child.in_flight;
      const double beta = std::sqrt(k / (3.0 * child.visits + k));
      const double q = (1 - beta) * child.utility + beta * amaf.sum / std::fmax(amaf.count, 1);
      return static_cast<float>(q + c * std::sqrt(log_n / (1 + started)));
    };
  }
};
