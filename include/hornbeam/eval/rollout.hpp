#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

#include "hornbeam/core/chance.hpp"
#include "hornbeam/core/leaf.hpp"
#include "hornbeam/core/random.hpp"
#include "hornbeam/core/transition.hpp"

namespace hornbeam {

namespace detail {

/// Carries a rollout's result back move by move, as the tree would, since a value model may count
/// or discount the moves.
template <class M>
struct MoveByMove {
  MoveByMove(const M& values, int /*player*/) : model(values) {}

  void add(NoTransition /*transition*/, int mover) {
    movers.push_back(static_cast<std::uint8_t>(mover));
  }

  [[nodiscard]] typename M::Value with_rest(typename M::Value value, int to_move) const {
    for (std::size_t i = movers.size(); i-- > 0; to_move = movers[i])
      value = model.cross(value, to_move, movers[i]);
    return value;
  }

  const M& model;
  MoveList<std::uint8_t> movers;
};

/// For a model whose `cross` only changes the point of view.
template <class M>
struct InOneStep {
  const M& model;
  int player;

  static void add(NoTransition /*transition*/, int /*mover*/) {}
  [[nodiscard]] typename M::Value with_rest(const typename M::Value& value, int to_move) const {
    return model.cross(value, to_move, player);
  }
};

/// A model that derives from one of these may have another `cross`.
template <class M>
concept OnlyTurns = std::same_as<M, ScalarValues> || std::same_as<M, PlayerValues<players_of<M>>>;

template <class M>
using RolloutLine =
    std::conditional_t<HasReturns<M>, ReturnSum<M>,
                       std::conditional_t<OnlyTurns<M>, InOneStep<M>, MoveByMove<M>>>;

}  // namespace detail

/// Values a position of any game by playing random moves to the end, which it scores with the
/// search's value model. Chance moves by its probabilities, and rewards are summed on the way. The
/// priors are uniform.
struct RolloutEvaluator {
  /// A game that lasts longer counts as even, but for the rewards so far.
  std::size_t max_moves = 1000;

  template <class G>
  ValueOf<G> operator()(const Leaf<G>& leaf) const {
    static_assert(!detail::OptsInToLearnedChance<G>,
                  "rollouts need the game's own probabilities, so not the trait `learned_chance`");
    static_assert(!detail::OptsInToDynamics<G> || !detail::HasReturns<ValuesOf<G>> ||
                      detail::OptsInToRewards<G>,
                  "rollouts need the game's own rewards, which `learned_dynamics` does not give");
    try {
      if constexpr (detail::OptsInToChance<G>) return roll_out_flat(leaf);
      return roll_out(leaf, [](auto /*move*/) {});
    } catch (const detail::GameFault& fault) {
      throw fault.after(line_to_fault(leaf));
    }
  }

  [[nodiscard]] std::uint64_t fingerprint() const { return detail::combine(2, max_moves); }

 private:
  /// Plays the same game again, so that a sound one need not note its moves.
  template <class G>
  [[gnu::cold]] std::string line_to_fault(const Leaf<G>& leaf) const {
    std::vector<typename G::Move> played;
    try {
      roll_out(leaf, [&](auto move) { played.push_back(move); });
    } catch (const detail::GameFault& /*fault*/) {
      return detail::line_text<G>(leaf.position(), played);
    }
    return {};
  }

  template <class G>
  static typename G::Move next_move(const G& position, MoveList<typename G::Move>& moves,
                                    Random& random) {
    moves.clear();
    position.legal_moves(moves);
    if (moves.empty()) detail::throw_no_move();
    return moves[detail::draw_move(position, moves, random)];
  }

  /// Flattened, since a move of a dice game can take less time than a few calls.
  template <detail::OptsInToChance G>
  [[gnu::flatten]] ValueOf<G> roll_out_flat(const Leaf<G>& leaf) const {
    return roll_out(leaf, [](auto /*move*/) {});
  }

  template <class G, class Note>
  ValueOf<G> roll_out(const Leaf<G>& leaf, Note note) const {
    const ValuesOf<G>& model = leaf.notes().model_or_default();
    Random random(leaf.seed());
    G position = detail::scratch_copy(leaf.position());
    int player = leaf.notes().player;
    detail::RolloutLine<ValuesOf<G>> line{model, player};
    MoveList<typename G::Move> moves;
    auto move = leaf.moves()[detail::draw_move(position, leaf.moves(), random)];
    for (std::size_t left = max_moves; left > 0; --left) {
      note(move);
      line.add(detail::play_transition(position, move, model), player);
      player = detail::checked_player(position);
      if (const auto outcome = position.outcome())
        return line.with_rest(detail::checked_outcome(model, *outcome, player), player);
      if (left > 1) move = next_move(position, moves, random);
    }
    if constexpr (detail::HasReturns<ValuesOf<G>>) return line.with_rest({}, player);
    return {};
  }
};

}  // namespace hornbeam
