#pragma once

#include <algorithm>
#include <cstddef>

#include "hornbeam/nn/cpu/memory.hpp"

// Products in 16-bit fixed point. One instruction multiplies twice as many of these as of floats.
// Rows and columns are scaled by their Euclidean lengths, so by Cauchy's inequality no sum can
// leave 32 bits, whatever the network and the position.

namespace hornbeam::nn::detail::cpu::fixed {

/// Rounding adds at most sqrt(piece_depth) / 2 to a length, and their product stays below 2^31.
inline constexpr float row_length = 32'767;
inline constexpr float column_length = 65'400;
inline constexpr float largest = 32'767;

/// Deeper matrices are cut into pieces with scales of their own, which keeps their precision.
inline constexpr std::size_t piece_depth = 512;

/// Where the integers of a matrix of some depth lie. Two share the room of a float: those of the
/// same lane in two consecutive vectors of a row. A unit is what the integer 1 stands for.
///
/// A row of inputs is its pairs, and then the unit of each piece. Weights are panels, each a run of
/// pieces, and a piece is a line of units and then a line for each pair.
struct Layout {
  std::size_t pairs;
  std::size_t pieces;
  std::size_t piece;   ///< Pairs in each but the last.
  std::size_t stride;  ///< Floats in a row of inputs. Never more than the row took as floats.

  constexpr Layout(std::size_t lanes, std::size_t depth)
      : pairs(round_up(depth, 2 * lanes) / 2),
        pieces(divide_up(depth, piece_depth)),
        piece(pieces == 1 ? pairs : round_up(divide_up(pairs, pieces), lanes)),
        stride(pairs + round_up(pieces, lanes)) {}

  [[nodiscard]] constexpr std::size_t pairs_of(std::size_t index) const {
    return std::min(piece, pairs - index * piece);
  }
  /// Floats for each column of weights.
  [[nodiscard]] constexpr std::size_t lines() const { return pairs + pieces; }
};

}  // namespace hornbeam::nn::detail::cpu::fixed
