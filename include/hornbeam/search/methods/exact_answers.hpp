#pragma once

#include "hornbeam/core/leaf_notes.hpp"
#include "hornbeam/search/methods/bounds.hpp"
#include "hornbeam/search/methods/hooks.hpp"
#include "hornbeam/search/options.hpp"

namespace hornbeam::detail {

/// A leaf whose result the evaluator knows, as from a tablebase, is not searched further. With
/// proofs on, a win, a draw or a loss is one. The root is searched all the same, to find the move.
template <class S>
class ExactAnswers {
 public:
  explicit ExactAnswers(Paths<S>& paths) : search_(paths.search) {}
  static bool is_on(const S& /*search*/) { return true; }

  void on(const hook::Evaluated<S>& at) {
    if (at.result.notes().exact && at.step.depth > 0) take(*at.result.notes().exact, at);
  }

 private:
  [[gnu::noinline]] void take(Exactness exact, const hook::Evaluated<S>& at) {
    at.value = at.result.value();  // Not as other methods have corrected it.
    if (search_.options.proofs != Proofs::none && exact.verdict != Verdict::other) {
      bounds_of(exact).impose_on(at.node);
      at.step.notes.proof.recheck = true;
    } else {
      search_.tree.retire(at.step.new_link);
      at.step.new_link = link_state::adjudicated;
    }
  }

  static Bounds bounds_of(Exactness exact) {
    if (exact.verdict == Verdict::draw) return Bounds::exactly(0);
    const Bounds win = exact.moves_left > 0 ? Bounds::exactly(Bounds::won - exact.moves_left)
                                            : Bounds::between(1, Bounds::won - 1);
    return exact.verdict == Verdict::win ? win : Bounds::between(-win.high, -win.low);
  }

  S& search_;
};

}  // namespace hornbeam::detail
