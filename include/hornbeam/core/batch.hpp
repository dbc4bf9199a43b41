#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "hornbeam/core/evaluator.hpp"

namespace hornbeam {

template <class G, class Rule, class Storage>
class Search;

inline constexpr std::uint64_t no_limit = std::numeric_limits<std::uint64_t>::max();

/// The limits of one `Search::gather`.
struct GatherOptions {
  std::uint64_t visits = no_limit;  ///< Of the root, counting those kept and those in flight.
  std::size_t leaves = std::numeric_limits<std::size_t>::max();  ///< To add to the batch.
  /// Be blocked rather than take a poor leaf: not even an empty batch gets one beyond the bound of
  /// `batch_growth`, and no playout makes a detour. For callers that keep many batches out.
  bool patient = false;
};

enum class Gathered {
  ready,    ///< There was progress. The batch may still be empty, if all was answered on the spot.
  blocked,  ///< Nothing can be done until another batch is applied or memory is recycled.
  done,     ///< The visits are reached, the memory is full or the game is over; no batch is out.
};

namespace detail {

/// The leaves that one `gather` put into a batch, with the virtual loss above them. Exactly one of
/// the two calls ends it.
template <class G>
class PendingLeaves {
 public:
  virtual ~PendingLeaves() = default;
  virtual void apply(Rows<G>& rows, std::span<const float> prior_sums) = 0;
  virtual void drop() noexcept = 0;
  /// For a `GameFault`: the moves from the root to the leaf in this row; empty if it is another's.
  [[nodiscard]] virtual std::string line_to_row(std::size_t row) const = 0;
};

/// What a search fills.
template <class G>
struct BatchState {
  AnyEvaluator<G> evaluator;
  std::size_t capacity = 0;
  typename AnyEvaluator<G>::Inputs inputs{};
  Rows<G> rows{};
  std::vector<std::shared_ptr<PendingLeaves<G>>> pending{};
  const void* last_pending = nullptr;  ///< Only ever compared; its search may be gone.
};

}  // namespace detail

/// Leaves on their way from `Search::gather` through `evaluate` to `apply`. A batch owns their
/// inputs, may mix searches, can be moved between threads, and is meant to be reused. One thread
/// uses it at a time.
template <class G>
class Batch {
 public:
  /// With a capacity of 0, the evaluator's own batch size.
  explicit Batch(AnyEvaluator<G> evaluator, std::size_t capacity = 0)
      : state_(new detail::BatchState<G>{std::move(evaluator), capacity}) {
    if (capacity == 0) state_->capacity = std::max<std::size_t>(state_->evaluator.batch_size(), 1);
    state_->inputs = state_->evaluator.make_inputs(state_->capacity);
  }

  /// Only tells why this is no evaluator.
  template <class E>
    requires(!std::same_as<E, Batch> && !std::convertible_to<E, AnyEvaluator<G>> &&
             !std::is_function_v<E>)
  explicit Batch(const E& /*evaluator*/, std::size_t /*capacity*/ = 0) {
    static_assert(detail::require_evaluator<E, G>());
  }

  Batch(Batch&&) noexcept = default;
  Batch& operator=(Batch&& other) noexcept {
    drop();
    state_ = std::move(other.state_);
    return *this;
  }
  ~Batch() { drop(); }

  [[nodiscard]] std::size_t size() const { return state_->rows.size(); }
  [[nodiscard]] std::size_t capacity() const { return state_->capacity; }
  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] bool full() const { return size() == capacity(); }

  /// Runs the evaluator on this thread. If that throws, the batch is dropped.
  void evaluate() { evaluate_with(nullptr); }

  /// The same, with help from the idle threads of a team. Not part of the stable interface.
  void evaluate_with(detail::Team* team) {
    if (empty()) return;
    or_drop([&] { state_->evaluator.evaluate(state_->inputs, Results<G>(state_->rows, team)); });
  }

  /// For evaluating in some other way than by `evaluate`: read the inputs, which the batch's
  /// evaluator of type `E` encoded, and fill the results.
  template <class E>
  [[nodiscard]] typename E::Inputs& inputs() {
    auto* bound = dynamic_cast<detail::BoundBatchEvaluator<G, E>*>(state_->inputs.get());
    if (bound == nullptr) throw Error("inputs: the batch was made for another type of evaluator");
    return bound->inputs();
  }
  [[nodiscard]] Results<G> results() { return Results<G>(state_->rows); }

  /// Expands the leaves, backs up their values, and leaves the batch empty. If any row is unfit,
  /// the whole batch is dropped and an `Error` names the row.
  void apply() {
    or_drop([&] {
      prior_sums_.clear();
      for (std::size_t row = 0; row < size(); ++row) {
        prior_sums_.push_back(detail::check_result(state_->rows[row], row));
      }
      for (auto& leaves : state_->pending) {
        leaves->apply(state_->rows, prior_sums_);
        leaves.reset();
      }
    });
    drop();
  }

  /// Gives the leaves back unevaluated, and leaves the batch empty.
  void drop() noexcept {
    if (!state_) return;
    for (const auto& leaves : state_->pending) {
      if (leaves) leaves->drop();
    }
    state_->pending.clear();
    state_->rows.truncate(0);
  }

 private:
  template <class, class, class>
  friend class Search;

  template <class Work>
  void name_lines_of_faults(Work work) {
    try {
      work();
    } catch (const detail::GameFault& fault) {
      std::string line;
      for (const auto& leaves : state_->pending) {
        if (const auto row = fault.row(); leaves && row) line += leaves->line_to_row(*row);
      }
      throw fault.after(line);
    }
  }

  template <class Work>
  void or_drop(Work work) {
    try {
      name_lines_of_faults(work);
    } catch (...) {
      drop();
      throw;
    }
  }

  std::unique_ptr<detail::BatchState<G>> state_;
  std::vector<float> prior_sums_;
};

}  // namespace hornbeam
