#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "hornbeam/core/returns.hpp"
#include "hornbeam/search/puct.hpp"

#include "python/core/polling.hpp"

// Searches of a learned model, for `hornbeam.mctx`. They go in step, and the node that simulation i
// makes in each has the number i; the root has 0. The caller keeps the embeddings by that number.
// It has checked all shapes and numbers.
namespace hornbeam::python {

struct ModelPlan {
  std::uint32_t searches = 0;
  std::uint32_t actions = 0;
  std::uint32_t outcomes = 0;  ///< If positive, a chance event follows each action.
  std::uint32_t simulations = 0;
  std::uint32_t max_depth = 0;
  Puct rule{};
  Returns values{};
  std::uint32_t considered = 0;  ///< If positive, Gumbel search replaces the rule.
  float c_visit = 0;
  float c_scale = 0;
};

/// A row for each search. A root has no reward and no discount.
struct ModelOutputs {
  std::span<const float> logits;
  std::span<const float> values;
  std::span<const float> rewards{};
  std::span<const float> discounts{};
};

/// A row for each search, first for actions and then, if there is chance, for outcomes. A row that
/// is not wanted still has a node and a move that the model can take.
struct ModelRequests {
  std::vector<std::int32_t> parents;
  std::vector<std::int32_t> moves;
  std::vector<std::uint8_t> wanted;
};

struct ModelSummary {
  // [searches, actions]
  std::vector<float> visits;
  std::vector<float> q;  ///< 0 without a visit.
  std::vector<float> policy;
  // [searches]
  std::vector<float> values;
  std::vector<std::int32_t> best;
};

/// `begin`, then `gather` and `apply` for each simulation, then `summary`. It may begin again at
/// any time, which is much cheaper than making another.
class ModelSearches {
 public:
  virtual ~ModelSearches() = default;

  /// `allowed` has at least one action in each row. `noise` is read only by Gumbel search.
  virtual void begin(const ModelPlan& plan, const ModelOutputs& roots,
                     std::span<const bool> allowed, std::span<const float> noise,
                     const Poll& poll) = 0;
  virtual ModelRequests gather() = 0;
  /// Outputs of which no row is wanted may be empty.
  virtual void apply(const ModelOutputs& after_actions, const ModelOutputs& after_outcomes) = 0;
  [[nodiscard]] virtual ModelSummary summary() const = 0;
};

std::unique_ptr<ModelSearches> make_model_searches();

}  // namespace hornbeam::python
