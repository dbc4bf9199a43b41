#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <variant>
#include <vector>

#include "hornbeam/nn/cpu/layout.hpp"
#include "hornbeam/nn/cpu/tiling.hpp"
#include "hornbeam/nn/graph.hpp"
#include "hornbeam/nn/session.hpp"

// A compiled network is a list of steps. Their pointers lead into the program's WeightStore, and
// all their vectors of channels are padded with zeros to whole SIMD vectors.

namespace hornbeam::nn::detail::cpu {

/// The meaning of a step's inputs where it has optional ones.
namespace slot {
inline constexpr int x = 0;
inline constexpr int offset = 1;
inline constexpr int factor = 2;
inline constexpr int shift = 3;
inline constexpr int skip = 4;
}  // namespace slot

/// Nodes of the graph, or -1.
using Operands = std::array<int, 5>;
inline constexpr Operands no_operands{-1, -1, -1, -1, -1};

namespace step {

/// What every layer with weights computes: activation(x W + bias + skip).
struct Linear {
  const float* weights = nullptr;
  const float* bias = nullptr;  ///< Never null.
  Activation activation = Activation::identity;
};

struct Dense : Linear {
  Panels panels{};
  int outputs = 0;  ///< Of one run; see op::Dense.
};

/// A 3x3 convolution. Its weights are one matrix in panels for each value of a transformed tile.
struct Winograd : Linear {
  Panels panels{};
  Tiling tiling{};
  bool four_rows = false;  ///< See Kernels.
};

/// Any convolution, as a product with its input's windows laid out in rows.
struct Unfold : Linear {
  Panels panels{};
  op::Window window{};
};

/// A layer that reads the input planes as bits, and adds weights only for those that are set.
/// Its weights are [plane][tap, last first][output], and it has no dilation and no skip.
/// A history is summed by parts: each plane counts only where it differs from the one before, and
/// its weights include those of the ones after.
struct Sparse : Linear {
  op::Window window{};
  History history{};
};

/// The last layer of the selectable output, computed only where a row asks for it. It has no skip
/// and no activation, and its weights are [output][tap][input].
struct Pick : Linear {
  struct Source {
    int point = 0;
    int channel = -1;  ///< -1 for a value that is always 0.
  };
  op::Window window{};
  std::vector<Source> sources{};  ///< For each value of the output.
  int output = 0;                 ///< Its index in the signature.
};

/// activation((x + offset) * factor + shift + skip), where a flat operand is repeated at every
/// point. It stands for any chain of element-wise nodes of that form, such as an SE gate with its
/// skip connection.
struct Map {
  const float* scale = nullptr;  ///< If set, a constant in place of the factor,
  const float* bias = nullptr;   ///< and one in place of the shift.
  Activation activation = Activation::identity;
};

struct Norm {
  op::Norm::Kind kind{};
  float epsilon = 0;
  const float* scale = nullptr;
  const float* bias = nullptr;
};

/// Turns by x and by y are composed on the fly, as a table of all points would crowd the cache.
struct Rotate {
  /// [coordinate][cosine, sine][channel]. The sine is negated in the first channel of each pair.
  const float* by_x = nullptr;
  const float* by_y = nullptr;
};

/// Puts each run of `depth` channels in fixed point, for the Dense steps that read it.
struct Round {
  std::size_t depth = 0;
};

struct Attention : op::Attention {
  const IntegerFormat* fixed_point = nullptr;  ///< Of both products, or null for floats.
};

/// A flat Gather whose values matter only where a row selects them.
struct SelectedGather {
  op::Gather gather{};
  int output = 0;  ///< The index of the selectable output in the signature.
};

/// Operations that only move numbers, and need no SIMD.
using Move = std::variant<op::Planes, op::Globals, op::Constant, op::Gather, op::Concat,
                          op::Reshape, SelectedGather>;

}  // namespace step

struct Step {
  using Kernel = std::variant<step::Move, step::Dense, step::Winograd, step::Unfold, step::Sparse,
                              step::Pick, step::Map, step::Norm, step::Rotate, step::Round,
                              step::Attention, op::Pool, op::Pairs>;

  Kernel kernel{};
  Operands inputs = no_operands;
  int output = -1;  ///< The node whose value it computes.
  OutputSet needed_by = 0;
  int rounded = -1;  ///< Of a Map or a Norm: a tensor that gets the same values in fixed point.
};

struct Range {
  std::size_t first = 0;
  std::size_t last = 0;

  [[nodiscard]] constexpr std::size_t size() const { return last - first; }
  /// What lies from `start` up to `end`, counted from `start`.
  [[nodiscard]] constexpr Range within(std::size_t start, std::size_t end) const {
    return {std::clamp(first, start, end) - start, std::clamp(last, start, end) - start};
  }
};

/// One thread's piece of a step. All parts of a phase end before the next phase begins.
struct Part {
  std::size_t index = 0;
  std::size_t count = 1;
  int phase = 0;

