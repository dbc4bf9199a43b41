#pragma once

#include <cstddef>
#include <cstdint>

#include "hornbeam/core/error.hpp"
#include "hornbeam/core/leaf.hpp"
#include "hornbeam/core/random.hpp"

namespace hornbeam {

/// Values a position of any game by playing random moves to the end, which it scores with the
/// search's value model. The priors are uniform.
struct RolloutEvaluator {
  std::size_t max_moves = 1000;  ///< A game that lasts longer counts as even.

  template <class G>
  ValueOf<G> operator()(const Leaf<G>& leaf) const {
    Random random(leaf.seed());
    G position = leaf.position();
    MoveList<typename G::Move> moves;
    MoveList<std::uint8_t> movers;
    for (auto choices = leaf.moves(); movers.size() < max_moves; choices = moves) {
      if (choices.empty()) throw Error("a position has neither a legal move nor an outcome");
      movers.push_back(static_cast<std::uint8_t>(position.to_move()));
      position.play(choices[random.below(choices.size())]);
      if (const auto outcome = position.outcome()) {
        if (const auto* model = leaf.valuation().model) {
          return back_up(*model, *outcome, position.to_move(), movers);
        }
        return back_up(ValuesOf<G>{}, *outcome, position.to_move(), movers);
      }
      moves.clear();
      position.legal_moves(moves);
    }
    return {};
  }

  [[nodiscard]] std::uint64_t fingerprint() const { return detail::combine(2, max_moves); }

 private:
  /// Move by move, as the tree would, since a value model may count or discount them.
  template <class M>
  static typename M::Value back_up(const M& values, const typename M::Outcome& outcome, int player,
                                   const MoveList<std::uint8_t>& movers) {
    typename M::Value value = detail::checked_outcome(values, outcome, player);
    for (std::size_t i = movers.size(); i-- > 0; player = movers[i])
      value = values.cross(value, player, movers[i]);
    return value;
  }
};

}  // namespace hornbeam
