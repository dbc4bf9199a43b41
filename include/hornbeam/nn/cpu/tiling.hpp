#pragma once

#include <array>
#include <cstddef>

#include "hornbeam/nn/cpu/memory.hpp"
#include "hornbeam/nn/signature.hpp"

// The numbers behind Winograd's convolution. The kernels in winograd*.inc apply them.

namespace hornbeam::nn::detail::cpu {

/// The matrix G, which takes three taps to the points of one axis.
using FilterTransform = std::array<std::array<float, 3>, 10>;

/// F(m, 3) for m = 4 or 5, as Toom-Cook evaluation at 0, a, -a, b, -b and infinity, and for m = 5
/// also at c. A search over eighths gave these as the points of least rounding error: F(5, 3) with
/// them is nearly as exact as F(4, 3) with the usual 1 and 2.
struct ToomCook {
  int side = 4;  ///< m
  float a = 0.625f;
  float b = 1.5f;
  float c = 0;

  static constexpr ToomCook of(int side) {
    return side == 4 ? ToomCook{} : ToomCook{5, 0.875f, 1.875f, 0.375f};
  }

  /// With its rows in the order of the points above.
  [[nodiscard]] constexpr FilterTransform filter_transform() const {
    const std::array<double, 7> points{0, a, -a, b, -b, 0, c};
    constexpr int infinity = 5;
    FilterTransform g{};
    g[infinity] = {0, 0, 1};
    for (int i = 0; i < side + 2; ++i) {
      if (i == infinity) continue;
      double weight = 1;
      for (int j = 0; j < side + 2; ++j) {
        if (j != i && j != infinity) weight /= points[i] - points[j];
      }
      for (float& entry : g[i]) {
        entry = static_cast<float>(weight);
        weight *= points[i];
      }
    }
    return g;
  }
};

/// F(8, 3) for a whole rank of a board, with only zeros beyond its ends. The result is then the
/// middle of a product of two polynomials, the rank and the reversed taps. Both are evaluated at 0,
/// a, -a, b and -b; and, written backwards, at the same again, which stands for the reciprocals.
/// This rounds five times worse than F(4, 3), so only one axis takes it.
struct WholeRank {
  static constexpr int width = 8;
  static constexpr int points = 5;  ///< In each direction.
  static constexpr float a = 0.375f;
  static constexpr float b = 0.75f;

  static constexpr FilterTransform filter_transform() {
    constexpr std::array<float, points> at{0, a, -a, b, -b};
    FilterTransform g{};
    for (int i = 0; i < points; ++i) {
      g[i] = {at[i] * at[i], at[i], 1};
      g[points + i] = {1, at[i], at[i] * at[i]};
    }
    return g;
  }

  /// The product's even terms are a quartic in x^2. This gives, by [source][power], what is added
  /// to its coefficients by the value at 0, the sums of the values at +-a and +-b, and the
  /// differences of the backward ones there. It is Lagrange's interpolation.
  static constexpr std::array<std::array<float, points>, points> interpolation() {
    constexpr double aa = a * a;
    constexpr double bb = b * b;
    constexpr std::array<double, points> at{0, aa, bb, 1 / aa, 1 / bb};
    constexpr std::array<double, points> multiple{1, 2, 2, 2 * aa * aa * aa * aa * a,
                                                  2 * bb * bb * bb * bb * b};
    std::array<std::array<float, points>, points> matrix{};
    for (int i = 0; i < points; ++i) {
      std::array<double, points> basis{1 / multiple[i]};
      for (int j = 0; j < points; ++j) {
        for (int k = points - 1; k >= 0 && j != i; --k) {
          basis[k] = ((k > 0 ? basis[k - 1] : 0) - at[j] * basis[k]) / (at[i] - at[j]);
        }
      }
      for (int k = 0; k < points; ++k) matrix[i][k] = static_cast<float>(basis[k]);
    }
    return matrix;
  }
};

/// The outputs that a 3x3 convolution computes together: 4x4, 5x5, or 8x4 on a board up to 8x8.
struct Tiling {
  int width = 4;
  int height = 4;

  static constexpr Tiling widest() { return {WholeRank::width, 4}; }

  /// The one that needs the fewest multiplications on that board.
  static constexpr Tiling best_for(Board board, bool allow_wide) {
    constexpr Tiling wide = widest();
    const bool fits = board.width <= wide.width && board.height <= 2 * wide.height;
    const auto cost = [board](Tiling tiling) { return tiling.tiles(board) * tiling.products(); };
    const Tiling square = cost({5, 5}) < cost({4, 4}) ? Tiling{5, 5} : Tiling{4, 4};
    return allow_wide && fits && cost(wide) < cost(square) ? wide : square;
  }

  [[nodiscard]] constexpr bool wide() const { return width == WholeRank::width; }

  [[nodiscard]] constexpr std::size_t points() const {
    return static_cast<std::size_t>(width) * height;
  }

  [[nodiscard]] constexpr std::size_t tiles(Board board) const {
    return divide_up(board.width, width) * divide_up(board.height, height);
  }

  /// Values in a transformed tile. Each has a matrix product of its own.
  [[nodiscard]] constexpr std::size_t products() const {
    return static_cast<std::size_t>(width + 2) * (height + 2);
  }

  [[nodiscard]] constexpr FilterTransform across() const {
    return wide() ? WholeRank::filter_transform() : down();
  }
  [[nodiscard]] constexpr FilterTransform down() const {
    return ToomCook::of(height).filter_transform();
  }
};

/// The floats from one transformed value of a tile to the next. An odd number of cache lines, so
/// that the values of a tile do not compete for one set of the cache.
constexpr std::size_t tile_plane_size(std::size_t tiles, std::size_t channels) {
  return (divide_up(tiles * channels, line_floats) | 1) * line_floats;
}

}  // namespace hornbeam::nn::detail::cpu