  /// Its even share of so many items, which starts at a multiple of `grain`.
  [[nodiscard]] constexpr Range of(std::size_t items, std::size_t grain = 1) const {
    if (count == 1) return {0, items};
    const std::size_t grains = divide_up(items, grain);
    return {grains * index / count * grain, std::min(items, grains * (index + 1) / count * grain)};
  }
};

/// A tensor of all rows of a chunk, as [vector][stride]. Every step writes the padding beyond the
/// channels too, with numbers that are finite if the row is, so a zero weight cancels them.
struct View {
  float* data = nullptr;
  std::size_t stride = 0;
  Shape shape{};

  [[nodiscard]] float* at(std::size_t vector) const { return data + vector * stride; }
};

/// Consecutive rows of a batch, few enough that their tensors stay in cache from step to step.
struct Chunk {
  const Session* session = nullptr;
  std::size_t first_row = 0;  ///< In the session.
  std::span<const Board> boards{};
  const std::size_t* starts = nullptr;  ///< The points before each row, and then their total.
  const View* tensors = nullptr;        ///< By node.
  float* scratch = nullptr;             ///< This thread's own.
  float* planes = nullptr;       ///< For Winograd's transformed tiles, which all threads share.
  const float* zeros = nullptr;  ///< As many as any tensor has channels.
  const float* ones = nullptr;
  Part part{};

  [[nodiscard]] std::size_t rows() const { return boards.size(); }
  [[nodiscard]] ConstRow input(std::size_t row) const { return session->input(first_row + row); }
  /// A view with no data if the operand is absent.
  [[nodiscard]] View tensor(int node) const { return node < 0 ? View{} : tensors[node]; }

  [[nodiscard]] std::size_t vectors(const View& view) const {
    return view.shape.spatial ? starts[rows()] : rows();
  }
  /// Those of a row that belong to this part.
  [[nodiscard]] Range points_of(std::size_t row) const {
    return part.of(starts[rows()], row_grain).within(starts[row], starts[row + 1]);
  }
  /// The first vector of a row. Null if the operand is absent.
  [[nodiscard]] float* start(const View& view, std::size_t row) const {
    return view.at(view.shape.spatial ? starts[row] : row);
  }
};

/// A matrix product: c = activation(a b + bias + skip). `skip` may be `c` itself.
struct Product {
  std::size_t rows = 0;
  const float* a = nullptr;
  std::size_t a_stride = 0;
  const float* b = nullptr;
  Panels panels{};
  float* c = nullptr;
  std::size_t c_stride = 0;
  const float* bias = nullptr;  ///< May be null.
  const float* skip = nullptr;  ///< May be null.
  std::size_t skip_stride = 0;
  Activation activation = Activation::identity;

  [[nodiscard]] Product with_rows(Range range) const {
    Product part = *this;
    part.rows = range.size();
    part.a += range.first * a_stride;
    part.c += range.first * c_stride;
    if (skip) part.skip += range.first * skip_stride;
    return part;
  }

  /// `weights` are those of the first of them.
  [[nodiscard]] Product with_columns(Range range, const float* weights) const {
    Product part = *this;
    part.panels.columns = range.size();
    part.b = weights;
    part.c += range.first;
    if (bias) part.bias += range.first;
    if (skip) part.skip += range.first;
    return part;
  }

  /// Moves on in depth, past weights of that size, to a product that adds to this one.
  void add_next_piece(std::size_t weights) {
    a += panels.depth;
    b += weights;
    bias = nullptr;
    skip = c;
    skip_stride = c_stride;
  }
};

/// The largest of Winograd's tiles that a network may take. Each rounds worse than the one before.
enum class Tiles { none, four, five, wide };

/// The entry points of one instruction set.
struct Kernels {
  const char* name = nullptr;
  Geometry geometry{};
  void (*run)(const Step&, const Chunk&) = nullptr;
  /// From [tap][input][padded output] to the weights of a step::Winograd.
  void (*transform_filters)(const float* filters, Tiling, Panels, float* packed) = nullptr;
  /// If set, gives the format for a matrix of that depth, or null where the next is faster.
  const IntegerFormat* (*digits_for)(std::size_t depth) = nullptr;
  const IntegerFormat* fixed_point = nullptr;  ///< Null for single precision.
  /// Below this, rounding the inputs costs more than the products gain.
  std::size_t least_fixed_depth = 32;
  bool fixed_point_attention = true;
  Tiles tiles = Tiles::wide;
  /// Whether Winograd's products are faster in register tiles of four rows than in the tallest.
  bool four_rows = false;
};

}  // namespace hornbeam::nn::detail::cpu
