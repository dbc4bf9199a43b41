#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "hornbeam/core/game.hpp"
#include "hornbeam/nn/session.hpp"

namespace hornbeam {

/// What a network sees of a game, and what it answers.
struct Layout {
  std::string game{};  ///< Stored in networks and chunks, so that no other game takes them.
  int width = 0;
  int height = 0;
  int planes = 0;
  int actions = 0;  ///< The length of the policy; at most 32,767.
  int globals = 0;  ///< Numbers that belong to no point.
  int symmetries = 1;

  [[nodiscard]] std::size_t points() const { return static_cast<std::size_t>(width) * height; }
  friend bool operator==(const Layout&, const Layout&) = default;
};

/// A value in the form in which games are stored, for the player to move. In a game that is
/// `ValuedByPlayer`, the first field is that player's own number, and the others are 0.
struct Estimate {
  float win_minus_loss = 0;
  float draw = 0;
  float extra = 0;  ///< The moves left in chess; the expected score in Go.

  friend bool operator==(const Estimate&, const Estimate&) = default;
};

/// How a finished game was counted, for player 0.
struct FinalCount {
  float score = 0;
  std::vector<std::int8_t> owners{};  ///< 1, 0 or -1 for each point, row by row.
};

/// One position's input to a network. It starts as zeros.
class Input {
 public:
  /// `dense` is where `assign` may keep all planes as numbers, if the reader can take those.
  explicit Input(nn::detail::Row row, std::vector<float>* dense = nullptr)
      : row_(row), dense_(dense) {}

  /// Makes one point of a plane 1.
  void set(int plane, int x, int y) const {
    if (x < 0 || x >= row_.board.width || y < 0 || y >= row_.board.height) throw_bad_point(x, y);
    row_.set(checked(plane), y * row_.board.width + x);
  }

  /// Gives a whole plane one value.
  void fill(int plane, float value = 1) const {
    row_.scales[checked(plane)] = value;
    for (int first = 0, points = row_.board.points(); first < points; first += 64)
      row_.bits[plane * row_.words + first / 64] =
          ~std::uint64_t{0} >> std::max(first + 64 - points, 0);
  }

  /// Gives each point of a plane its own number, row by row. Networks of our own format take only
  /// planes that hold 0 and one other number; `EncodedPosition` takes any.
  void assign(int plane, std::span<const float> numbers) const {
    const int points = row_.board.points();
    if (std::ssize(numbers) != points) {
      throw Error("the encoder gives a plane " + std::to_string(numbers.size()) +
                  " numbers on a board of " + to_string(row_.board));
    }
    const auto first = std::ranges::find_if(numbers, [](float number) { return number != 0; });
    const float scale = row_.scales[checked(plane)] = first == numbers.end() ? 1 : *first;
    for (int point = 0; point < points; ++point) {
      if (numbers[point] == 0) continue;
      if (numbers[point] != scale) return assign_dense(plane, numbers);
      row_.set(plane, point);
    }
  }

  [[nodiscard]] std::span<float> globals() const { return row_.globals; }

  /// For the library's own encoders; not part of the stable interface.
  [[nodiscard]] const nn::detail::Row& row() const { return row_; }

 private:
  [[nodiscard]] int checked(int plane) const {
    if (plane < 0 || plane >= std::ssize(row_.scales)) throw_bad_plane(plane);
    return plane;
  }

  [[noreturn, gnu::noinline]] void throw_bad_point(int x, int y) const {
    throw Error("the encoder sets (" + std::to_string(x) + ", " + std::to_string(y) +
                ") on a board of " + to_string(row_.board));
  }

  [[noreturn, gnu::noinline]] void throw_bad_plane(int plane) const {
    throw Error("the encoder writes plane " + std::to_string(plane) + ", but its layout has " +
                std::to_string(row_.scales.size()));
  }

  void assign_dense(int plane, std::span<const float> numbers) const {
    if (dense_ == nullptr) {
      throw Error("plane " + std::to_string(plane) +
                  " holds several numbers beside 0, which a network of Hornbeam's format cannot "
                  "take. Use a plane for each number, or run the network in PyTorch.");
    }
    dense_->resize(row_.scales.size() * numbers.size());
    std::ranges::copy(numbers, &(*dense_)[plane * numbers.size()]);
    row_.scales[plane] = 0;
  }

