#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <utility>

#include "hornbeam/core/compiler.hpp"
#include "hornbeam/games/go/points.hpp"

namespace hornbeam::katago::detail {

using go::detail::Lines;
using go::detail::Points;

/// Where each point of a board lies in the network's input and outputs, under a symmetry.
class Layout {
 public:
  Layout() = default;
  Layout(int board_width, int board_height, int symmetry)
      : width(board_width), height(board_height) {
    const bool transposed = (symmetry & 4) != 0 && width == height;
    x_step_ = transposed ? width : 1;
    y_step_ = transposed ? 1 : width;
    if ((symmetry & 1) != 0) origin_ += (height - 1) * std::exchange(y_step_, -y_step_);
    if ((symmetry & 2) != 0) origin_ += (width - 1) * std::exchange(x_step_, -x_step_);
  }

  [[nodiscard]] int index(int x, int y) const { return origin_ + x * x_step_ + y * y_step_; }

  /// Calls `visit` with the index of each member.
  template <class Visit>
  void for_each(const Points& points, Visit visit) const {
    if (!points.any()) return;
    for (int y = 0; y < height; ++y) {
      for (std::uint32_t row = points.row(y); row != 0; row &= row - 1) {
        visit(index(std::countr_zero(row), y));
      }
    }
  }

  /// Sets the members' bits in `words`, which must be clear.
  void pack(const Points& points, std::span<std::uint64_t> words) const {
    if (!points.any()) return;
    if (points.is_sparse()) {
      return points.for_each([&](go::detail::Point point) {
        const go::Move move = go::detail::move_of(point);
        const unsigned bit = index(move.x, move.y);
        words[bit / 64] |= std::uint64_t{1} << bit % 64;
      });
    }
    // With the size a constant, so is every shift.
    if (width == go::max_size && height == go::max_size)
      return pack_lines(points, go::max_size, go::max_size, words);
    pack_lines(points, width, height, words);
  }

  int width = 0;
  int height = 0;

 private:
  static std::uint32_t mirrored(std::uint32_t line, int length) {
    static constexpr auto reversed = [] {
      std::array<std::uint16_t, 1024> table{};
      for (int bits = 1; bits < 1024; ++bits) table[bits] = table[bits / 2] / 2 | bits % 2 << 9;
      return table;
    }();
    return (reversed[line % 1024] << 10 | reversed[line / 1024]) >> (20 - length);
  }

  /// A plane is `count` lines of `length` bits: the board's rows or, transposed, its columns.
  [[gnu::always_inline]] void pack_lines(const Points& points, int length, int count,
                                         std::span<std::uint64_t> words) const {
    const bool transposed = std::abs(x_step_) != 1;
    Lines lines = transposed ? points.columns() : points.rows();
    if ((transposed ? y_step_ : x_step_) < 0) {
      HORNBEAM_UNROLL_BY(19)
      for (int i = 0; i < count; ++i) lines[i] = mirrored(lines[i], length);
    }
    if ((transposed ? x_step_ : y_step_) < 0) std::reverse(lines.begin(), lines.begin() + count);
    join(lines, length, count, words);
  }

  [[gnu::always_inline]] static void join(const Lines& lines, int length, int count,
                                          std::span<std::uint64_t> words) {
    auto next = words.begin();
    std::uint64_t word = 0;
    int filled = 0;
    HORNBEAM_UNROLL_BY(19)
    for (int i = 0; i < count; ++i) {
      word |= std::uint64_t{lines[i]} << filled;
      filled += length;
      if (filled < 64) continue;
      filled -= 64;
      *next++ = std::exchange(word, lines[i] >> (length - filled));
    }
    if (filled > 0) *next = word;
  }

  int origin_ = 0;
  int x_step_ = 0;
  int y_step_ = 0;
};

}  // namespace hornbeam::katago::detail
