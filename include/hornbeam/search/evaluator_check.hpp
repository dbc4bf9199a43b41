#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "hornbeam/core/evaluator.hpp"
#include "hornbeam/search/node.hpp"

// Where neither a fingerprint nor its bytes say whether an evaluator built a tree, its results do.
namespace hornbeam::detail {

template <class G>
struct KeptEvaluation {
  G position;
  std::size_t depth = 0;
  std::vector<float> numbers{};  ///< The priors, and then the utility.
};

/// Of at most `count` nodes at the top of the tree.
template <class G, class Core>
std::vector<KeptEvaluation<G>> kept_evaluations(Core& core, std::size_t count) {
  std::vector<KeptEvaluation<G>> kept;
  std::vector<Body*> bodies;
  const auto add = [&](Index link, G position, std::size_t depth) {
    Body& body = core.tree.body(link);
    // A win at once was never evaluated, and a shared position perhaps after other moves.
    if (body.bounds() == Bounds::win_in_one()) return;
    if (core.is_graph() && core.tree.summary(body).joined.load(relaxed)) return;
    std::vector<float> numbers;
    for (const auto bits : core.tree.priors(body, body.frontier().moves)) {
      numbers.push_back(Core::State::Priors::unpack(bits));
    }
    numbers.push_back(body.utility());
    kept.push_back({std::move(position), depth, std::move(numbers)});
    bodies.push_back(&body);
  };
  if (is_body(core.root_link())) add(core.root_link(), core.position, 0);
  for (std::size_t i = 0; i < kept.size(); ++i) {
    core.tree.for_each_child(*bodies[i], bodies[i]->frontier(), [&](auto& child, Index link, auto) {
      if (!is_body(link) || kept.size() == count) return;
      G position = kept[i].position;
      position.play(child.move);
      add(link, std::move(position), kept[i].depth + 1);
    });
  }
  return kept;
}

/// In the form of `KeptEvaluation::numbers`.
template <class G, class Core>
std::vector<float> evaluate_again(const AnyEvaluator<G>& evaluator,
                                  typename AnyEvaluator<G>::Inputs& inputs, const Core& core,
                                  const G& position, LeafPlace place) {
  MoveList<typename G::Move> moves;
  position.legal_moves(moves);
  const int player = position.to_move();
  Rows<G> rows;
  auto answer = Answer::later;
  const Result<G> result = rows.push(moves, core.tree.payload_bytes(), {&core.values, player});
  evaluator.encode(Leaf<G>(position, result, place, answer), inputs);
  if (answer == Answer::later) evaluator.evaluate(inputs, Results<G>(rows));
  const float sum = check_result(result, 0);
  std::vector<float> numbers;
  for (const float prior : result.priors()) numbers.push_back(prior / sum);
  numbers.push_back(core.values.utility(core.values.of_evaluation(result.value(), player), player));
  return numbers;
}

/// Beyond what the packing of priors, or another size of batch, can change.
inline bool differ(std::span<const float> a, std::span<const float> b) {
  return !std::equal(a.begin(), a.end(), b.begin(), b.end(),
                     [](float x, float y) { return std::abs(x - y) < 0.003f; });
}

/// Evaluates up to `nodes` of the tree's positions again. An evaluator whose results vary by chance
/// or by depth cannot be expected to repeat them, and passes.
template <class G, class Core>
bool reproduces_tree(const AnyEvaluator<G>& evaluator, Core& core, std::size_t nodes) {
  const std::vector<KeptEvaluation<G>> kept = kept_evaluations<G>(core, nodes);
  if (kept.empty()) return true;
  auto inputs = evaluator.make_inputs(1);
  const auto again = [&](const KeptEvaluation<G>& node, std::size_t trial) {
    return evaluate_again(evaluator, inputs, core, node.position,
                          {.depth = node.depth + trial, .seed = mix(trial)});
  };
  const auto agrees = [&](const auto& node) { return !differ(again(node, 0), node.numbers); };
  const auto varies = [&](const auto& node) {
    const std::vector<float> first = again(node, 0);
    for (std::size_t trial = 1; trial < 16; ++trial) {
      if (differ(again(node, trial), first)) return true;
    }
    return false;
  };
  return std::ranges::all_of(kept, agrees) || std::ranges::any_of(kept, varies);
}

}  // namespace hornbeam::detail
