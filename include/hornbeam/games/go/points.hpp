#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "hornbeam/games/go/move.hpp"

namespace hornbeam::go::detail {

/// The number of a bit in `Points`.
using Point = std::uint16_t;

/// A bit that is in no set of stones or liberties. It stands for "none" and for "beyond the edge".
inline constexpr Point no_point = 63;

inline constexpr int word_count = 7;
inline constexpr int row_bits = 21;

constexpr Point point_at(int x, int y) {
  return static_cast<Point>(y % word_count * 64 + y / word_count * row_bits + x);
}
constexpr Point point_of(Move move) { return point_at(move.x, move.y); }
constexpr Move move_of(Point point) {
  return Move::at(point % 64 % row_bits, point % 64 / row_bits * word_count + point / 64);
}

inline constexpr auto neighbours = [] {
  std::array<std::array<Point, 4>, std::size_t{64} * word_count> table{};
  const auto at = [](int x, int y) {
    return x < 0 || y < 0 || x >= max_size || y >= max_size ? no_point : point_at(x, y);
  };
  for (int y = 0; y < max_size; ++y) {
    for (int x = 0; x < max_size; ++x) {
      table[point_at(x, y)] = {at(x, y - 1), at(x - 1, y), at(x + 1, y), at(x, y + 1)};
    }
  }
  return table;
}();

/// The rows or the columns of a set, with a bit for each point.
using Lines = std::array<std::uint32_t, max_size>;

/// A set of points. Word i holds rows i, i + 7 and i + 14, with a gap after each. So a step
/// sideways is a shift that carries nothing between words, and a step up or down is the next word.
class Points {
 public:
  static Points of(Point point) {
    // Not a store to one word: loading the whole set just after that would stall.
    const std::uint64_t bit = std::uint64_t{1} << point % 64;
    return build([&](int i) { return i == point / 64 ? bit : 0; });
  }

  static Points rectangle(int width, int height) {
    Points all;
    for (int y = 0; y < height; ++y) {
      all.words_[y % word_count] |= ((std::uint64_t{1} << width) - 1) << y / word_count * row_bits;
    }
    return all;
  }

  [[nodiscard]] bool has(Point point) const { return (words_[point / 64] >> point % 64 & 1) != 0; }
  void add(Point point) { words_[point / 64] |= std::uint64_t{1} << point % 64; }
  void remove(Point point) { words_[point / 64] &= ~(std::uint64_t{1} << point % 64); }

  /// Bit x is the point (x, y).
  [[nodiscard]] std::uint32_t row(int y) const {
    return words_[y % word_count] >> y / word_count * row_bits & ((1U << max_size) - 1);
  }

  /// Bit y of element x is the point (x, y).
  [[nodiscard]] Lines columns() const {
    std::array<std::uint64_t, 8> words{};
    std::ranges::copy(words_, words.begin());
    // Transposes each block of 8 words by 8 bits, so that a byte holds one bit of every word.
    swap_blocks<4>(words, 0x0F0F0F0F0F0F0F0F);
    swap_blocks<2>(words, 0x3333333333333333);
    swap_blocks<1>(words, 0x5555555555555555);
    const auto part = [&](int bit) -> std::uint32_t { return words[bit % 8] >> bit / 8 * 8 & 255; };
    return lines([&](int x) {
      return part(x) | part(x + row_bits) << word_count | part(x + 2 * row_bits) << 2 * word_count;
    });
  }

  [[nodiscard]] Lines rows() const {
    return lines([&](int y) { return row(y); });
  }

  void add_row(int y, std::uint32_t bits) {
    words_[y % word_count] |= std::uint64_t{bits & ((1U << max_size) - 1)}
                              << y / word_count * row_bits;
  }

  [[nodiscard]] bool any() const { return folded() != 0; }

  /// A quick guess, which holds for every set of up to two points and for few that are much larger.
  [[nodiscard]] bool is_sparse() const {
    const std::uint64_t rest = folded() & (folded() - 1);
    return (rest & (rest - 1)) == 0;
  }

  /// Its high bits are the better mixed.
  [[nodiscard]] std::uint64_t hash() const {
    std::uint64_t sum = 0;
    for (const std::uint64_t word : words_) sum = (std::rotl(sum, 29) ^ word) * 0x9E3779B97F4A7C15;
    return sum;
  }

  [[nodiscard]] bool is_single() const {
    std::uint64_t several = 0;
    int used = 0;
    for (const std::uint64_t word : words_) {
      several |= word & (word - 1);
      used += word != 0 ? 1 : 0;
    }
    return used == 1 && several == 0;
  }

  /// By adding in parallel: without -march, `std::popcount` is a library call for each word.
  [[nodiscard]] int count() const {
    std::uint64_t bytes = 0;
    for (std::uint64_t word : words_) {
      word -= word >> 1 & 0x5555555555555555;
      word = (word & 0x3333333333333333) + (word >> 2 & 0x3333333333333333);
      bytes += (word + (word >> 4)) & 0x0F0F0F0F0F0F0F0F;
    }
    const std::uint64_t pairs = (bytes & 0x00FF00FF00FF00FF) + (bytes >> 8 & 0x00FF00FF00FF00FF);
    return static_cast<int>(pairs * 0x0001000100010001 >> 48);
  }

