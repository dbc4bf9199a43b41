#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>

#include "hornbeam/nn/cpu/plan.hpp"

namespace hornbeam::nn::detail::cpu {

/// Decides how many rows go through the network together. More rows share each trip of the
/// weights from memory, and fewer keep their tensors in cache.
class Chunking {
 public:
  explicit Chunking(const Plan& plan)
      : tiling_(plan.tiling), board_(plan.board), budget_(std::max(cost_of(48), cost(board_))) {}

  /// In points, counting those of partly filled tiles.
  [[nodiscard]] std::size_t cost(Board board) const {
    const std::size_t points = tiling_ ? tiling_->tiles(board) * tiling_->points() : board.points();
    return std::max(points, least_cost);
  }

  [[nodiscard]] std::size_t budget() const { return budget_; }

  /// Beyond this many rows, the weights' trip is hidden behind the arithmetic. Small tiles have
  /// less of that to hide it behind.
  [[nodiscard]] std::size_t best_rows(Board board) const {
    const bool small_tiles = tiling_ && tiling_->height == 4;
    return divide_up(cost_of(small_tiles ? 48 : tiling_ ? 32 : 22), cost(board));
  }

  /// A chunk may pass the budget by its last row, or mixed boards would leave small chunks over.
  [[nodiscard]] Extent extent(std::size_t rows) const {
    const std::size_t points = std::min(budget_ + cost(board_), rows * cost(board_));
    return {std::min(rows, divide_up(budget_, least_cost)), points,
            tiling_ ? points / tiling_->points() : 0};
  }

 private:
  static constexpr std::size_t least_cost = 16;  ///< It bounds the rows of a chunk.

  /// Of so many squares as high as a tile. Without convolutions, 16 points stand for one.
  [[nodiscard]] std::size_t cost_of(std::size_t tiles) const {
    return tiles * (tiling_ ? tiling_->height * tiling_->height : 16);
  }

  std::optional<Tiling> tiling_;
  Board board_;
  std::size_t budget_ = 0;
};

}  // namespace hornbeam::nn::detail::cpu
