#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "hornbeam/core/random.hpp"
#include "hornbeam/nn/cpu/program.hpp"

namespace hornbeam::nn::detail::cpu {

/// Measures how far a network's outputs in fixed point are from those in single precision, on its
/// examples. A few are enough, since each gives many logits and their errors depend far more on the
/// network than on the position.
class Trial {
 public:
  /// The most that `error` may be. A policy whose logits are off by this has a KL divergence of
  /// 7e-5, and a win rate moves by 0.5%. The worst position of a game is up to twenty times the
  /// median in either, and KataGo allows its half precision 0.004 and 5%.
  static constexpr double tolerance = 0.012;

  /// `single` are kernels in single precision.
  Trial(const Graph& graph, Kernels single) : examples_(graph.examples) {
    if (examples_.empty()) examples_ = made_up_examples(graph.signature.input);
    // For so few points, transforming the filters would take longer than a direct convolution.
    single.tiles = Tiles::none;
    single.digits_for = nullptr;
    const auto program = std::make_shared<CpuProgram>(graph, single);
    const std::size_t each = program->plan().multiplications(examples_[0].board) + 1;
    rows_ = std::min({1 + budget / each, examples_.size(),
                      Chunking(program->plan()).best_rows(examples_[0].board)});
    expected_ = outputs_of(*program);
  }

  /// That of the output which is worst. Not a number if either precision gives none.
  [[nodiscard]] double error(CpuProgram& program) const {
    const std::vector<Values> got = outputs_of(program);
    double worst = 0;
    for (std::size_t i = 0; i < got.size() && !std::isnan(worst); ++i) {
      worst = std::max(error(got[i], expected_[i]), worst);
    }
    return worst;
  }

 private:
  using Values = std::vector<float>;

  /// Multiplications that are not noticed beside reading even a small network.
  static constexpr std::size_t budget = 30'000'000;

  /// For a game that we cannot play. A network tends to round worse on these than on positions like
  /// those that it learned, so it errs towards single precision.
  static std::vector<Example> made_up_examples(const InputSpec& input) {
    Random random(0);
    std::vector<Example> examples(4, {input, input.board});
    for (Example& example : examples) {
      for (int plane = 0; plane < input.planes; ++plane) {
        for (int point = 0; point < input.board.points(); ++point) {
          if (random.below(4) == 0) row_of(example).set(plane, point);
        }
      }
      for (float& global : example.globals) global = static_cast<float>(random.uniform());
    }
    return examples;
  }

  /// The root of the mean square. Values too large to be logits, such as a number of moves, count
  /// relative to their size.
  static double error(const Values& got, const Values& expected) {
    constexpr double large = 20;
    double squares = 0;
    for (std::size_t i = 0; i < got.size(); ++i) {
      const double difference =
          (got[i] - expected[i]) / std::max(1.0, std::abs(expected[i]) / large);
      squares += difference * difference;
    }
    return std::sqrt(squares / static_cast<double>(got.size()));
  }

  /// By output, for all rows.
  [[nodiscard]] std::vector<Values> outputs_of(CpuProgram& program) const {
    const auto session = program.make_trial(rows_);
    for (std::size_t i = 0; i < rows_; ++i) {
      const Row row = session->start_row(i, examples_[i].board);
      std::ranges::copy(examples_[i].bits, row.bits.begin());
      std::ranges::copy(examples_[i].scales, row.scales.begin());
      std::ranges::copy(examples_[i].globals, row.globals.begin());
    }
    session->run(rows_);
    std::vector<Values> all(program.signature().outputs.size());
    for (int i = 0; i < std::ssize(all); ++i) {
      for (std::size_t row = 0; row < rows_; ++row) {
        const std::span<const float> values = session->output(i, row);
        all[i].insert(all[i].end(), values.begin(), values.end());
      }
    }
    return all;
  }

  std::vector<Example> examples_;
  std::size_t rows_ = 1;
  std::vector<Values> expected_;
};

}  // namespace hornbeam::nn::detail::cpu
