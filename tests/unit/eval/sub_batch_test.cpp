#include "hornbeam/eval/sub_batch.hpp"

#include <optional>
#include <vector>

#include "hornbeam/eval/evaluate.hpp"

#include "support/catch.hpp"

namespace sub_batch_test {

using namespace hornbeam;

struct Number {
  using Move = int;
  [[nodiscard]] static int to_move() { return 0; }
  static void legal_moves(MoveList<Move>& moves) { moves.push_back(1); }
  void play(Move move) { value += move; }
  [[nodiscard]] static std::optional<Outcome> outcome() { return std::nullopt; }

  int value = 0;
};

/// Its value is a sixteenth of the number. It answers 9 on the spot.
struct Inner {
  using Inputs = std::vector<int>;
  static Inputs make_inputs(std::size_t rows) { return Inputs(rows); }
  static void encode(const Leaf<Number>& leaf, Inputs& inputs) {
    inputs[leaf.row()] = leaf.position().value;
    if (leaf.position().value == 9) leaf.answer_now();
  }
  static void evaluate(Inputs& inputs, Results<Number> results) {
    for (std::size_t row = 0; row < results.size(); ++row) {
      results[row].value() = static_cast<float>(inputs[row]) / 16;
    }
  }
};

/// Asks `Inner` about odd numbers, and gives -1 for the rest. It answers 5 on the spot all the
/// same, so that a row which the sub-batch has taken is given out again.
struct Outer {
  using Inputs = SubBatch<Number, Inner>;
  static Inputs make_inputs(std::size_t rows) { return {Inner{}, rows}; }
  static void encode(const Leaf<Number>& leaf, Inputs& inputs) {
    inputs.encode({}, leaf, leaf.position().value % 2 == 1);
    leaf.priors()[0] = 1;
    leaf.value() = -1;
    if (leaf.position().value == 5) leaf.answer_now();
  }
  static void evaluate(Inputs& inputs, Results<Number> results) {
    inputs.evaluate({}, results);
    for (std::size_t row = 0; row < results.size(); ++row) {
      if (const auto inner = inputs.result(row)) results[row].value() = inner->value();
    }
  }
};

TEST_CASE("a sub-batch gives the inner evaluator's results for just the wanted rows") {
  std::vector<float> values;
  for (const auto& found : evaluate<Number>(Outer{}, {{2}, {1}, {5}, {4}, {3}, {7}, {5}})) {
    values.push_back(16 * found.value);
  }
  CHECK(values == std::vector<float>{-16, 1, -16, -16, 3, 7, -16});
  CHECK_THROWS_WITH(evaluate<Number>(Outer{}, {{9}}), mentions("must not answer on the spot"));
}

}  // namespace sub_batch_test
