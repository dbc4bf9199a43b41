#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "hornbeam/core/evaluator.hpp"
#include "hornbeam/core/random.hpp"
#include "hornbeam/eval/byte_cache.hpp"

namespace hornbeam {

/// Puts a concurrent cache of fixed size in front of a batch evaluator. Copies share the cache.
///
/// The evaluator needs `std::uint64_t cache_key(const Leaf<G>&) const`, equal only where its input
/// and the legal moves are equal. Results are stored whole, so a hit gives the very bits that an
/// evaluation would. Exact answers are not stored.
template <class E>
class Cached {
 public:
  struct Inputs {
    typename E::Inputs inner;
    std::vector<std::uint64_t> keys;
  };

  Cached(E evaluator, std::size_t bytes)
      : evaluator_(std::move(evaluator)), cache_(std::make_shared<detail::ByteCache>(bytes)) {}

  /// Shares the memory of `other`. Results are shared only if the evaluators are known to be
  /// the same.
  Cached(E evaluator, const Cached& other)
      : evaluator_(std::move(evaluator)), cache_(other.cache_) {}

  [[nodiscard]] const E& evaluator() const { return evaluator_; }
  [[nodiscard]] std::size_t batch_size() const { return detail::batch_size_of(evaluator_); }
  [[nodiscard]] std::size_t threads_per_batch() const {
    return detail::threads_per_batch_of(evaluator_);
  }
  [[nodiscard]] std::uint64_t fingerprint() const { return detail::fingerprint_of(evaluator_); }
  [[nodiscard]] detail::ObjectId object_id() const { return object_id_; }

  [[nodiscard]] Inputs make_inputs(std::size_t rows) const {
    return {evaluator_.make_inputs(rows), std::vector<std::uint64_t>(rows)};
  }

  template <class G>
  void encode(const Leaf<G>& leaf, Inputs& inputs) const {
    static_assert(
        requires {
          { evaluator_.cache_key(leaf) } -> std::convertible_to<std::uint64_t>;
        }, "a cached evaluator needs `std::uint64_t cache_key(const Leaf<G>&) const`");
    // With the payload's size, so that searches with and without one do not evict each other.
    std::uint64_t salt = detail::mix(fingerprint()) + object_id_.hash + leaf.payload().size();
    // Where the evaluator may leave the reward and the discount as they are, they are inputs too.
    for (const std::byte byte : leaf.notes().learned_bytes())
      salt = detail::combine(salt, static_cast<std::uint64_t>(byte));
    const std::uint64_t key = detail::combine(evaluator_.cache_key(leaf), salt);
    const ValueOf<G> unset = leaf.value();
    const detail::ArrivalOf<G> arrival = leaf.notes().arrival;
    if (cache_->find(key, {bytes_of(leaf.value()), std::as_writable_bytes(leaf.priors()),
                           leaf.payload(), leaf.notes().learned_bytes()})) {
      leaf.answer_from_cache();
      return;
    }
    leaf.value() = unset;
    leaf.notes().arrival = arrival;
    std::fill(leaf.priors().begin(), leaf.priors().end(), 0.0f);
    std::fill(leaf.payload().begin(), leaf.payload().end(), std::byte{});
    inputs.keys[leaf.row()] = key;
    evaluator_.encode(leaf, inputs.inner);
    if (!leaf.answered()) return;
    detail::check_result<G>(leaf, leaf.row());
    remember<G>(key, leaf);
  }

  template <class G>
  void evaluate(Inputs& inputs, Results<G> results) const {
    evaluator_.evaluate(inputs.inner, results);
    // One bad row casts doubt on the whole batch, so all are checked before any is kept.
    for (std::size_t row = 0; row < results.size(); ++row) {
      cache_->prefetch(inputs.keys[row]);
      detail::check_result(results[row], row);
    }
    for (std::size_t row = 0; row < results.size(); ++row) remember(inputs.keys[row], results[row]);
  }

 private:
  template <class Value>
  static std::span<std::byte> bytes_of(Value& value) {
    return std::as_writable_bytes(std::span(&value, 1));
  }

  template <class G>
  void remember(std::uint64_t key, const Result<G>& result) const {
    if (result.notes().exact) return;
    cache_->insert(key, {bytes_of(result.value()), std::as_writable_bytes(result.priors()),
                         result.payload(), result.notes().learned_bytes()});
  }

  E evaluator_;
  detail::ObjectId object_id_ = detail::owned_object_id(evaluator_);
  std::shared_ptr<detail::ByteCache> cache_;
};

}  // namespace hornbeam
