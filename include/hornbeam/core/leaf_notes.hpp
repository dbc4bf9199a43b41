#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <type_traits>

#include "hornbeam/core/compiler.hpp"
#include "hornbeam/core/game.hpp"
#include "hornbeam/core/transition.hpp"

// What goes with a leaf to its evaluator and back, beside the moves, priors, value and payload.
namespace hornbeam::detail {

enum class Verdict : std::uint8_t { loss, draw, win, other };

/// Only outcomes of 1, 0 and -1 can be proven.
template <class Outcome>
Verdict verdict_of([[maybe_unused]] const Outcome& outcome, [[maybe_unused]] int player) {
  if constexpr (requires { outcome.value_for(player); }) {
    const auto value = outcome.value_for(player);
    if (value == 1 || value == -1) return value > 0 ? Verdict::win : Verdict::loss;
    if (value == 0) return Verdict::draw;
  }
  return Verdict::other;
}

/// What an evaluator knows for certain, for the player to move.
struct Exactness {
  static constexpr int most_moves = 20000;  ///< Leaves a proof's bounds room for the tree's depth.

  Verdict verdict = Verdict::other;
  std::int16_t moves_left = 0;  ///< 0 if it is not known.
};

/// How the search came to a leaf, for learned dynamics.
template <class G>
struct Arrival {
  std::span<const std::byte> parent_payload{};  ///< In the tree, so it lasts as long as the batch.
  typename G::Move move{};
  HORNBEAM_NO_UNIQUE_ADDRESS TransitionOf<G> transition{};  ///< The evaluator may change it.
};

struct NoArrival {};

template <class G>
using ArrivalOf = std::conditional_t<OptsInToDynamics<G>, Arrival<G>, NoArrival>;

template <class G>
struct LeafNotes {
  const ValuesOf<G>* model = nullptr;  ///< Of the search that the leaf is for, if there is one.
  int player = 0;
  bool chance = false;
  std::optional<Exactness> exact{};
  HORNBEAM_NO_UNIQUE_ADDRESS ArrivalOf<G> arrival{};

  [[nodiscard]] const ValuesOf<G>& model_or_default() const {
    static const ValuesOf<G> standard{};
    return model != nullptr ? *model : standard;
  }

  /// Returns the value.
  ValueOf<G> set_exact(const typename ValuesOf<G>::Outcome& outcome,
                       std::optional<int> moves_left) {
    if (moves_left && (*moves_left < 1 || *moves_left > Exactness::most_moves)) {
      throw GameFault("an exact answer has " + std::to_string(*moves_left) +
                      " moves left, which must be from 1 to " +
                      std::to_string(Exactness::most_moves));
    }
    const ValuesOf<G>& values = model_or_default();
    ValueOf<G> value = checked_outcome(values, outcome, player);
    // A value model may count or discount the moves.
    for (int i = 0; i < moves_left.value_or(0); ++i) value = values.cross(value, player, player);
    exact = {verdict_of(outcome, player), static_cast<std::int16_t>(moves_left.value_or(0))};
    return value;
  }

  /// The part of these notes that is the evaluator's answer, for a cache.
  [[nodiscard]] std::span<std::byte> learned_bytes() {
    if constexpr (OptsInToDynamics<G> && HasReturns<ValuesOf<G>>)
      return std::as_writable_bytes(std::span(&arrival.transition, 1));
    return {};
  }
};

/// For a position whose game is not over.
template <class G>
LeafNotes<G> notes_of(const G& position, const ValuesOf<G>* model, const ArrivalOf<G>& arrival) {
  return {model, checked_player(position), chance_moves(position), {}, arrival};
}

}  // namespace hornbeam::detail
