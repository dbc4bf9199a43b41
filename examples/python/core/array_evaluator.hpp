#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "hornbeam/nn/encoding.hpp"
#include "hornbeam/nn/softmax.hpp"

#include "python/core/any_game.hpp"

namespace hornbeam::python {

struct ArrayRow {
  Layout layout;
  EncodedPosition input;
  std::vector<int> actions;
};

/// The inputs of these rows, which have one layout, padded to the least of `sizes` that holds them.
inline ArrayBatch unpack_rows(const std::vector<ArrayRow>& inputs,
                              std::span<const std::size_t> rows,
                              const std::vector<std::size_t>& sizes) {
  const Layout& layout = inputs[rows.front()].layout;
  const auto size = std::ranges::lower_bound(sizes, rows.size());
  const std::size_t padded = size == sizes.end() ? rows.size() : *size;
  const std::size_t row_size = layout.planes * layout.points();
  ArrayBatch batch{layout, rows.size(), padded, std::vector<float>(padded * row_size),
                   std::vector<float>(padded * layout.globals)};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    inputs[rows[i]].input.unpack(
        std::span(batch.planes).subspan(i * row_size, row_size),
        std::span(batch.globals).subspan(i * layout.globals, layout.globals));
  }
  return batch;
}

/// Hands a batch to a function over arrays, once for each size of board in it.
template <Encoder E>
class ArrayEvaluator {
 public:
  using G = typename E::Game;
  using Inputs = std::vector<ArrayRow>;

  ArrayEvaluator(E encoder, ArrayFunction function, float policy_temperature = 1,
                 std::uint64_t fingerprint = 0)
      : encoder_(std::move(encoder)),
        function_(std::move(function)),
        policy_temperature_(policy_temperature),
        fingerprint_(fingerprint) {}

  [[nodiscard]] std::size_t batch_size() const {
    return function_.batch > 0 ? function_.batch : 64;
  }
  [[nodiscard]] std::uint64_t fingerprint() const { return fingerprint_; }
  /// A module may be trained between two searches.
  static constexpr bool may_change = true;
  [[nodiscard]] Inputs make_inputs(std::size_t rows) const { return Inputs(rows); }

  void encode(const Leaf<G>& leaf, Inputs& inputs) const {
    ArrayRow& row = inputs[leaf.row()];
    row.layout = layout_of(encoder_, leaf.position());
    row.input.encode(encoder_, leaf.position(), row.layout);
    row.actions.clear();
    if (!needs_policy(leaf)) return;
    for (const auto move : leaf.moves()) {
      row.actions.push_back(action_of(encoder_, leaf.position(), move, row.layout.actions));
    }
  }

  void evaluate(Inputs& inputs, Results<G> results) const {
    std::vector<std::size_t> left(results.size());
    std::iota(left.begin(), left.end(), 0);
    const std::size_t most = function_.sizes.empty() ? left.size() : function_.sizes.back();
    for (auto first = left.begin(); first != left.end();) {
      const Layout& layout = inputs[*first].layout;
      const auto alike = std::stable_partition(
          first, left.end(), [&](std::size_t row) { return inputs[row].layout == layout; });
      const std::span<const std::size_t> rows(first, std::min<std::size_t>(alike - first, most));
      ArrayBatch batch = unpack_rows(inputs, rows, function_.sizes);
      batch.value_outputs = values_.outputs;
      function_.call(batch);
      for (std::size_t i = 0; i < rows.size(); ++i)
        read(inputs[rows[i]], batch.logits, batch.values, i, results[rows[i]]);
      first += std::ssize(rows);
    }
  }

  /// Takes the answer from this place in a function's arrays.
  void read(const ArrayRow& input, std::span<const float> logits, std::span<const float> values,
            std::size_t place, const Result<G>& result) const {
    std::ranges::transform(input.actions, result.priors().begin(), [&](int action) {
      return logits[place * input.layout.actions + action];
    });
    if (needs_policy(result)) softmax(result.priors(), policy_temperature_, result.priors());
    const std::span<const float> numbers = values.subspan(place * values_.outputs, values_.outputs);
    if constexpr (ValuedByPlayer<G>) {
      result.value() = value_from_mover<G>(numbers, result.notes().player, values_);
    } else {
      result.value() = value_of(encoder_, {numbers[0], numbers[1], numbers[2]});
    }
  }

 private:
  E encoder_;
  ValueLayout values_ = value_layout_of(encoder_);
  ArrayFunction function_;
  float policy_temperature_;
  std::uint64_t fingerprint_;
};

}  // namespace hornbeam::python
