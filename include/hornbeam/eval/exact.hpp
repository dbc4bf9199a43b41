#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "hornbeam/core/evaluator.hpp"

namespace hornbeam {

/// How a position ends under best play.
template <class G>
struct ExactAnswer {
  typename ValuesOf<G>::Outcome outcome{};
  std::optional<int> moves_left{};  ///< Of all players, if that is known.
};

/// Asks a tablebase or a solver about each leaf, and the evaluator about the rest. `Probe` is a
/// function from `const G&` to `std::optional<ExactAnswer<G>>`, which many threads may call at
/// once. The root always goes to the evaluator, since its moves need priors.
template <class G, class Probe>
class WithExactAnswers {
  static_assert(!detail::OptsInToDynamics<G>,
                "WithExactAnswers cannot be combined with learned dynamics, whose evaluator must "
                "see every leaf. Call `set_exact` in that evaluator");

 public:
  using Inputs = typename AnyEvaluator<G>::Inputs;

  WithExactAnswers(AnyEvaluator<G> evaluator, Probe probe)
      : evaluator_(std::move(evaluator)), probe_(std::move(probe)) {}

  [[nodiscard]] std::size_t batch_size() const { return evaluator_.batch_size(); }
  [[nodiscard]] std::size_t threads_per_batch() const { return evaluator_.threads_per_batch(); }
  [[nodiscard]] detail::ObjectId object_id() const { return object_id_; }

  /// Only if both have one.
  [[nodiscard]] std::uint64_t fingerprint() const {
    const std::uint64_t inner = evaluator_.fingerprint();
    const std::uint64_t probe = detail::fingerprint_of(probe_);
    return inner != 0 && probe != 0 ? combined_hash(inner, probe) : 0;
  }

  [[nodiscard]] Inputs make_inputs(std::size_t rows) const { return evaluator_.make_inputs(rows); }

  void encode(const Leaf<G>& leaf, Inputs& inputs) const {
    const std::optional<ExactAnswer<G>> known =
        leaf.is_root() ? std::nullopt : probe_(leaf.position());
    if (known) {
      leaf.answer_exact(known->outcome, known->moves_left);
    } else {
      evaluator_.encode(leaf, inputs);
    }
  }

  void evaluate(Inputs& inputs, Results<G> results) const { evaluator_.evaluate(inputs, results); }

 private:
  [[nodiscard]] detail::ObjectId id_of_parts() const {
    if (fingerprint() != 0) return evaluator_.object_id();
    const detail::ObjectId inner = evaluator_.object_id();
    return {combined_hash(inner.hash, evaluator_.fingerprint(), detail::fingerprint_of(probe_),
                          detail::owned_object_id(probe_).hash),
            inner.may_change};
  }

  AnyEvaluator<G> evaluator_;
  Probe probe_;
  detail::ObjectId object_id_ = id_of_parts();
};

template <class G, class Probe>
WithExactAnswers<G, Probe> with_exact_answers(AnyEvaluator<G> evaluator, Probe probe) {
  return {std::move(evaluator), std::move(probe)};
}

}  // namespace hornbeam
