#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "hornbeam/core/move_list.hpp"
#include "hornbeam/games/go/move.hpp"

namespace hornbeam::go {

/// Moves that a player is to avoid, or to keep to, in the first moves of every line of a search.
/// The root is at depth 0, so a limit of 1 concerns only its moves. All that is asked for holds
/// together.
class MoveFilter {
 public:
  void avoid(Color player, std::span<const Move> moves, std::uint32_t until_depth) {
    for (const Move move : moves) ban(place(player, move), until_depth);
  }

  void allow(Color player, std::span<const Move> moves, std::uint32_t until_depth) {
    std::vector<bool> listed(2 * places);
    for (const Move move : moves) listed[place(player, move)] = true;
    const std::size_t first = place(player, Move::at(0, 0));
    for (std::size_t i = first; i < first + places; ++i) {
      if (!listed[i]) ban(i, until_depth);
    }
  }

  [[nodiscard]] bool allows(Turn turn, std::size_t depth) const {
    return depth >= depth_ || depth >= until_[place(turn.color, turn.move)];
  }

  /// From this depth on it allows every move.
  [[nodiscard]] std::size_t depth() const { return depth_; }

  [[nodiscard]] std::vector<Move> allowed(Color player, std::span<const Move> moves,
                                          std::size_t depth) const {
    std::vector<Move> kept(moves.begin(), moves.end());
    std::erase_if(kept, [&](Move move) { return !allows({player, move}, depth); });
    return kept;
  }

  /// A search needs a move in every position, so the list stays whole if none would be left.
  void narrow(Color player, MoveList<Move>& moves, std::size_t depth) const {
    if (depth >= depth_) return;
    const std::vector<Move> kept = allowed(player, moves, depth);
    if (kept.empty()) return;
    moves.clear();
    std::ranges::copy(kept, moves.extend(kept.size()));
  }

  friend bool operator==(const MoveFilter&, const MoveFilter&) = default;

 private:
  static constexpr std::size_t places = max_size * max_size + 1;

  static std::size_t place(Color player, Move move) {
    if (player == Color::none) throw Error("a move filter needs Black or White");
    if (!move.is_pass() && std::max(move.x, move.y) >= max_size)
      throw Error("a move filter was given a point that is off every board");
    return player_of(player) * places + move.index(max_size, max_size);
  }

  void ban(std::size_t at, std::uint32_t until_depth) {
    until_.resize(2 * places);
    until_[at] = std::max(until_[at], until_depth);
    depth_ = std::max(depth_, until_depth);
  }

  std::vector<std::uint32_t> until_;  ///< Empty until something is banned.
  std::uint32_t depth_ = 0;
};

}  // namespace hornbeam::go
