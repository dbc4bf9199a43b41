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

struct Panels;
struct Product;

/// A way to keep weights as integers, and to multiply by them.
struct IntegerFormat {
  std::size_t (*size)(const Panels&) = nullptr;  ///< In floats.
  void (*pack)(const float* floats, const Panels&, float* packed) = nullptr;
  void (*multiply)(const Product&) = nullptr;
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
    return integers ? integers->size(*this) : size();
  }
  /// Of the panel that starts at column `first`. It lies at offset `first * depth`.
  [[nodiscard]] constexpr std::size_t width_at(std::size_t first) const {
    return std::min(width, columns - first);
  }
};

/// Points whose windows are laid out at once by a convolution that is not Winograd's.
inline constexpr std::size_t unfolded_points = 48;
/// Queries whose attention weights exist at once. A multiple of every set's lanes.
inline constexpr std::size_t query_block = 32;

}  // namespace hornbeam::nn::detail::cpu