  /// Some member, or `no_point`.
  [[nodiscard]] Point first() const {
    for (int i = 0; i < word_count; ++i) {
      if (words_[i] != 0) return static_cast<Point>(64 * i + std::countr_zero(words_[i]));
    }
    return no_point;
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (int i = 0; i < word_count; ++i) {
      for (std::uint64_t word = words_[i]; word != 0; word &= word - 1) {
        visit(static_cast<Point>(64 * i + std::countr_zero(word)));
      }
    }
  }

  /// The points adjacent to a member. Some lie off the board, so intersect the result.
  [[nodiscard, gnu::always_inline]] Points around() const {
    return build([&](int i) { return words_[i] << 1 | words_[i] >> 1 | above(i) | below(i); });
  }

  /// Likewise, those adjacent to two or more members.
  [[nodiscard]] Points around_twice() const {
    return build([&](int i) {
      const std::uint64_t left = words_[i] << 1;
      const std::uint64_t right = words_[i] >> 1;
      return (left & right) | (above(i) & below(i)) | ((left | right) & (above(i) | below(i)));
    });
  }

  /// The connected parts of `within` that hold a member.
  [[nodiscard]] Points flood(const Points& within) const {
    Points filled = *this & within;
    while (true) {
      const Points added = (filled.around() & within) - filled;
      if (!added.any()) return filled;
      filled |= added;
    }
  }

  /// The same in fewer, dearer rounds, for parts that stretch across the board.
  [[nodiscard]] Points flood_far(const Points& within) const {
    for (Points filled = *this & within;;) {
      const Points wider = filled.spread_sideways(within);
      filled = wider.spread_vertically(within);
      if (!((filled.around() & within) - filled).any()) return filled;
    }
  }

  /// Calls `visit` with each connected part of `within` that holds a member.
  template <class Visit>
  void for_each_part(const Points& within, Visit visit) const {
    for (Points seeds = *this & within; seeds.any();) {
      const Points part = of(seeds.first()).flood(within);
      seeds -= part;
      visit(part);
    }
  }

  [[gnu::always_inline]] friend Points operator&(const Points& a, const Points& b) {
    return build([&](int i) { return a.words_[i] & b.words_[i]; });
  }
  [[gnu::always_inline]] friend Points operator|(const Points& a, const Points& b) {
    return build([&](int i) { return a.words_[i] | b.words_[i]; });
  }
  [[gnu::always_inline]] friend Points operator^(const Points& a, const Points& b) {
    return build([&](int i) { return a.words_[i] ^ b.words_[i]; });
  }
  [[gnu::always_inline]] friend Points operator-(const Points& a, const Points& b) {
    return build([&](int i) { return a.words_[i] & ~b.words_[i]; });
  }
  Points& operator&=(const Points& other) { return *this = *this & other; }
  Points& operator|=(const Points& other) { return *this = *this | other; }
  Points& operator-=(const Points& other) { return *this = *this - other; }
  friend bool operator==(const Points&, const Points&) = default;

 private:
  /// Spelled out and always inlined, so that the words stay in registers.
  template <class Word>
  [[gnu::always_inline]] static Points build(Word word) {
    Points built;
    built.words_ = {word(0), word(1), word(2), word(3), word(4), word(5), word(6)};
    return built;
  }

  /// Spelled out too, so that every index and shift is a constant.
  template <class Line>
  [[gnu::always_inline]] static Lines lines(Line line) {
    return [&]<int... i>(std::integer_sequence<int, i...>) {
      return Lines{line(i)...};
    }(std::make_integer_sequence<int, max_size>{});
  }

  template <int step>
  static void swap_blocks(std::array<std::uint64_t, 8>& words, std::uint64_t mask) {
    for (int i = 0; i < 8; ++i) {
      if ((i & step) != 0) continue;
      const std::uint64_t difference = (words[i] >> step ^ words[i + step]) & mask;
      words[i] ^= difference << step;
      words[i + step] ^= difference;
    }
  }

  /// To the end of each run on the right, by the carries of a sum, and three steps to the left.
  [[nodiscard, gnu::always_inline]] Points spread_sideways(const Points& within) const {
    return build([&](int i) {
      const std::uint64_t open = within.words_[i];
      std::uint64_t word = words_[i] | (open & ~(open + words_[i]));
      word |= word >> 1 & open;
      return word | (word >> 2 & open & open >> 1);
    });
  }

  /// Seven steps down and then up, since each word sees what the one before it has just gained.
  [[nodiscard, gnu::always_inline]] Points spread_vertically(const Points& within) const {
    Points filled = *this;
    for (int i = 0; i < word_count; ++i) filled.words_[i] |= filled.above(i) & within.words_[i];
    for (int i = word_count; i-- > 0;) filled.words_[i] |= filled.below(i) & within.words_[i];
    return filled;
  }

  [[nodiscard]] std::uint64_t folded() const {
    return words_[0] | words_[1] | words_[2] | words_[3] | words_[4] | words_[5] | words_[6];
  }

  [[nodiscard]] std::uint64_t above(int i) const {
    return i == 0 ? words_[word_count - 1] << row_bits : words_[i - 1];
  }
  [[nodiscard]] std::uint64_t below(int i) const {
    return i == word_count - 1 ? words_[0] >> row_bits : words_[i + 1];
  }

  std::array<std::uint64_t, word_count> words_{};
};

/// A set for each player.
using Sides = std::array<Points, 2>;

}  // namespace hornbeam::go::detail
