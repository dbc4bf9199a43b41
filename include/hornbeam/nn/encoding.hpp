#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hornbeam/core/leaf.hpp"
#include "hornbeam/core/random.hpp"
#include "hornbeam/nn/encoder.hpp"
#include "hornbeam/nn/softmax.hpp"
#include "hornbeam/nn/value_layout.hpp"

// Calling an encoder, with its answers checked and the defaults for the members that it leaves out.
// For an evaluator of your own that is to run any encoder's input, as on another runtime.
namespace hornbeam {

namespace detail {

inline constexpr int max_actions = 32767;

template <class E>
concept CountsPoints = requires(const E& encoder, const typename E::Game& position) {
  { encoder.count(position) } -> std::same_as<FinalCount>;
};

template <class E>
concept HasCacheKey =
    requires(const E& encoder, const typename E::Game& position) { encoder.cache_key(position); };

template <Encoder E, class G = typename E::Game>
void write_input(const E& encoder, const G& position, int symmetry, Input input) {
  if constexpr (HasEncode<E, G, int, Input>) {
    encoder.encode(position, symmetry, input);
  } else {
    encoder.encode(position, input);
  }
}

template <Encoder E, class G = typename E::Game>
std::int64_t unchecked_action(const E& encoder, const G& position, typename G::Move move,
                              int symmetry) {
  if constexpr (WritesPlanes<E> && HasAction<E, G, int>) {
    return static_cast<std::int64_t>(encoder.action(position, move, symmetry));
  } else {
    return static_cast<std::int64_t>(encoder.action(position, move));
  }
}

}  // namespace detail

/// The encoder's `layout()`. Throws if no network could have it.
template <class E>
Layout layout_of(const E& encoder) {
  static_assert(detail::require_planes<E>());
  using G = typename E::Game;
  Layout layout = encoder.layout();
  if (layout.game.empty()) throw Error("the encoder's layout needs the name of its game");
  const int least =
      std::min({layout.width, layout.height, layout.planes, layout.actions, layout.symmetries});
  if (least < 1 || layout.globals < 0 || layout.actions > detail::max_actions) {
    throw Error("the layout of " + layout.game +
                " needs a width, a height, planes, a symmetry, and 1 to 32767 actions");
  }
  const bool turns = detail::HasEncode<E, G, int, Input> && detail::HasAction<E, G, int>;
  if (layout.symmetries > 1 && !turns) {
    throw Error("the layout of " + layout.game + " has " + std::to_string(layout.symmetries) +
                " symmetries, so `encode` and `action` need the parameter `int symmetry`");
  }
  return layout;
}

/// The layout for this position's board.
template <Encoder E>
Layout layout_of(const E& encoder, const typename E::Game& position) {
  if constexpr (requires { encoder.layout_of(position); }) return encoder.layout_of(position);
  return encoder.layout();
}

/// The game that one line of text sets up. An empty text gives the usual start.
template <Encoder E>
typename E::Game start_of(const E& encoder, std::string_view text) {
  if constexpr (requires { encoder.start(text); }) {
    return encoder.start(text);
  } else {
    if (!text.empty()) throw Error(encoder.layout().game + " has only one starting position");
    return {};
  }
}

/// A legal move's place in a policy of `actions` numbers. Throws if it lies outside.
template <Encoder E>
int action_of(const E& encoder, const typename E::Game& position, typename E::Game::Move move,
              int actions, int symmetry = 0) {
  const std::int64_t action = detail::unchecked_action(encoder, position, move, symmetry);
  if (action >= 0 && action < actions) return static_cast<int>(action);
  throw Error("the encoder gives a move the action " + std::to_string(action) +
              ", but its layout has " + std::to_string(actions));
}

/// A value of the game as it is stored and learnt.
template <Encoder E, class Value = ValueOf<typename E::Game>>
Estimate estimate_of(const E& encoder, const Value& value) {
  if constexpr (requires { encoder.estimate(value); }) {
    return encoder.estimate(value);
  } else if constexpr (std::same_as<Value, Wdl>) {
    return {value.win_minus_loss, value.draw, value.moves_left};
  } else {
    static_assert(std::same_as<Value, float>, "this value model needs an encoder with `estimate`");
    return {value};
  }
}

/// The same for any game, given the player to move.
template <Encoder E, class G = typename E::Game>
Estimate estimate_for([[maybe_unused]] const E& encoder, const ValueOf<typename E::Game>& value,
                      [[maybe_unused]] int player) {
  if constexpr (ValuedByPlayer<G>) {
    return {by_player<G>(value, player)[player]};
  } else {
    return estimate_of(encoder, value);
  }
}

/// Whether a network is to give priors for this position. The outcomes of a game's own chance event
/// have no actions, and their priors may be left as they are.
template <class G>
bool needs_policy(const Result<G>& result) {
  return !(detail::OptsInToChance<G> && result.notes().chance);
}

/// The value of the game that a network's estimate stands for.
template <Encoder E, class Value = ValueOf<typename E::Game>>
Value value_of(const E& encoder, const Estimate& estimate) {
  if constexpr (requires { encoder.value(estimate); }) {
    return encoder.value(estimate);
  } else if constexpr (std::same_as<Value, Wdl>) {
    return {estimate.win_minus_loss, estimate.draw, estimate.extra};
  } else {
    static_assert(std::same_as<Value, float>, "this value model needs an encoder with `value`");
    return estimate.win_minus_loss;
  }
}

/// One position's input, kept as bits. Using the object again saves its allocations.
class EncodedPosition {
 public:
  /// `layout` is that of the position's board.
  template <Encoder E>
  void encode(const E& encoder, const typename E::Game& position, const Layout& layout,
              int symmetry = 0) {
    board_ = {layout.width, layout.height};
    words_ = (layout.points() + 63) / 64;
    bits_.assign(layout.planes * words_, 0);
    scales_.assign(layout.planes, 1);
    globals_.assign(layout.globals, 0);
    dense_.clear();
    detail::write_input(encoder, position, symmetry,
                        Input({board_, words_, bits_, scales_, globals_}, &dense_));
  }

