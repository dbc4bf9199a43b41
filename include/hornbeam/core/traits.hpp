#pragma once

#include <type_traits>

#include "hornbeam/core/values.hpp"

namespace hornbeam {

/// What a game may opt in to.
struct TraitFlags {
  /// `void undo()` takes back the last `play`, so that the search need not copy positions. Or else
  /// `void undo(Move)`, which is told what that move was.
  bool undo = false;
  /// `std::string move_text(Move) const` names a legal move in messages.
  bool move_text = false;
  /// `std::uint64_t transposition_key() const` is equal only where the futures are equal.
  bool transposition_key = false;
  /// `std::size_t repetition_distance() const` is how many moves ago this position last stood, or
  /// 0. `Outcome{}` is the draw that repeating it for ever would be.
  bool repetition = false;
  /// `std::uint64_t pattern_key() const` is equal where the last moves were alike enough for an
  /// evaluator to misjudge them alike, and 0 where there is nothing to go by.
  bool pattern_key = false;
  /// The players alternate, and no move loses at once. Proofs then take less search.
  bool mover_wins = false;
  /// `play` returns the move's reward, as a value for the player who was to move. The value model
  /// must be one of returns.hpp.
  bool rewards = false;
  /// Where `bool is_chance() const` holds, the legal moves are the outcomes of a chance event, and
  /// `float probability(Move) const` is that of each. `to_move` still says whose value it is.
  bool chance = false;
  /// Likewise, but the probabilities are the evaluator's priors.
  bool learned_chance = false;
  /// The evaluator sees the parent's payload and the move, and may give the move's reward.
  bool learned_dynamics = false;
  /// One type stands for many games, whose rules are chosen at run time. `PositionTraits traits()
  /// const` says which of these traits and players a position has, and `G scratch() const` gives a
  /// copy for a rollout.
  bool run_time_rules = false;
};

/// The traits and the number of players that one position has. It may lack `chance`,
/// `transposition_key`, `repetition` and `pattern_key` although its type has them.
struct PositionTraits {
  TraitFlags flags{};
  int players = 2;
};

/// The base for a specialisation of `GameTraits`. `Model` is a ValueModel, whose `Outcome` is what
/// the game's `outcome()` returns.
template <TraitFlags Flags = TraitFlags{}, class Model = ScalarValues>
struct Traits {
  static constexpr bool undo = Flags.undo;
  static constexpr bool move_text = Flags.move_text;
  static constexpr bool transposition_key = Flags.transposition_key;
  static constexpr bool repetition = Flags.repetition;
  static constexpr bool pattern_key = Flags.pattern_key;
  static constexpr bool mover_wins = Flags.mover_wins;
  static constexpr bool rewards = Flags.rewards;
  static constexpr bool chance = Flags.chance;
  static constexpr bool learned_chance = Flags.learned_chance;
  static constexpr bool learned_dynamics = Flags.learned_dynamics;
  static constexpr bool run_time_rules = Flags.run_time_rules;
  using Values = Model;
};

/// Specialise this to opt in to more. The compiler checks every name in this form:
///
///     template <>
///     struct hornbeam::GameTraits<MyGame> : hornbeam::Traits<{.undo = true}, hornbeam::WdlValues>
///     {};
///
/// The members of `Traits` may also be written out, and each is then optional.
template <class G>
struct GameTraits {
  using Unspecialised = void;
};

namespace detail {

template <class T>
concept IsSpecialised = !requires { typename T::Unspecialised; };

template <class T>
concept NamesATrait =
    requires { T::undo; } || requires { T::move_text; } || requires { T::transposition_key; } ||
    requires { T::repetition; } || requires { T::pattern_key; } || requires { T::mover_wins; } ||
    requires { T::rewards; } || requires { T::chance; } || requires { T::learned_chance; } ||
    requires { T::learned_dynamics; } || requires { T::run_time_rules; } ||
    requires { typename T::Values; };

/// Some compilers would take such a trait for one that is absent.
template <class T>
concept HasNonStaticTrait = std::is_member_pointer_v<decltype(&T::undo)> ||
                            std::is_member_pointer_v<decltype(&T::transposition_key)> ||
                            std::is_member_pointer_v<decltype(&T::move_text)> ||
                            std::is_member_pointer_v<decltype(&T::repetition)> ||
                            std::is_member_pointer_v<decltype(&T::pattern_key)> ||
                            std::is_member_pointer_v<decltype(&T::mover_wins)> ||
                            std::is_member_pointer_v<decltype(&T::rewards)> ||
                            std::is_member_pointer_v<decltype(&T::chance)> ||
                            std::is_member_pointer_v<decltype(&T::learned_chance)> ||
                            std::is_member_pointer_v<decltype(&T::learned_dynamics)> ||
                            std::is_member_pointer_v<decltype(&T::run_time_rules)>;

// C++ cannot list a class's members, so the likely slips are asked for by name. `check_game` finds
// the others, by the member function that is left without its trait.
template <class T>
concept MisnamesValues = requires { typename T::Value; } || requires { typename T::values; } ||
                         requires { typename T::value; } || requires { typename T::ValueModel; } ||
                         requires { typename T::Model; } || requires { typename T::value_type; };

template <class T>
concept MisnamesFlag =
    requires { T::Undo; } || requires { T::has_undo; } || requires { T::can_undo; } ||
    requires { T::movetext; } || requires { T::moves_text; } || requires { T::transposition; } ||
    requires { T::transpositions; } || requires { T::transposition_keys; } ||
    requires { T::repetitions; } || requires { T::repetition_distance; } ||
    requires { T::pattern; } || requires { T::pattern_keys; } || requires { T::mover_win; } ||
    requires { T::move_wins; } || requires { T::reward; } || requires { T::is_chance; } ||
    requires { T::dynamics; };

template <class T>
consteval bool require_traits() {
  static_assert(!HasNonStaticTrait<T>, "a trait is a `static constexpr bool`");
  static_assert(!MisnamesValues<T>, "GameTraits names its value model with `using Values = ...`");
  static_assert(
      !MisnamesFlag<T> && (!IsSpecialised<T> || NamesATrait<T>),
      "GameTraits has a name that is no trait, or none at all. The traits are undo, move_text, "
      "transposition_key, repetition, pattern_key, mover_wins, rewards, chance, learned_chance, "
      "learned_dynamics, run_time_rules and Values");
  return true;
}

}  // namespace detail
}  // namespace hornbeam
