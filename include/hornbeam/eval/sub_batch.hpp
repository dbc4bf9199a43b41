#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <vector>

#include "hornbeam/core/error.hpp"
#include "hornbeam/core/leaf.hpp"

namespace hornbeam {

/// Lets an evaluator ask a second one, of type `E`, about some of its leaves, as to blend two
/// networks. Keep it in the outer evaluator's `Inputs`, and always pass it the same `inner`.
template <class G, class E>
class SubBatch {
 public:
  SubBatch(const E& inner, std::size_t rows) : inputs_(inner.make_inputs(rows)) {}

  /// Call this for every leaf of the outer `encode`, since rows are given out again. `inner` sees
  /// only those that are `wanted`, and must not answer on the spot.
  void encode(const E& inner, const Leaf<G>& leaf, bool wanted) {
    keep_rows_before(leaf.row());
    if (!wanted) return;
    auto answer = detail::Answer::later;
    const Leaf<G> own(leaf.position(), results_.push(leaf.moves(), 0, leaf.notes()),
                      {outer_rows_.size(), leaf.depth(), leaf.seed()}, answer);
    inner.encode(own, inputs_);
    if (own.answered()) throw Error("the evaluator of a SubBatch must not answer on the spot");
    outer_rows_.push_back(leaf.row());
  }

  /// Call this from the outer `evaluate`, with its results, which it does not change.
  void evaluate(const E& inner, Results<G> outer) {
    keep_rows_before(outer.size());
    if (outer_rows_.empty()) return;
    detail::in_rows_of(outer_rows_,
                       [&] { inner.evaluate(inputs_, Results<G>(results_, outer.team())); });
  }

  /// What `inner` made of the leaf in that row of the outer batch, if it was wanted.
  [[nodiscard]] std::optional<Result<G>> result(std::size_t row) {
    const std::size_t own = count_before(row);
    if (own == outer_rows_.size() || outer_rows_[own] != row) return std::nullopt;
    return results_[own];
  }

 private:
  [[nodiscard]] std::size_t count_before(std::size_t row) const {
    return static_cast<std::size_t>(std::ranges::lower_bound(outer_rows_, row) -
                                    outer_rows_.begin());
  }

  void keep_rows_before(std::size_t row) {
    outer_rows_.resize(count_before(row));
    results_.truncate(outer_rows_.size());
  }

  typename E::Inputs inputs_;
  detail::Rows<G> results_;
  std::vector<std::size_t> outer_rows_;  ///< Of each row here, in rising order.
};

}  // namespace hornbeam
