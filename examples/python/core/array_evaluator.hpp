#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

#include "hornbeam/nn/encoding.hpp"
#include "hornbeam/nn/softmax.hpp"

#include "python/core/any_game.hpp"

namespace hornbeam::python {

/// Hands a batch to a function over arrays, once for each size of board in it.
template <Encoder E>
class ArrayEvaluator {
 public:
  using G = typename E::Game;

  struct Row {
    Layout layout;
    EncodedPosition input;
    std::vector<int> actions;
    int player = 0;
  };
  using Inputs = std::vector<Row>;

  ArrayEvaluator(E encoder, ArrayFunction function, std::size_t batch, float policy_temperature)
      : encoder_(std::move(encoder)),
        function_(std::move(function)),
        batch_(batch),
        policy_temperature_(policy_temperature) {}

  [[nodiscard]] std::size_t batch_size() const { return batch_; }
  [[nodiscard]] std::uint64_t fingerprint() const { return fingerprint_; }
  /// A module may be trained between two searches.
  static constexpr bool may_change = true;
  [[nodiscard]] Inputs make_inputs(std::size_t rows) const { return Inputs(rows); }

  void encode(const Leaf<G>& leaf, Inputs& inputs) const {
    Row& row = inputs[leaf.row()];
    row.layout = layout_of(encoder_, leaf.position());
    row.input.encode(encoder_, leaf.position(), row.layout);
    row.actions.clear();
    row.player = leaf.position().to_move();
    if (!needs_policy(leaf)) return;
    for (const auto move : leaf.moves()) {
      row.actions.push_back(action_of(encoder_, leaf.position(), move, row.layout.actions));
    }
  }

  void evaluate(Inputs& inputs, Results<G> results) const {
    std::vector<std::size_t> left(results.size());
    std::iota(left.begin(), left.end(), 0);
    for (auto first = left.begin(); first != left.end();) {
      const Layout& layout = inputs[*first].layout;
      const auto end = std::stable_partition(
          first, left.end(), [&](std::size_t row) { return inputs[row].layout == layout; });
      evaluate_rows({first, end}, inputs, results);
      first = end;
    }
  }

 private:
  void evaluate_rows(std::span<const std::size_t> rows, const Inputs& inputs,
                     Results<G> results) const {
    const Layout& layout = inputs[rows.front()].layout;
    const std::size_t row_size = layout.planes * layout.points();
    ArrayBatch batch{layout, rows.size(), std::vector<float>(rows.size() * row_size),
                     std::vector<float>(rows.size() * layout.globals)};
    for (std::size_t i = 0; i < rows.size(); ++i) {
      inputs[rows[i]].input.unpack(
          std::span(batch.planes).subspan(i * row_size, row_size),
          std::span(batch.globals).subspan(i * layout.globals, layout.globals));
    }
    constexpr std::size_t outputs = value_outputs<G>;
    batch.value_outputs = outputs;
    function_(batch);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const Result<G> result = results[rows[i]];
      std::ranges::transform(inputs[rows[i]].actions, result.priors().begin(),
                             [&](int action) { return batch.logits[i * layout.actions + action]; });
      if (needs_policy(result)) softmax(result.priors(), policy_temperature_, result.priors());
      result.value() =
          read_value(std::span(batch.values).subspan(i * outputs, outputs), inputs[rows[i]].player);
    }
  }

  [[nodiscard]] ValueOf<G> read_value(std::span<const float> numbers,
                                      [[maybe_unused]] int player) const {
    if constexpr (ValuedByPlayer<G>) {
      return value_from_mover<G>(numbers, player);
    } else {
      return value_of(encoder_, {numbers[0], numbers[1], numbers[2]});
    }
  }

  E encoder_;
  ArrayFunction function_;
  std::size_t batch_;
  float policy_temperature_;
  /// Nothing is known of a function, so no two count as the same.
  std::uint64_t fingerprint_ = combined_hash(std::random_device{}(), std::random_device{}());
};

}  // namespace hornbeam::python
