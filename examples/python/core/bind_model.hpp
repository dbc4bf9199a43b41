#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include <nanobind/stl/tuple.h>
#include <nanobind/stl/unique_ptr.h>

#include "python/core/convert.hpp"
#include "python/core/model_searches.hpp"

// Searches of a learned model. The package has checked all shapes and numbers.
namespace hornbeam::python {

using ConstBools = nb::ndarray<const bool, nb::c_contig, nb::device::cpu>;
/// Logits, values, rewards and discounts.
using ModelArrays = std::optional<std::tuple<ConstFloats, ConstFloats, ConstFloats, ConstFloats>>;

inline std::span<const float> span_of(const ConstFloats& array) {
  return {array.data(), array.size()};
}

inline ModelOutputs outputs_from(const ModelArrays& arrays) {
  if (!arrays) return {};
  return std::apply([](const auto&... each) { return ModelOutputs{span_of(each)...}; }, *arrays);
}

inline ModelPlan model_plan_from(nb::handle shape, nb::handle rule) {
  ModelPlan plan;
  const Attributes read{shape};
  read("searches", plan.searches)("actions", plan.actions)("outcomes", plan.outcomes);
  read("simulations", plan.simulations)("max_depth", plan.max_depth);
  bool by_siblings = false;
  const Attributes read_rule{rule};
  read_rule("c_init", plan.rule.c_init)("c_base", plan.rule.c_base)("c_factor", plan.rule.c_factor);
  read_rule("untried", plan.rule.first_play.absolute);
  read_rule("by_siblings", by_siblings)("least_spread", plan.values.least_spread);
  read_rule("considered", plan.considered)("c_visit", plan.c_visit)("c_scale", plan.c_scale);
  plan.values.rescale = by_siblings ? Rescale::siblings : Rescale::none;
  return plan;
}

inline void begin_model(ModelSearches& searches, nb::handle shape, nb::handle rule,
                        const ConstFloats& logits, const ConstFloats& values,
                        const ConstBools& allowed, const ConstFloats& noise) {
  const ModelPlan plan = model_plan_from(shape, rule);
  unlocked([&] {
    searches.begin(plan, {span_of(logits), span_of(values)}, {allowed.data(), allowed.size()},
                   span_of(noise), now_and_then(check_interrupt));
  });
}

inline nb::tuple gather_model(ModelSearches& searches) {
  ModelRequests all = unlocked([&] { return searches.gather(); });
  const std::vector<std::size_t> shape{all.wanted.size()};
  return nb::make_tuple(to_numpy(std::move(all.parents), shape),
                        to_numpy(std::move(all.moves), shape),
                        to_numpy_as<bool>(std::move(all.wanted), shape));
}

inline void apply_model(ModelSearches& searches, const ModelArrays& after_actions,
                        const ModelArrays& after_outcomes) {
  unlocked([&] { searches.apply(outputs_from(after_actions), outputs_from(after_outcomes)); });
}

inline nb::tuple summarise_model(const ModelSearches& searches) {
  ModelSummary all = unlocked([&] { return searches.summary(); });
  const std::size_t rows = all.values.size();
  const std::vector<std::size_t> shape{rows, all.visits.size() / rows};
  return nb::make_tuple(to_numpy(std::move(all.visits), shape), to_numpy(std::move(all.q), shape),
                        to_numpy(std::move(all.policy), shape),
                        to_numpy(std::move(all.values), {rows}),
                        to_numpy(std::move(all.best), {rows}));
}

inline void bind_model(nb::module_& module) {
  module.def("model_searches", make_model_searches);
  nb::class_<ModelSearches>(module, "ModelSearches")
      .def("begin", begin_model)
      .def("gather", gather_model)
      .def("apply", apply_model, nb::arg().none(), nb::arg().none() = nb::none())
      .def("summary", summarise_model);
}

}  // namespace hornbeam::python
