#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "hornbeam/core/evaluator.hpp"

namespace hornbeam {

/// What an evaluator thinks of one position.
template <class G>
struct Evaluation {
  std::vector<typename G::Move> moves{};
  std::vector<float> priors{};  ///< One for each move; they sum to 1.
  ValueOf<G> value{};           ///< For the player to move.
  std::vector<std::byte> payload{};
};

namespace detail {

template <class G>
Evaluation<G> keep(const Result<G>& result, std::size_t row) {
  const float sum = check_result(result, row);
  Evaluation<G> kept{{result.moves().begin(), result.moves().end()},
                     {result.priors().begin(), result.priors().end()},
                     result.value(),
                     {result.payload().begin(), result.payload().end()}};
  for (float& prior : kept.priors) prior /= sum;
  return kept;
}

template <class G>
struct LeafRequest {
  const G* position = nullptr;
  std::size_t depth = 0;
  std::uint64_t seed = 0;
  ArrivalOf<G> arrival{};
};

/// As in a tree, the game's own probabilities stand for the priors of a chance event.
template <class G>
void use_probabilities([[maybe_unused]] const G& position,
                       [[maybe_unused]] Evaluation<G>& evaluation) {
  if constexpr (OptsInToChance<G>) {
    if (position.is_chance()) write_probabilities<G>(position, evaluation.moves, evaluation.priors);
  }
}

/// Outside a search, in batches of at most `batch`. `model` may be null.
template <class G>
std::vector<Evaluation<G>> evaluate_leaves(const AnyEvaluator<G>& evaluator,
                                           std::span<const LeafRequest<G>> requests,
                                           std::size_t batch, std::size_t payload_bytes,
                                           const ValuesOf<G>* model) {
  std::vector<Evaluation<G>> evaluations(requests.size());
  if (requests.empty()) return evaluations;
  auto inputs = evaluator.make_inputs(std::min(batch, requests.size()));
  Rows<G> rows;
  std::vector<std::size_t> waiting;
  for (std::size_t i = 0; i < requests.size(); ++i) {
    const auto& [position, depth, seed, arrival] = requests[i];
    MoveList<typename G::Move> moves;
    position->legal_moves(moves);
    if (moves.empty())
      throw Error("evaluate: position " + std::to_string(i) + " has no legal move");
    auto answer = Answer::later;
    const Leaf<G> leaf(*position,
                       rows.push(moves, payload_bytes, notes_of(*position, model, arrival)),
                       {waiting.size(), depth, seed}, answer);
    evaluator.encode(leaf, inputs);
    if (leaf.answered()) {
      evaluations[i] = keep<G>(leaf, i);
      rows.truncate(waiting.size());
    } else {
      waiting.push_back(i);
    }
    if (waiting.empty() || (waiting.size() < batch && i + 1 < requests.size())) continue;
    evaluator.evaluate(inputs, Results<G>(rows));
    for (std::size_t row = 0; row < waiting.size(); ++row)
      evaluations[waiting[row]] = keep(rows[row], waiting[row]);
    waiting.clear();
    rows.truncate(0);
  }
  for (std::size_t i = 0; i < requests.size(); ++i)
    use_probabilities(*requests[i].position, evaluations[i]);
  return evaluations;
}

}  // namespace detail
}  // namespace hornbeam
