#pragma once

#include <cstddef>

#include "hornbeam/core/batch.hpp"
#include "hornbeam/core/team.hpp"

namespace hornbeam {

/// For a loop of your own on several threads: those with nothing to gather work on the others'
/// evaluations, as they do in `Search::run`. Only the CPU back end shares its work, and the results
/// do not change. Both members are safe from many threads.
class EvaluationTeam {
 public:
  /// `threads` is the most that evaluate at once. It starts none.
  explicit EvaluationTeam(std::size_t threads) : team_(threads) {}

  /// In place of `batch.evaluate()`. It does not wait for a helper to come.
  template <class G>
  void evaluate(Batch<G>& batch) {
    batch.evaluate_with(&team_);
  }

  /// Works on another thread's evaluation until that ends. False, at once, if none takes help.
  bool help() { return team_.help(); }

 private:
  detail::Team team_;
};

}  // namespace hornbeam
