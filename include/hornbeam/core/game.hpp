#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <type_traits>

#include "hornbeam/core/move_list.hpp"
#include "hornbeam/core/returns.hpp"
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
concept OptsInToRewards = GameTraits<G>::rewards;
template <class G>
concept OptsInToChance = GameTraits<G>::chance;
template <class G>
concept OptsInToLearnedChance = GameTraits<G>::learned_chance;
template <class G>
concept OptsInToDynamics = GameTraits<G>::learned_dynamics;
template <class G>
concept OptsInToRunTimeRules = GameTraits<G>::run_time_rules;
template <class G>
concept HasChance = OptsInToChance<G> || OptsInToLearnedChance<G>;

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
template <class G>
concept ReturnsReward = requires(G& game, typename G::Move move) {
  { game.play(move) } -> std::convertible_to<ValueOf<G>>;
};
template <class G>
concept KeepsRewards = !OptsInToRewards<G> || (ReturnsReward<G> && HasReturns<ValuesOf<G>>);
template <class G>
concept HasIsChance = requires(const G& game) {
  { game.is_chance() } -> std::convertible_to<bool>;
};
template <class G>
concept HasProbability = requires(const G& game, typename G::Move move) {
  { game.probability(move) } -> std::floating_point;
};
template <class G>
concept KeepsChance =
    (!HasChance<G> || HasIsChance<G>) && (!OptsInToChance<G> || HasProbability<G>);
template <class G>
concept KeepsRunTimeRules = !OptsInToRunTimeRules<G> || requires(const G& game) {
  { game.traits() } -> std::convertible_to<PositionTraits>;
  { game.scratch() } -> std::same_as<G>;
};

}  // namespace detail

/// What `GameTraits<G>` sets, with false for all that it leaves out.
template <class G>
inline constexpr TraitFlags trait_flags{.undo = detail::OptsInToUndo<G>,
                                        .move_text = detail::OptsInToMoveText<G>,
                                        .transposition_key = detail::OptsInToKey<G>,
                                        .repetition = detail::OptsInToRepetition<G>,
                                        .pattern_key = detail::OptsInToPattern<G>,
                                        .mover_wins = detail::OptsInToMoverWins<G>,
                                        .rewards = detail::OptsInToRewards<G>,
                                        .chance = detail::OptsInToChance<G>,
                                        .learned_chance = detail::OptsInToLearnedChance<G>,
                                        .learned_dynamics = detail::OptsInToDynamics<G>,
                                        .run_time_rules = detail::OptsInToRunTimeRules<G>};

/// The most players that a game has: 2, unless its value model says otherwise.
template <class G>
inline constexpr int player_count = detail::players_of<ValuesOf<G>>;

/// The same for all positions, unless the game has the trait `run_time_rules`.
template <class G>
constexpr PositionTraits traits_of([[maybe_unused]] const G& position) {
  if constexpr (detail::OptsInToRunTimeRules<G>) return position.traits();
  return {trait_flags<G>, player_count<G>};
}

/// A position in a game of perfect information, for up to six players. `check_game` in
/// conformance.hpp tests the promises that a compiler cannot.
///
/// - Copies are independent, and const members may be called from many threads at once.
/// - `Move` is a small plain value with `==`.
/// - `int to_move() const` is the player who chooses next, from 0, also in a finished game.
/// - `void legal_moves(MoveList<Move>&) const` adds to an empty list. Equal positions list the same
///   moves in the same order, each once: the tree stores priors in that order and no moves beside
///   them. There is at least one move until the game is over.
/// - `void play(Move)` takes a legal move and is deterministic. The same player may move again.
/// - `std::optional<Outcome> outcome() const` is empty until the game is over.
template <class G>
concept Game = std::copyable<G> && detail::HasMove<G> && detail::HasToMove<G> &&
               detail::HasLegalMoves<G> && detail::HasPlay<G> && ValueModel<ValuesOf<G>> &&
               detail::HasOutcome<G> && detail::KeepsUndo<G> && detail::KeepsKey<G> &&
               detail::KeepsMoveText<G> && detail::KeepsRepetition<G> && detail::KeepsPattern<G> &&
               detail::KeepsRewards<G> && detail::KeepsChance<G> && detail::KeepsRunTimeRules<G>;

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

/// A copy that is played on and thrown away.
template <class G>
G scratch_copy(const G& position) {
  if constexpr (OptsInToRunTimeRules<G>) {
    return position.scratch();
  } else {
    return position;
  }
}

[[noreturn, gnu::noinline]] inline void throw_bad_player(int player, int players) {
  const std::string last = std::to_string(players - 1);
  throw GameFault("to_move gave " + std::to_string(player) +
                  (players == 1   ? ", but the only player is 0"
                   : players == 2 ? ", which is neither 0 nor 1"
                                  : ", but the players are 0 to " + last));
}

template <class G>
int checked_player(const G& position) {
  const int player = position.to_move();
  const int players = traits_of(position).players;
  if (player < 0 || player >= players) throw_bad_player(player, players);
  return player;
}

[[noreturn, gnu::noinline]] inline void throw_no_move() {
  throw GameFault("a position has neither a legal move nor an outcome");
}

/// The game's `move_text`, else the move itself if it is a number, else `mark` and its place among
/// the legal moves, from 0.
template <class G>
std::string move_name([[maybe_unused]] const G& position, typename G::Move move,
                      [[maybe_unused]] const char* mark = "#") {
  using Move = typename G::Move;
  if constexpr (OptsInToMoveText<G>) {
    return position.move_text(move);
  } else if constexpr (std::is_integral_v<Move>) {
    return std::to_string(move);
  } else if constexpr (std::is_enum_v<Move>) {
    return std::to_string(static_cast<std::underlying_type_t<Move>>(move));
  } else {
    MoveList<Move> legal;
    position.legal_moves(legal);
    return mark + std::to_string(std::find(legal.begin(), legal.end(), move) - legal.begin());
  }
}

/// For a `GameFault`. The last move is not played, since that may be what went wrong.
template <class G>
std::string line_text(G position, std::span<const typename G::Move> moves) {
  std::string text;
  for (std::size_t i = 0; i < moves.size(); ++i) {
    if (i > 0) position.play(moves[i - 1]);
    text.append(" ").append(move_name(position, moves[i]));
  }
  return text;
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
  static_assert(player_count<G> >= 1 && player_count<G> <= max_players,
                "a game has from one to six players");
  static_assert(
      !OptsInToRewards<G> || HasReturns<ValuesOf<G>>,
      "the trait `rewards` needs the value model Returns, ZeroSumReturns or PlayerReturns");
  static_assert(!OptsInToRewards<G> || ReturnsReward<G>,
                "GameTraits promises that `play` returns the move's reward");
  static_assert(OptsInToRewards<G> || !HasReturns<ValuesOf<G>> || !ReturnsReward<G>,
                "`play` returns a reward, which counts only with the trait `rewards`");
  static_assert(!HasChance<G> || HasIsChance<G>, "GameTraits promises `bool is_chance() const`");
  static_assert(!OptsInToChance<G> || HasProbability<G>,
                "GameTraits promises `float probability(Move) const`");
  static_assert(!OptsInToChance<G> || !OptsInToLearnedChance<G>,
                "the traits `chance` and `learned_chance` exclude each other");
  static_assert(KeepsRunTimeRules<G>,
                "GameTraits promises `PositionTraits traits() const` and `G scratch() const`");
  return true;
}

}  // namespace detail
}  // namespace hornbeam
