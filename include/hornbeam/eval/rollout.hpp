#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "hornbeam/core/chance.hpp"
#include "hornbeam/core/leaf.hpp"
#include "hornbeam/core/random.hpp"
#include "hornbeam/core/transition.hpp"

namespace hornbeam {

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
    MoveList<typename G::Move> played;
    try {
      return roll_out(leaf, leaf.notes().model_or_default(), played);
    } catch (const detail::GameFault& fault) {
      throw fault.after(detail::line_text<G>(leaf.position(), played));
    }
  }

  [[nodiscard]] std::uint64_t fingerprint() const { return detail::combine(2, max_moves); }

 private:
  /// Goes back move by move, as the tree would, since a value model may count or discount them.
  template <class M>
  struct Movers {
    Movers(const M& values, int /*player*/) : model(values) {}

    void add(detail::NoTransition /*transition*/, int mover) {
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

  template <class G, class M>
  ValueOf<G> roll_out(const Leaf<G>& leaf, const M& model,
                      MoveList<typename G::Move>& played) const {
    Random random(leaf.seed());
    G position = leaf.position();
    int player = leaf.notes().player;
    std::conditional_t<detail::HasReturns<M>, detail::ReturnSum<M>, Movers<M>> line{model, player};
    MoveList<typename G::Move> moves;
    for (auto choices = leaf.moves(); played.size() < max_moves; choices = moves) {
      if (choices.empty()) detail::throw_no_move();
      const auto move = choices[detail::draw_move(position, choices, random)];
      played.push_back(move);
      line.add(detail::play_transition(position, move, model), player);
      player = detail::checked_player(position);
      if (const auto outcome = position.outcome())
        return line.with_rest(detail::checked_outcome(model, *outcome, player), player);
      moves.clear();
      position.legal_moves(moves);
    }
    if constexpr (detail::HasReturns<M>) return line.with_rest({}, player);
    return {};
  }
};

}  // namespace hornbeam