  /// Writes [plane][y][x], and the globals. Throws unless both spans have just that size.
  void unpack(std::span<float> planes, std::span<float> globals) const {
    const auto points = static_cast<std::size_t>(board_.points());
    if (planes.size() != scales_.size() * points || globals.size() != globals_.size()) {
      throw Error("unpack: the planes take " + std::to_string(scales_.size() * points) +
                  " numbers and the globals " + std::to_string(globals_.size()) + ", not " +
                  std::to_string(planes.size()) + " and " + std::to_string(globals.size()));
    }
    std::ranges::fill(planes, 0.0f);
    std::ranges::copy(dense_, planes.begin());
    for (std::size_t plane = 0; plane < scales_.size(); ++plane) {
      if (scales_[plane] == 0) continue;
      for (std::size_t word = 0; word < words_; ++word) {
        unpack_word(bits_[plane * words_ + word], scales_[plane],
                    &planes[plane * points + 64 * word]);
      }
    }
    std::ranges::copy(globals_, globals.begin());
  }

  [[nodiscard]] std::uint64_t hash() const {
    std::uint64_t sum = board_.width;
    for (const std::uint64_t word : bits_) sum = detail::combine(sum, word);
    for (const auto* numbers : {&scales_, &globals_, &dense_}) {
      for (const float x : *numbers) sum = detail::combine(sum, std::bit_cast<std::uint32_t>(x));
    }
    return sum;
  }

 private:
  /// Planes are nearly empty or quite full.
  static void unpack_word(std::uint64_t bits, float value, float* out) {
    if (const int run = std::countr_one(bits); run >= 16 && run + std::countl_zero(bits) == 64) {
      std::fill_n(out, run, value);
      return;
    }
    for (; bits != 0; bits &= bits - 1) out[std::countr_zero(bits)] = value;
  }

  nn::detail::Board board_;
  std::size_t words_ = 0;
  std::vector<std::uint64_t> bits_;
  std::vector<float> scales_;
  std::vector<float> globals_;
  std::vector<float> dense_;  ///< Empty, or all planes. One that is kept here has the scale 0.
};

namespace detail {

/// The encoder's own key, or else a hash of the input and of the legal moves' actions.
template <Encoder E>
std::uint64_t cache_key_of(const E& encoder, const Layout& layout,
                           const Leaf<typename E::Game>& leaf) {
  // The input may show the players only in relation to the mover, where the value names them.
  constexpr bool names_players = ValuedByPlayer<typename E::Game>;
  if constexpr (HasCacheKey<E>) {
    const std::uint64_t key = encoder.cache_key(leaf.position());
    return names_players ? combine(key, leaf.position().to_move()) : key;
  } else {
    EncodedPosition input;
    input.encode(encoder, leaf.position(), layout);
    // `value(OnnxOutputs, player)` may tell the players apart where the input does not.
    const bool with_player = names_players || HasOnnxValue<E, typename E::Game>;
    std::uint64_t key = combine(input.hash(), with_player ? leaf.position().to_move() : 0);
    if (!needs_policy(leaf)) return combine(key, max_actions + leaf.moves().size());
    for (const auto move : leaf.moves()) {
      key = combine(key, action_of(encoder, leaf.position(), move, layout.actions));
    }
    return key;
  }
}

/// From the logits of a win, a draw and a loss.
inline Estimate estimate_from_logits(std::span<const float> logits) {
  std::array<float, 3> wdl{};
  softmax(logits, 1, wdl);
  return {wdl[0] - wdl[2], wdl[1]};
}

}  // namespace detail
}  // namespace hornbeam
