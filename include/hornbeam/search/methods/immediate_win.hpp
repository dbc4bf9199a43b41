#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "hornbeam/core/leaf.hpp"
#include "hornbeam/search/methods/hooks.hpp"
#include "hornbeam/search/methods/prover.hpp"
#include "hornbeam/search/options.hpp"
#include "hornbeam/search/tree/position_stack.hpp"

namespace hornbeam::detail {

template <class G>
struct WinningMove {
  typename G::Move move;
  ValueOf<G> value;  ///< For the player who makes it.
};

/// A move that wins at once in the position that `mark` stands for.
template <class G>
std::optional<WinningMove<G>> find_winning_move(PositionStack<G>& positions,
                                                typename PositionStack<G>::Mark mark,
                                                std::span<const typename G::Move> moves,
                                                const ValuesOf<G>& values) {
  const int player = positions.at(mark).to_move();
  std::optional<WinningMove<G>> found;
  for (auto move = moves.begin(); move != moves.end() && !found; ++move) {
    const G& after = positions.at(positions.enter(mark, *move, false));
    if (const auto outcome = after.outcome();
        outcome && result_of(*outcome, player) == link_state::won) {
      const int next = after.to_move();
      found = {*move, values.cross(values.of_outcome(*outcome, next), next, player)};
    }
  }
  positions.return_to(mark);
  return found;
}

/// When the parent looks lost, checks a new leaf for an immediate win before it is evaluated. That
/// costs a few microseconds, and saves as many evaluations as the leaf has moves.
template <class S>
class ImmediateWin {
 public:
  using G = typename S::Game;

  explicit ImmediateWin(Paths<S>& paths) : paths_(paths) {}
  static bool is_on(const S& search) { return search.options.proofs != Proofs::none; }

  bool on(const hook::NodeMade<S>& at) {
    return at.step.depth > 0 && paths_[at.step.parent].notes.proof.looks_lost && look_ahead(at);
  }

 private:
  [[gnu::noinline]] bool look_ahead(const hook::NodeMade<S>& at) {
    Expander<S>& expander = at.expander;
    auto win = find_winning_move<G>(expander.positions, expander.mark, expander.moves,
                                    paths_.search.values);
    if (!win) {
      Prover<S>::tightened(Bounds::between(-Bounds::won, Bounds::won - 2)).impose_on(at.node);
      return false;
    }
    Bounds::win_in_one().impose_on(at.node);
    std::ranges::fill(paths_.search.tree.payload(at.node), std::byte{});
    at.step.notes.proof.recheck = true;
    ++paths_.counters.finished_games;
    std::vector<float> priors(expander.moves.size(), 1);
    LeafNotes<G> notes;
    expander.expand(at.step, win->value, Result<G>(expander.moves, priors, {}, win->value, notes),
                    static_cast<float>(priors.size()));
    return true;
  }

  Paths<S>& paths_;
};

}  // namespace hornbeam::detail
