#pragma once

#include <algorithm>
#include <cstddef>

#include "hornbeam/nn/cpu/memory.hpp"

// How the kernels want their operands, for those who pack weights and size buffers.

namespace hornbeam::nn::detail::cpu {

/// The sizes that an instruction set imposes.
struct Geometry {
  std::size_t lanes = 0;          ///< Floats in a vector.
  std::size_t panel_vectors = 0;  ///< The most that one row of the register tile holds.

  [[nodiscard]] constexpr std::size_t pad(std::size_t floats) const {
    return round_up(floats, lanes);
  }
};

struct Product;

/// Matrices of integers are slabs of this many columns, each packed by itself.
inline constexpr std::size_t slab_columns = 512;

/// A way to keep weights as integers, and to multiply by them.
struct IntegerFormat {
  std::size_t (*size)(std::size_t depth, std::size_t columns) = nullptr;  ///< Of a slab, in floats.
  /// One slab, from [depth][stride].
  void (*pack)(const float* floats, std::size_t stride, std::size_t depth, std::size_t columns,
               float* packed) = nullptr;
  void (*multiply)(const Product&) = nullptr;
  /// Whether the left-hand matrix must be in fixed point already; see fixed::Layout.
  bool takes_rounded_rows = false;
};

/// The right-hand matrix of a product, [depth][columns], cut into panels of nearly equal width.
/// Each is stored whole, as [depth][width], so the kernel reads straight through memory.
struct Panels {
  std::size_t depth = 0;
  std::size_t columns = 0;  ///< Padded to whole vectors.
  std::size_t width = 0;    ///< Of every panel but the last.
  /// If set, the matrix is stored that way instead.
  const IntegerFormat* integers = nullptr;

  constexpr Panels() = default;
  constexpr Panels(Geometry geometry, std::size_t inputs, std::size_t outputs)
      : depth(inputs), columns(geometry.pad(outputs)) {
    const std::size_t panels = divide_up(columns, geometry.lanes * geometry.panel_vectors);
    width = geometry.pad(divide_up(columns, panels));
  }

  [[nodiscard]] constexpr std::size_t size() const { return depth * columns; }
  /// In floats.
  [[nodiscard]] std::size_t stored_size() const {
    if (!integers) return size();
    const std::size_t slabs = (columns - 1) / slab_columns;
    return slabs * integers->size(depth, slab_columns) +
           integers->size(depth, columns - slabs * slab_columns);
  }
  [[nodiscard]] bool takes_rounded_rows() const { return integers && integers->takes_rounded_rows; }
  /// Of the panel that starts at column `first`. It lies at offset `first * depth`.
  [[nodiscard]] constexpr std::size_t width_at(std::size_t first) const {
    return std::min(width, columns - first);
  }
};

/// Points whose windows are laid out at once by a convolution that is not Winograd's.
inline constexpr std::size_t unfolded_points = 48;
/// Queries whose attention weights exist at once. A multiple of every set's lanes, and of
/// the six rows of a register tile.
inline constexpr std::size_t query_block = 48;
/// Vectors that a step computes before it rounds them. Likewise a multiple.
inline constexpr std::size_t rounded_block = 16;
/// Threads share the rows of a matrix in multiples of this.
inline constexpr std::size_t row_grain = 8;

}  // namespace hornbeam::nn::detail::cpu
