#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "hornbeam/core/evaluation.hpp"
#include "hornbeam/search/run/search_state.hpp"

// Where neither a fingerprint nor its bytes say whether an evaluator built a tree, its results do.
namespace hornbeam::detail {

/// Picks some of a tree's positions, and compares what it holds of them with an evaluator's
/// results.
template <class G, class Core>
class EvaluatorCheck {
 public:
  /// `seed` is the one that the tree's leaves got theirs from, or 0 if that is not known.
  EvaluatorCheck(const AnyEvaluator<G>& evaluator, Core& core, std::uint64_t seed)
      : evaluator_(evaluator), core_(core), seed_(core.is_graph() ? 0 : seed) {}

  /// Takes so many nodes at the top of the tree, and the end of the most visited line of each.
  bool passes(std::size_t nodes) {
    if (is_evaluated(core_.root_link()))
      samples_.push_back({core_.position, core_.root_link(), 0, seed_});
    for (std::size_t i = 0; i < samples_.size(); ++i) {
      for_each_child(samples_[i].link, [&](const auto& child, std::uint32_t rank) {
        if (samples_.size() == nodes) return;
        Sample next = samples_[i];
        enter(next, child, rank);
        samples_.push_back(std::move(next));
      });
    }
    for (std::size_t i = 0, top = samples_.size(); i < top; ++i)
      samples_.push_back(end_of_line(samples_[i]));
    if (OptsInToDynamics<G> && !core_.root_was_observed)
      std::erase_if(samples_, [](const Sample& sample) { return sample.depth == 0; });
    if (samples_.empty()) return true;
    const std::vector<float> found = evaluate(0);
    if (!differ(found, kept())) return true;
    // One that does not even repeat its own results cannot be judged by them.
    for (std::size_t trial = 1; trial < 8; ++trial) {
      if (differ(evaluate(seed_ == 0 ? trial : 0), found)) return true;
    }
    return false;
  }

 private:
  struct Sample {
    G position;
    Index link;
    std::size_t depth;
    std::uint64_t path;
    ArrivalOf<G> arrival{};
  };

  void enter(Sample& sample, const typename Core::Edge& edge, std::uint32_t rank) const {
    [[maybe_unused]] const auto transition =
        play_transition(sample.position, edge.move, core_.values);
    if constexpr (OptsInToDynamics<G>)
      sample.arrival = {core_.tree.payload(core_.tree.node(sample.link)), edge.move, transition};
    sample.link = edge.link.load(relaxed);
    ++sample.depth;
    sample.path = hash_path(sample.path, rank);
  }

  /// Beyond what the packing of priors, or another size of batch, can change. A file may also come
  /// from the same network in another precision.
  [[nodiscard]] bool differ(std::span<const float> a, std::span<const float> b) const {
    const float tolerance = core_.from_file ? 0.025f : 0.003f;
    return !std::ranges::equal(a, b, [&](float x, float y) { return std::abs(x - y) < tolerance; });
  }

  /// What utilities are measured in. Returns have any scale, so theirs is the greatest one kept.
  [[nodiscard]] float unit() const {
    if (!HasReturns<ValuesOf<G>>) return 1;
    float greatest = std::numeric_limits<float>::min();
    for (const Sample& sample : samples_)
      greatest = std::max(greatest, std::abs(core_.tree.node(sample.link).utility()));
    return greatest;
  }

  /// A win at once was never evaluated, and a shared position perhaps after other moves.
  [[nodiscard]] bool is_evaluated(Index link) const {
    return is_node(link) && Bounds::of(core_.tree.node(link)) != Bounds::win_in_one() &&
           !(core_.is_graph() &&
             core_.transpositions.of(core_.tree.node(link)).shared.load(relaxed));
  }

  template <class Visit>
  void for_each_child(Index parent, Visit visit) const {
    const Node& node = core_.tree.node(parent);
    core_.tree.for_each_child(node, [&](const auto& child, Index link, std::uint32_t rank) {
      if (is_evaluated(link)) visit(child, rank);
    });
  }

  [[nodiscard]] Sample end_of_line(Sample sample) const {
    while (true) {
      const typename Core::Edge* best = nullptr;
      std::uint32_t best_rank = 0;
      for_each_child(sample.link, [&](const auto& child, std::uint32_t rank) {
        if (best != nullptr && child.counts().visits() <= best->counts().visits()) return;
        best = &child;
        best_rank = rank;
      });
      if (best == nullptr) return sample;
      enter(sample, *best, best_rank);
    }
  }

  /// Each sample's priors, and then its utility.
  [[nodiscard]] std::vector<float> kept() const {
    const float scale = unit();
    std::vector<float> numbers;
    for (const Sample& sample : samples_) {
      Node& node = core_.tree.node(sample.link);
      for (const auto bits : core_.tree.priors(node, node.frontier().moves)) {
        numbers.push_back(Core::Storage::unpack(bits));
      }
      numbers.push_back(node.utility() / scale);
    }
    return numbers;
  }

  /// The same from the evaluator, with depths and seeds that are off by `offset`.
  [[nodiscard]] std::vector<float> evaluate(std::size_t offset) const {
    std::vector<LeafRequest<G>> requests;
    requests.reserve(samples_.size());
    for (const Sample& sample : samples_) {
      const std::size_t depth = sample.depth > 0 ? sample.depth + offset : 0;  // A root stays one.
      requests.push_back({&sample.position, depth, mix(sample.path + offset), sample.arrival});
    }
    const auto& model = core_.values;
    const auto results =
        evaluate_leaves<G>(evaluator_, requests, std::max<std::size_t>(evaluator_.batch_size(), 1),
                           core_.tree.payload_bytes(), &model);
    const float scale = unit();
    std::vector<float> numbers;
    for (std::size_t i = 0; i < results.size(); ++i) {
      const int player = samples_[i].position.to_move();
      numbers.insert(numbers.end(), results[i].priors.begin(), results[i].priors.end());
      numbers.push_back(model.utility(model.of_evaluation(results[i].value, player), player) /
                        scale);
    }
    return numbers;
  }

  const AnyEvaluator<G>& evaluator_;
  Core& core_;
  std::uint64_t seed_;
  std::vector<Sample> samples_;
};

/// Evaluates up to twice `nodes` of the tree's positions again.
template <class G, class Core>
bool reproduces_tree(const AnyEvaluator<G>& evaluator, Core& core, std::uint64_t seed,
                     std::size_t nodes) {
  return EvaluatorCheck<G, Core>(evaluator, core, seed).passes(nodes);
}

}  // namespace hornbeam::detail
