#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string>

#include <hornbeam/core/game.hpp>

/// Connect Four on bitboards. A column takes seven bits, from the bottom up; the seventh stays
/// empty, so that no line runs from one column into the next.
class ConnectFour {
 public:
  using Move = std::uint8_t;  ///< The column, from 0.

  static constexpr int columns = 7;
  static constexpr int rows = 6;

  [[nodiscard]] int to_move() const { return played_ % 2; }

  void legal_moves(hornbeam::MoveList<Move>& moves) const {
    for (Move column = 0; column < columns; ++column) {
      if (heights_[column] < rows) moves.push_back(column);
    }
  }

  void play(Move column) {
    discs_[to_move()] |= cell(column, heights_[column]++);
    ++played_;
  }

  [[nodiscard]] std::optional<hornbeam::Outcome> outcome() const {
    const int last_player = 1 - to_move();
    if (has_four(discs_[last_player])) return hornbeam::Outcome::won_by(last_player);
    if (played_ == columns * rows) return hornbeam::Outcome::draw();
    return std::nullopt;
  }

  /// The search needs only the members above.
  [[nodiscard]] bool has_disc(int player, int column, int row) const {
    return (discs_[player] & cell(column, row)) != 0;
  }

  /// Calls `visit(column, row)`.
  template <class Visit>
  void for_each_disc(int player, Visit visit) const {
    for (std::uint64_t left = discs_[player]; left != 0; left &= left - 1)
      visit(std::countr_zero(left) / 7, std::countr_zero(left) % 7);
  }

  [[nodiscard]] std::string picture() const {
    std::string text;
    for (int row = rows - 1; row >= 0; --row) {
      for (int column = 0; column < columns; ++column) {
        const std::uint64_t here = cell(column, row);
        text += (discs_[0] & here) != 0 ? " X" : (discs_[1] & here) != 0 ? " O" : " .";
      }
      text += '\n';
    }
    return text + " 1 2 3 4 5 6 7\n";
  }

 private:
  static std::uint64_t cell(int column, int row) { return std::uint64_t{1} << (7 * column + row); }

  static bool has_four(std::uint64_t discs) {
    for (const int step : {1, 6, 7, 8}) {  // Up, down a diagonal, across, up a diagonal.
      const std::uint64_t pairs = discs & (discs >> step);
      if ((pairs & (pairs >> 2 * step)) != 0) return true;
    }
    return false;
  }

  std::array<std::uint64_t, 2> discs_{};
  std::array<std::uint8_t, columns> heights_{};
  int played_ = 0;
};
