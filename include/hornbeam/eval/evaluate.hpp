#pragma once

#include <cstddef>
#include <vector>

#include "hornbeam/core/evaluation.hpp"

namespace hornbeam {

struct EvaluateOptions {
  std::size_t payload_bytes = 0;  ///< See `Result::payload`.
};

/// Evaluates positions as one batch, with no search. Each needs a legal move.
template <Game G, class E>
std::vector<Evaluation<G>> evaluate(const E& given, const std::vector<G>& positions,
                                    const EvaluateOptions& options = {}) {
  std::vector<detail::LeafRequest<G>> requests;
  requests.reserve(positions.size());
  for (const G& position : positions) requests.push_back({&position});
  return detail::evaluate_leaves<G>(detail::borrow<G>(given), requests, positions.size(),
                                    options.payload_bytes, nullptr);
}

}  // namespace hornbeam
