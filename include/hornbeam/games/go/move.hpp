#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "hornbeam/core/error.hpp"
#include "hornbeam/io/strings.hpp"

namespace hornbeam::go {

inline constexpr int min_size = 2;
inline constexpr int max_size = 19;

/// Black is player 0 and White player 1. `none` is an empty or unowned point.
enum class Color : std::uint8_t { black, white, none };

constexpr Color opponent(Color color) {
  return color == Color::black ? Color::white : Color::black;
}

/// As `Position::to_move` counts: 0 for Black and 1 for White.
constexpr int player_of(Color color) { return static_cast<int>(color); }

/// "Black" or "White".
inline std::string color_name(Color color) { return color == Color::black ? "Black" : "White"; }

/// A point, counted from the top left, or a pass. It means the same on every size of board.
struct Move {
  std::uint8_t x = 255;
  std::uint8_t y = 255;

  static constexpr Move at(int x, int y) {
    return {static_cast<std::uint8_t>(x), static_cast<std::uint8_t>(y)};
  }
  static constexpr Move pass() { return {}; }

  [[nodiscard]] constexpr bool is_pass() const { return x == 255; }
  /// The place in a row-major list of the board's points, which a pass follows.
  [[nodiscard]] constexpr int index(int width, int height) const {
    return is_pass() ? width * height : y * width + x;
  }

  friend constexpr bool operator==(Move, Move) = default;
};

/// A move and its player, or a stone and its colour.
struct Turn {
  Color color = Color::black;
  Move move{};

  friend constexpr bool operator==(Turn, Turn) = default;
};

namespace detail {

using hornbeam::detail::quote;
using hornbeam::detail::trim;
using hornbeam::detail::upper_case;

inline constexpr std::string_view column_letters = "ABCDEFGHJKLMNOPQRSTUVWXYZ";

inline std::string size_text(int width, int height) {
  return std::to_string(width) + "x" + std::to_string(height);
}

inline void check_size(int width, int height) {
  if (std::min(width, height) >= min_size && std::max(width, height) <= max_size) return;
  throw Error("a " + size_text(width, height) + " board is not supported; sides run from 2 to 19");
}

}  // namespace detail

/// As GTP writes it: `Q16` or `pass`. Rows count from the bottom, and there is no column I.
inline std::string to_vertex(Move move, int height) {
  if (move.is_pass()) return "pass";
  if (move.x >= detail::column_letters.size() || move.y >= height) {
    return "(" + std::to_string(move.x) + "," + std::to_string(move.y) + ")";
  }
  return detail::column_letters[move.x] + std::to_string(height - move.y);
}

/// Reads a GTP vertex in either case. Throws unless it is a pass or a point of the board.
inline Move parse_vertex(std::string_view text, int width, int height) {
  const std::string word = detail::upper_case(detail::trim(text));
  if (word == "PASS") return Move::pass();
  if (word.size() < 2 || word.size() > 3 || detail::column_letters.find(word[0]) == word.npos ||
      word.find_first_not_of("0123456789", 1) != word.npos) {
    throw Error(detail::quote(text) + " is not a vertex such as D4 or pass");
  }
  const auto x = static_cast<int>(detail::column_letters.find(word[0]));
  const int row = std::stoi(word.substr(1));
  if (x >= width || row < 1 || row > height) {
    throw Error(word + " is off the " + detail::size_text(width, height) + " board");
  }
  return Move::at(x, height - row);
}

/// Reads `b`, `w`, `black` or `white` in either case.
inline Color parse_color(std::string_view text) {
  const std::string word = detail::upper_case(detail::trim(text));
  if (word == "B" || word == "BLACK") return Color::black;
  if (word == "W" || word == "WHITE") return Color::white;
  throw Error(detail::quote(text) + " is not a colour; use B or W");
}

/// Black's stones for GTP's `fixed_handicap`. Throws where the board has no such placement.
inline std::vector<Turn> fixed_handicap(int stones, int width, int height) {
  const int shorter = std::min(width, height);
  const bool has_middle = width % 2 == 1 && height % 2 == 1 && shorter > 7;
  const int most = shorter < 7 ? 0 : has_middle ? 9 : 4;
  if (stones < 2 || stones > most) {
    throw Error("a " + detail::size_text(width, height) + " board has no fixed handicap of " +
                std::to_string(stones) +
                (most > 0 ? "; it takes 2 to " + std::to_string(most) + " stones" : ""));
  }
  const int left = width < 13 ? 2 : 3;
  const int top = height < 13 ? 2 : 3;
  const int right = width - 1 - left;
  const int bottom = height - 1 - top;
  std::vector<Turn> placed;
  for (const Move point :
       {Move::at(left, bottom), Move::at(right, top), Move::at(left, top), Move::at(right, bottom),
        Move::at(left, height / 2), Move::at(right, height / 2), Move::at(width / 2, bottom),
        Move::at(width / 2, top), Move::at(width / 2, height / 2)}) {
    placed.push_back({Color::black, point});
  }
  if (stones > 4 && stones % 2 == 1) placed[stones - 1] = placed.back();
  placed.resize(stones);
  return placed;
}

}  // namespace hornbeam::go
