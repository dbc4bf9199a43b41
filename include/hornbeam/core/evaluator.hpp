#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

#include "hornbeam/core/game.hpp"
#include "hornbeam/core/identity.hpp"
#include "hornbeam/core/leaf.hpp"

namespace hornbeam {

/// Evaluates many positions at once, as a network does. All members are const and may be called
/// from many threads, each with its own `Inputs`. A result must not depend on the leaf's row or on
/// the rest of the batch. An exception reaches the caller of the search and leaves the tree valid.
///
/// Three more members are optional:
/// - `std::size_t batch_size() const`: the number of rows at which it runs best.
/// - `std::size_t threads_per_batch() const`: how many threads can share one of its batches nearly
///   as fast as they evaluate one each. Only our own networks can; a wrapper passes theirs on.
/// - `std::uint64_t fingerprint() const`: not 0, and equal only for evaluators that give equal
///   results. Without it, a tree or a cache is shared only by what is plainly the same evaluator.
template <class E, class G>
concept BatchEvaluator = requires(const E& evaluator, typename E::Inputs& inputs,
                                  const Leaf<G>& leaf, Results<G> results, std::size_t rows) {
  /// The buffers of one batch of at most `rows` leaves, scratch space included. They are reused.
  { evaluator.make_inputs(rows) } -> std::same_as<typename E::Inputs>;
  /// Writes into `inputs`, at `leaf.row()`, all that `evaluate` needs of the position.
  evaluator.encode(leaf, inputs);
  /// Fills the priors and the value of every row.
  evaluator.evaluate(inputs, results);
};

/// Evaluates one position on the spot: `[](const auto& leaf) { ...; return value; }`. The priors
/// are uniform unless it writes `leaf.priors()`. It may be called from many threads at once.
template <class E, class G>
concept LeafEvaluator = std::is_invocable_r_v<ValueOf<G>, const E&, const Leaf<G>&>;

template <class E, class G>
concept Evaluator = BatchEvaluator<E, G> || LeafEvaluator<E, G>;

namespace detail {

template <class G>
class Dispatcher;
struct EvaluatorAccess;

inline constexpr std::size_t default_batch_size = 16;

template <class E>
std::size_t batch_size_of(const E& evaluator) {
  static_assert(
      requires { evaluator.batch_size(); } || !requires { &E::batch_size; },
      "`batch_size` must be a const member function");
  if constexpr (requires { evaluator.batch_size(); }) return evaluator.batch_size();
  return default_batch_size;
}

template <class E>
std::size_t threads_per_batch_of(const E& evaluator) {
  if constexpr (requires { evaluator.threads_per_batch(); }) {
    return std::max<std::size_t>(evaluator.threads_per_batch(), 1);
  }
  return 1;
}

/// `Evaluator<E, G>` with one short sentence for each way of falling short.
template <class E, class G>
consteval bool require_evaluator() {
  if constexpr (!Evaluator<E, G> && requires { typename E::Inputs; }) {
    using Inputs = typename E::Inputs;
    static_assert(
        requires(const E& e, std::size_t rows) {
          { e.make_inputs(rows) } -> std::same_as<Inputs>;
        }, "an evaluator needs `Inputs make_inputs(std::size_t rows) const`");
    static_assert(
        requires(const E& e, const Leaf<G>& leaf, Inputs& in) { e.encode(leaf, in); },
        "an evaluator needs `void encode(const hornbeam::Leaf<Game>&, Inputs&) const`");
    static_assert(
        requires(const E& e, Inputs& in, Results<G> out) { e.evaluate(in, out); },
        "an evaluator needs `void evaluate(Inputs&, hornbeam::Results<Game>) const`");
  } else if constexpr (std::is_invocable_v<const E&, const Leaf<G>&>) {
    static_assert(Evaluator<E, G>,
                  "an evaluator must return the game's value: a float, unless "
                  "GameTraits::Values says otherwise");
  } else {
    static_assert(Evaluator<E, G>,
                  "an evaluator is a function, not `mutable`, of `const hornbeam::Leaf<Game>&`, or "
                  "has `Inputs`, `make_inputs`, `encode` and `evaluate`");
  }
  return true;
}

/// An evaluator together with one batch's inputs. Hiding its type costs one indirect call a leaf,
/// and lets the search be compiled once for a game rather than once for each evaluator.
template <class G>
class BoundEvaluator {
 public:
  virtual ~BoundEvaluator() = default;
  virtual void encode(const Leaf<G>& leaf) = 0;
  virtual void evaluate(Results<G> results) = 0;
};

template <class G, class E>
class BoundBatchEvaluator final : public BoundEvaluator<G> {
 public:
  BoundBatchEvaluator(std::shared_ptr<const E> evaluator, std::size_t rows)
      : evaluator_(std::move(evaluator)), inputs_(evaluator_->make_inputs(rows)) {}

  void encode(const Leaf<G>& leaf) override { evaluator_->encode(leaf, inputs_); }
  void evaluate(Results<G> results) override { evaluator_->evaluate(inputs_, results); }

  typename E::Inputs& inputs() { return inputs_; }

