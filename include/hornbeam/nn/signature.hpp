#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "hornbeam/core/error.hpp"

namespace hornbeam::nn::detail {

/// A rectangle of points. Point (x, y) has the index y * width + x.
struct Board {
  int width = 0;
  int height = 0;

  [[nodiscard]] constexpr int points() const { return width * height; }
  friend constexpr bool operator==(Board, Board) = default;
};

/// What a tensor holds for one row of a batch: either one vector of channels ("flat"), or one at
/// every point of the row's board ("spatial"), laid out as [point][channel].
struct Shape {
  int channels = 0;
  bool spatial = false;

  [[nodiscard]] constexpr int vectors(Board board) const { return spatial ? board.points() : 1; }
  [[nodiscard]] constexpr std::size_t size(Board board) const {
    return static_cast<std::size_t>(vectors(board)) * channels;
  }
  friend constexpr bool operator==(Shape, Shape) = default;
};

inline std::string to_string(Board board) {
  return std::to_string(board.width) + "x" + std::to_string(board.height);
}

inline std::string to_string(Shape shape) {
  return (shape.spatial ? "[points, " : "[") + std::to_string(shape.channels) + "]";
}

/// Says that an input begins with `steps` groups of `planes` planes, which show successive
/// positions and so differ in few bits. A hint for speed, which changes no meaning.
struct History {
  int steps = 0;
  int planes = 0;

  /// The plane in the same place of the group before, or -1.
  [[nodiscard]] constexpr int before(int plane) const {
    return plane >= planes && plane < steps * planes ? plane - planes : -1;
  }
};

/// What a network takes for each row.
struct InputSpec {
  int planes = 0;            ///< Each is one bit a point and one scale.
  int globals = 0;           ///< Plain numbers that belong to no point.
  Board board{};             ///< The largest board: no row may be wider or higher.
  bool fixed_board = false;  ///< Every row has exactly that board, so weights may depend on it.
  History history{};

  /// Of 64 bits, in each plane.
  [[nodiscard]] constexpr std::size_t words() const { return (board.points() + 63) / 64; }
};

/// The inputs of one row, laid out as in a session.
struct Example {
  Board board;
  std::vector<std::uint64_t> bits;
  std::vector<float> scales;
  std::vector<float> globals;

  Example(const InputSpec& spec, Board size)
      : board(size),
        bits(spec.planes * spec.words()),
        scales(spec.planes, 1),
        globals(spec.globals) {}
};

struct OutputSpec {
  std::string name{};
  Shape shape{};
  /// A row may ask for only some of its values (the legal moves). At most one output is so.
  bool selectable = false;
};

/// Bit i stands for output i.
using OutputSet = std::uint32_t;
inline constexpr OutputSet all_outputs = ~OutputSet{0};
inline constexpr int max_outputs = 32;

constexpr OutputSet output_bit(int output) { return OutputSet{1} << output; }

/// All that the caller of a network knows of it.
struct Signature {
  InputSpec input{};
  std::vector<OutputSpec> outputs{};

  /// The index of the output of that name, or -1.
  [[nodiscard]] int find(std::string_view name) const {
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      if (outputs[i].name == name) return static_cast<int>(i);
    }
    return -1;
  }
};

}  // namespace hornbeam::nn::detail
