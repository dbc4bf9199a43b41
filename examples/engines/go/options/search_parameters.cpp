#include "engines/go/options/search_parameters.hpp"

#include <algorithm>

#include "engines/go/options/parameter_kinds.hpp"

namespace hornbeam::go_engine::row {
namespace {

/// KataGo has a switch and a size, where we have a size that may be 0.
Parameters method(std::string_view on, std::string_view help, std::string_view size_name,
                  std::string_view size_help, float& target, float& size, double most) {
  Parameter sizing = number(size_name, size, 1e-4, most, size_help);
  sizing.set = [&, set = sizing.set](std::string_view text) {
    set(text);
    if (target > 0) target = size;
  };
  const auto set = [&](std::string_view text) { target = tools::parse_switch(text) ? size : 0; };
  return {{on, help, "true, false", set, [&] { return Json(target > 0); }}, sizing};
}

}  // namespace

Parameters selection(Options& o) {
  Puct& puct = o.player.rule.puct;
  RootPolicy& root = o.root;
  return {
      number("cpuctExploration", puct.c_init, 0, 10, "PUCT's c: more tries more moves"),
      number("cpuctExplorationLog", puct.c_factor, 0, 10, "How c grows with the log of the visits"),
      number("cpuctExplorationBase", puct.c_base, 10, 1e5, "The visits at which it starts to"),
      new_tree(number("cpuctUtilityStdevScale", o.common.methods.variance_scaling, 0, 1,
                      "How far c follows the spread of a position's values")),
      number("cpuctUtilityStdevPrior", puct.typical_deviation, 0.001, 10, "The usual spread"),
      number("fpuReductionMax", puct.first_play.reduction, 0, 2,
             "By how much an untried move is assumed to be worse (FPU)"),
      number("rootFpuReductionMax", puct.root_first_play->reduction, 0, 2, "The same at the root"),
      number("numVirtualLossesPerThread", puct.virtual_loss, 0.01, 1000,
             "Virtual losses for each leaf that is being evaluated"),
      number("analysisWideRootNoise", o.analysis_wide_root, 0, 5,
             "In analysis, flatten the root's priors so that more moves are tried"),
      number("wideRootNoise", o.wide_root, 0, 5,
             "The same in play, and in a query, where the default is that of the key above",
             [&o] { return o.wide_root.value_or(0); }),
      number("rootPolicyTemperature", root.temperature, 0.01, 100,
             "Above 1 flattens the root's priors"),
      number("rootPolicyTemperatureEarly", root.early_temperature, 0.01, 100,
             "The same at the start of a game; unset, as the key above",
             [&root] { return root.early_temperature.value_or(root.temperature); }),
      toggle("rootNoiseEnabled", root.has_noise, "Add Dirichlet noise to the root's priors"),
      number("rootDirichletNoiseTotalConcentration", root.noise_concentration, 0.001, 1e4,
             "Its alpha, summed over the moves"),
      number("rootDirichletNoiseWeight", root.noise_weight, 0, 1, "Its share")};
}

Parameters back_up(Options& o) {
  go::Values& values = o.player.values;
  Recompute& used = o.common.methods.recompute;
  Parameters list{
      number("winLossUtilityFactor", values.win_factor, 0, 1, "The worth of a win"),
      number("staticScoreUtilityFactor", values.static_score_factor, 0, 1, "Of the score"),
      number("dynamicScoreUtilityFactor", values.dynamic_score_factor, 0, 1,
             "Of the score near the expected one"),
      number("dynamicScoreCenterScale", values.dynamic_scale, 0.2, 5,
             "How near, in sides of the board"),
      number("noResultUtilityForWhite", values.no_result_utility, -1, 1,
             "The worth of a game that a cycle voids"),
      toggle("useGraphSearch", used.transpositions, "Share the search between equal positions"),
      number("valueWeightExponent", used.value_weighting, 0, 1,
             "Bad moves count less in a position's value"),
      number("subtreeValueBiasFactor", used.subtree_bias, 0, 1,
             "Correct evaluations by the errors found after like moves"),
      number("uncertaintyMaxWeight", used.max_weight, 1, 100, "The weight of a sure evaluation")};
  for (const Parameters& pair :
       {method("useUncertainty", "Weigh evaluations by the network's confidence",
               "uncertaintyCoeff", "The error at which one weighs about 1", used.uncertainty,
               o.method_sizes.uncertainty, 1),
        method("useNoisePruning", "Discount poor moves with more visits than their prior explains",
               "noisePruneUtilityScale", "The loss of utility that makes a move poor",
               used.noise_pruning, o.method_sizes.noise_pruning, 10)}) {
    list.insert(list.end(), pair.begin(), pair.end());
  }
  for (Parameter& parameter : list) parameter.reach = Reach::tree;
  return list;
}

Parameters network(Options& o) {
  katago::EvaluatorOptions& net = o.network;
  const auto set_randomize = [&net](std::string_view text) {
    net.symmetry = tools::parse_switch(text) ? katago::hashed_symmetry : 0;
  };
  const auto in_play = [&o] { return o.network_for(Purpose::play, go::Color::black); };
  return {
      {"nnRandomize", "Show each position in a random one of its symmetries", "true, false",
       set_randomize, [&net] { return Json(net.symmetry < 0); }},
      at_start(number("nnForcedSymmetry", o.forced_symmetry, -1, 7,
                      "Or always in this one; -1 for none")),
      new_tree(number("rootNumSymmetriesToSample", o.root.symmetries, 1, 8,
                      "Average so many symmetries at the root")),
      number("nnPolicyTemperature", net.policy_temperature, 0.01, 5, "Above 1 flattens all priors"),
      number("policyOptimism", net.optimism, 0, 1, "Use the policy that looks for surprises"),
      number("rootPolicyOptimism", o.root_optimism, 0, 1,
             "The same at the root; unset, no more than the key above",
             [in_play] { return in_play().root_optimism; }),
      number("drawEquivalentWinsForWhite", net.draw_value, 0, 1,
             "The share of a win that the network takes a draw for"),
      toggle("enablePassingHacks", net.passing_hacks,
             "Hide from the network that a losing pass would end the game"),
      toggle("analysisIgnorePreRootHistory", o.analysis_ignores_history,
             "In analysis, the network does not see how the position was reached"),
      toggle("ignorePreRootHistory", o.ignores_history,
             "The same in play, and in a query, where the default is that of the key above",
             [in_play] { return in_play().ignore_pre_root_history; }),
      toggle("ignoreAllHistory", net.ignore_all_history, "The network sees no earlier moves")};
}

}  // namespace hornbeam::go_engine::row