  nn::detail::Row row_;
  std::vector<float>* dense_;
};

namespace nn {

struct OnnxTensor {
  std::string name{};
  std::vector<std::int64_t> shape{};  ///< For one position; the model has the batch in front of it.
};

/// The tensors of an ONNX model.
struct OnnxLayout {
  std::vector<OnnxTensor> inputs{};   ///< All that the model has.
  std::vector<OnnxTensor> outputs{};  ///< Those that are needed, the policy first.
  bool policy_is_logits = true;       ///< Otherwise probabilities.
  /// In a game that is `ValuedByPlayer`. Otherwise the values themselves, in the same order.
  bool value_is_logits = true;
};

/// One position's part of each tensor, in the layout's order, flattened as in C. Values are
/// converted where the model's tensors are not `float`.
using OnnxInputs = std::span<const std::span<float>>;
using OnnxOutputs = std::span<const std::span<const float>>;

}  // namespace nn

namespace detail {

template <class E, class Result>
concept HasLayout = requires(const E& encoder) {
  { encoder.layout() } -> std::same_as<Result>;
};

template <class E, class G, class... Rest>
concept HasEncode = requires(const E& encoder, const G& position, Rest... rest) {
  encoder.encode(position, rest...);
};

template <class E, class G, class... Symmetry>
concept HasAction =
    requires(const E& encoder, const G& position, typename G::Move move, Symmetry... symmetry) {
      { encoder.action(position, move, symmetry...) } -> std::integral;
    };

template <class E, class G>
concept HasOnnxValue = requires(const E& encoder, nn::OnnxOutputs outputs, int player) {
  { encoder.value(outputs, player) } -> std::convertible_to<ValueOf<G>>;
};

/// False where the input is the tensors of an ONNX model.
template <class E>
concept WritesPlanes = HasLayout<E, Layout>;

template <class E>
concept ProvidesLayout = WritesPlanes<E> || HasLayout<E, nn::OnnxLayout>;

template <class E, class G>
concept ProvidesEncode =
    (WritesPlanes<E> && (HasEncode<E, G, int, Input> || HasEncode<E, G, Input>)) ||
    (!WritesPlanes<E> && HasEncode<E, G, nn::OnnxInputs>);

template <class E, class G>
concept ProvidesAction = (WritesPlanes<E> && HasAction<E, G, int>) || HasAction<E, G>;

}  // namespace detail

/// All that a network needs to know of the game `E::Game`. One encoder serves `native::Evaluator`,
/// `nn::OnnxEvaluator`, `selfplay`, `Window` and Python. Its members are const or static, and may
/// be called from many threads at once. It needs three:
///
/// - `Layout layout()`.
/// - `void encode(const Game&, int symmetry, Input)`.
/// - `int action(const Game&, Move, int symmetry)`: a legal move's place in the policy. Stored
///   games name their moves by the action under symmetry 0, so that must never change, and must
///   differ between the legal moves of a position.
///
/// In a game with the trait `chance`, `action` is never asked about an outcome, but `encode` gets
/// chance events too, and must make them look different from decisions. With more than two players,
/// write them in the order of a network's values: the one to move, then those with the next
/// numbers.
///
/// A symmetry is a number below `Layout::symmetries`, and 0 is the position as it is. With only one
/// symmetry, leave out the parameter. These members are optional:
///
/// - `Game start(std::string_view)` sets up a game from one line of text, such as a FEN. Without
///   it, every game starts from `Game{}`.
/// - `Layout layout_of(const Game&)`, where boards differ. `layout()` is then the largest.
/// - `Estimate estimate(const Value&)` and `Value value(const Estimate&)`, for a two-player
///   zero-sum value model of one's own.
/// - `FinalCount count(const Game&)`, with `int point(const Layout&, int point, int symmetry)`, to
///   learn the score and who gets each point.
/// - `std::uint64_t cache_key(const Game&)`, equal only where the input and the legal moves are.
///   Without it, `Cached` encodes each leaf to find its key.
/// - `ValueLayout value_layout()`, which a game with the trait `run_time_rules` needs.
/// - `std::uint64_t fingerprint()` tells apart encoders whose settings differ.
/// - `nn::OnnxLayout onnx_layout()`, for an ONNX model whose tensors are not those of our own
///   networks: `planes` and any `globals`, then `policy` and `value`. The first input gets the
///   planes, and the second the globals.
/// - `Value value(nn::OnnxOutputs, int player)` reads an ONNX model's value for `player`, who is to
///   move. Without it, the second output is a number from -1 to 1, or the logits of a win, a draw
///   and a loss; or in a game that is `ValuedByPlayer`, as value_layout.hpp says.
///
/// An ONNX model may take other input than planes, such as tokens. For that, `layout()` returns the
/// `nn::OnnxLayout` itself, and `encode(const Game&, nn::OnnxInputs)` fills its tensors, which
/// start as zeros. Only `nn::OnnxEvaluator` can run such an input, and `Cached` then needs
/// `cache_key`.
template <class E, class G = typename E::Game>
concept Encoder = Game<G> && detail::ProvidesLayout<E> && detail::ProvidesEncode<E, G> &&
                  detail::ProvidesAction<E, G>;

namespace nn {

/// The first release's name for an encoder that `OnnxEvaluator` takes.
template <class E, class G = typename E::Game>
concept OnnxEncoder = Encoder<E, G>;

}  // namespace nn

namespace detail {

/// Says which member is missing, where an unmet constraint would take a page.
template <class E>
constexpr bool require_encoder() {
  constexpr bool has_game = requires { typename E::Game; };
  static_assert(has_game, "an encoder needs `using Game = ...`");
  static_assert(ProvidesLayout<E>, "an encoder needs `hornbeam::Layout layout() const`");
  if constexpr (has_game && ProvidesLayout<E>) {
    using G = typename E::Game;
    static_assert(require_game<G>());
    static_assert(
        !WritesPlanes<E> || ProvidesEncode<E, G>,
        "an encoder needs `void encode(const Game&, int symmetry, hornbeam::Input) const`");
    static_assert(WritesPlanes<E> || ProvidesEncode<E, G>,
                  "an encoder whose `layout` is an OnnxLayout needs "
                  "`void encode(const Game&, hornbeam::nn::OnnxInputs) const`");
    static_assert(ProvidesAction<E, G>,
                  "an encoder needs `int action(const Game&, Move) const`, with `int symmetry` "
                  "last if its Layout has several");
  }
  return true;
}

template <class E>
constexpr bool require_planes() {
  static_assert(require_encoder<E>());
  static_assert(!HasLayout<E, nn::OnnxLayout>,
                "only OnnxEvaluator takes an encoder whose `layout` is an OnnxLayout. Rename that "
                "member `onnx_layout`, add `hornbeam::Layout layout() const`, and let `encode` "
                "write to a hornbeam::Input");
  return true;
}

}  // namespace detail
}  // namespace hornbeam
