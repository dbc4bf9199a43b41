#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "unit/nn/harness.hpp"

namespace onnx_test {

using nn_test::Board;
using nn_test::Graph;

/// Of one batch on these boards, against the reference back end.
inline double batch_error(nn_test::Session& session, const Graph& graph,
                          const std::vector<Board>& boards) {
  const auto expected = nn_test::run_batch(hornbeam::backends::reference(), graph, boards);
  for (std::size_t row = 0; row < boards.size(); ++row) {
    nn_test::fill_row(session, row, boards[row], row);
  }
  session.run(boards.size());
  double worst = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const std::size_t outputs = graph.outputs.size();
    const auto got = nn_test::output_of(session, static_cast<int>(i % outputs), i / outputs);
    worst = std::max(worst, nn_test::error_of(got, expected[i]));
  }
  return worst;
}

inline double error_on(const nn_test::Backend& backend, const Graph& graph,
                       const std::vector<Board>& boards) {
  return batch_error(*backend.compile(graph)->make_session(boards.size()), graph, boards);
}

}  // namespace onnx_test