 private:
  std::shared_ptr<const E> evaluator_;
  typename E::Inputs inputs_;
};

template <class G, class E>
class BoundLeafEvaluator final : public BoundEvaluator<G> {
 public:
  BoundLeafEvaluator(std::shared_ptr<const E> evaluator, std::size_t /*rows*/)
      : evaluator_(std::move(evaluator)) {}

  void encode(const Leaf<G>& leaf) override {
    for (float& prior : leaf.priors()) prior = 1;
    const ValueOf<G> value = (*evaluator_)(leaf);
    if (!leaf.notes().exact) leaf.value() = value;
    leaf.answer_now();
  }
  void evaluate(Results<G> /*results*/) override {}  // Every leaf was answered in `encode`.

 private:
  std::shared_ptr<const E> evaluator_;
};

}  // namespace detail

/// Any evaluator of `G`, for programs that choose one at run time. Copies share it.
template <class G>
class AnyEvaluator {
 public:
  using Inputs = std::unique_ptr<detail::BoundEvaluator<G>>;

  /// Keeps a copy of the evaluator, or takes over a temporary.
  template <class E>
    requires(!std::same_as<std::decay_t<E>, AnyEvaluator> && Evaluator<std::decay_t<E>, G>)
  AnyEvaluator(E&& evaluator)  // NOLINT(bugprone-forwarding-reference-overload)
      : AnyEvaluator(keep<std::decay_t<E>>(std::forward<E>(evaluator))) {}

  /// With `std::cref`, refers to one that must outlive this and the batches made from it.
  template <class E>
    requires(std::is_object_v<E> && Evaluator<std::remove_const_t<E>, G>)
  AnyEvaluator(std::reference_wrapper<E> evaluator)
      : AnyEvaluator(std::shared_ptr<const E>(std::shared_ptr<void>(), &evaluator.get()),
                     detail::object_id_of(evaluator.get())) {}

  [[nodiscard]] Inputs make_inputs(std::size_t rows) const { return bind_(evaluator_, rows); }
  void encode(const Leaf<G>& leaf, Inputs& inputs) const { inputs->encode(leaf); }
  void evaluate(Inputs& inputs, Results<G> results) const { inputs->evaluate(results); }
  [[nodiscard]] std::size_t batch_size() const { return batch_size_; }
  [[nodiscard]] std::size_t threads_per_batch() const { return threads_per_batch_; }
  [[nodiscard]] std::uint64_t fingerprint() const { return fingerprint_(evaluator_.get()); }
  [[nodiscard]] detail::ObjectId object_id() const { return object_id_; }

 private:
  friend detail::EvaluatorAccess;

  /// A copy is known by its original, so that all copies of one evaluator may share a tree.
  template <class E, class Given>
  static AnyEvaluator keep(Given&& given) {
    static_assert(std::is_constructible_v<E, Given>,
                  "an evaluator that cannot be copied or moved is lent with `std::cref`");
    detail::ObjectId id = detail::object_id_of<E>(given);
    // The address of a temporary says nothing.
    if (!std::is_lvalue_reference_v<Given> && !detail::Plain<E> && id.may_change) {
      id.hash = detail::unique_number();
    }
    return AnyEvaluator(std::make_shared<const E>(std::forward<Given>(given)), id);
  }

  template <class E>
  AnyEvaluator(const std::shared_ptr<const E>& evaluator, detail::ObjectId id)
      : evaluator_(evaluator),
        object_id_(id),
        bind_(&bind<E>),
        batch_size_(detail::batch_size_of(*evaluator)),
        threads_per_batch_(detail::threads_per_batch_of(*evaluator)),
        fingerprint_([](const void* erased) {
          return detail::fingerprint_of(*static_cast<const E*>(erased));
        }) {
    if constexpr (requires { dispatcher_ = evaluator->dispatcher(); })
      dispatcher_ = evaluator->dispatcher();
  }

  template <class E>
  static Inputs bind(const std::shared_ptr<const void>& evaluator, std::size_t rows) {
    using Bound = std::conditional_t<BatchEvaluator<E, G>, detail::BoundBatchEvaluator<G, E>,
                                     detail::BoundLeafEvaluator<G, E>>;
    return std::make_unique<Bound>(std::static_pointer_cast<const E>(evaluator), rows);
  }

  std::shared_ptr<const void> evaluator_;
  detail::ObjectId object_id_;
  Inputs (*bind_)(const std::shared_ptr<const void>&, std::size_t);
  std::size_t batch_size_;
  std::size_t threads_per_batch_;
  std::uint64_t (*fingerprint_)(const void*);
  detail::Dispatcher<G>* dispatcher_ = nullptr;  ///< Set if batches run on threads of its own.
};

namespace detail {

/// For the length of one call, which therefore needs no copy.
template <class G, class E>
AnyEvaluator<G> borrow(const E& evaluator) {
  static_assert(require_evaluator<E, G>());
  if constexpr (std::is_function_v<E> || std::same_as<E, AnyEvaluator<G>>) {
    return evaluator;
  } else {
    return std::cref(evaluator);
  }
}

}  // namespace detail

}  // namespace hornbeam
