#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>

#include "hornbeam/core/move_list.hpp"
#include "hornbeam/core/traits.hpp"
#include "hornbeam/core/values.hpp"

namespace hornbeam {

namespace detail {

template <class G>
struct ChosenValues {
  using Type = ScalarValues;
};

template <class G>
  requires requires { typename GameTraits<G>::Values; }
struct ChosenValues<G> {
  using Type = typename GameTraits<G>::Values;
};

}  // namespace detail

template <class G>
using ValuesOf = typename detail::ChosenValues<G>::Type;

template <class G>
using ValueOf = typename ValuesOf<G>::Value;

namespace detail {

template <class G>
concept OptsInToUndo = GameTraits<G>::undo;
template <class G>
concept OptsInToKey = GameTraits<G>::transposition_key;
template <class G>
concept OptsInToMoveText = GameTraits<G>::move_text;
template <class G>
concept OptsInToRepetition = GameTraits<G>::repetition;
template <class G>
concept OptsInToPattern = GameTraits<G>::pattern_key;
template <class G>
concept OptsInToMoverWins = GameTraits<G>::mover_wins;

template <class G>
concept HasMove = std::regular<typename G::Move> &&
                  std::is_trivially_copyable_v<typename G::Move> && alignof(typename G::Move) <= 8;
template <class G>
concept HasToMove = requires(const G& game) {
  { game.to_move() } -> std::convertible_to<int>;
};
template <class G>
concept HasLegalMoves =
    requires(const G& game, MoveList<typename G::Move>& moves) { game.legal_moves(moves); };
template <class G>
concept HasPlay = requires(G& game, typename G::Move move) { game.play(move); };
template <class G>
concept HasOutcome = requires(const G& game) {
  { game.outcome() } -> std::same_as<std::optional<typename ValuesOf<G>::Outcome>>;
};
template <class G>
concept HasUndo = requires(G& game) { game.undo(); } ||
                  requires(G& game, typename G::Move move) { game.undo(move); };
template <class G>
concept KeepsUndo = !OptsInToUndo<G> || HasUndo<G>;
template <class G>
concept KeepsKey = !OptsInToKey<G> || requires(const G& game) {
  { game.transposition_key() } -> std::same_as<std::uint64_t>;
};
template <class G>
concept KeepsMoveText = !OptsInToMoveText<G> || requires(const G& game, typename G::Move move) {
  { game.move_text(move) } -> std::convertible_to<std::string>;
};
template <class G>
concept KeepsRepetition = !OptsInToRepetition<G> || requires(const G& game) {
  { game.repetition_distance() } -> std::convertible_to<std::size_t>;
};
template <class G>
concept KeepsPattern = !OptsInToPattern<G> || requires(const G& game) {
  { game.pattern_key() } -> std::same_as<std::uint64_t>;
};

}  // namespace detail

/// A position in a game of perfect information, for one or two players. `check_game` in
/// conformance.hpp tests the promises that a compiler cannot.
///
/// - Copies are independent, and const members may be called from many threads at once.
/// - `Move` is a small plain value with `==`.
/// - `int to_move() const` is the player who chooses next, 0 or 1, also in a finished game.
/// - `void legal_moves(MoveList<Move>&) const` adds to an empty list. Equal positions list the same
///   moves in the same order, each once: the tree stores priors in that order and no moves beside
///   them. There is at least one move until the game is over.
/// - `void play(Move)` takes a legal move and is deterministic. The same player may move again.
/// - `std::optional<Outcome> outcome() const` is empty until the game is over.
template <class G>
concept Game = std::copyable<G> && detail::HasMove<G> && detail::HasToMove<G> &&
               detail::HasLegalMoves<G> && detail::HasPlay<G> && ValueModel<ValuesOf<G>> &&
               detail::HasOutcome<G> && detail::KeepsUndo<G> && detail::KeepsKey<G> &&
               detail::KeepsMoveText<G> && detail::KeepsRepetition<G> && detail::KeepsPattern<G>;

namespace detail {

/// Takes back the last move, in whichever way the game offers.
template <class G>
void undo(G& position, [[maybe_unused]] typename G::Move last) {
  if constexpr (requires { position.undo(); }) {
    position.undo();
  } else {
    position.undo(last);
  }
}

template <class G>
int checked_player(const G& position) {
  const int player = position.to_move();
  if (player == 0 || player == 1) return player;
  throw Error("to_move gave " + std::to_string(player) + ", but players are 0 and 1");
}

/// `Game<G>` with one short sentence for each way of falling short.
template <class G>
consteval bool require_game() {
  static_assert(std::copyable<G>, "a game must be copyable");
  static_assert(require_traits<GameTraits<G>>());
  static_assert(HasMove<G>,
                "a game needs `using Move = ...`: trivially copyable, default-constructible, "
                "aligned to at most 8 bytes, with ==");
  static_assert(HasToMove<G>, "a game needs `int to_move() const`");
  static_assert(!HasMove<G> || HasLegalMoves<G>,
                "a game needs `void legal_moves(hornbeam::MoveList<Move>&) const`");
  static_assert(!HasMove<G> || HasPlay<G>, "a game needs `void play(Move)`");
  static_assert(ValueModel<ValuesOf<G>>,
                "GameTraits::Values must be a ValueModel, with a Value made of floats");
  static_assert(HasOutcome<G>, "a game needs `std::optional<hornbeam::Outcome> outcome() const`");
  static_assert(KeepsUndo<G>, "GameTraits promises `void undo()` or `void undo(Move)`");
  static_assert(KeepsKey<G>, "GameTraits promises `std::uint64_t transposition_key() const`");
  static_assert(KeepsMoveText<G>, "GameTraits promises `std::string move_text(Move) const`");
  static_assert(KeepsRepetition<G>,
                "GameTraits promises `std::size_t repetition_distance() const`");
  static_assert(KeepsPattern<G>, "GameTraits promises `std::uint64_t pattern_key() const`");
  return true;
}

}  // namespace detail
}  // namespace hornbeam
