#include "go/inert_keys.hpp"

#include <algorithm>
#include <array>

#include "go/log.hpp"

namespace hornbeam::go_engine {
namespace {

struct InertGroup {
  std::string_view reason;
  std::string_view defaults;  ///< KataGo's, as KEY=VALUE between spaces.
};

constexpr std::array inert_groups{
    InertGroup{"Tunes KataGo's clock; ours plans its time in its own way",
               "treeReuseCarryOverTimeFactor=0.0 overallocateTimeFactor=1.0 midgameTimeFactor=1.0 "
               "midgameTurnPeakTime=130.0 endgameTurnTimeDecay=100.0 obviousMovesTimeFactor=1.0 "
               "obviousMovesPolicyEntropyTolerance=0.3 obviousMovesPolicySurpriseTolerance=0.15 "
               "futileVisitsThreshold=0.0 minPlayoutsPerThread=8.0"},
    InertGroup{"Fixed at KataGo's default",
               "dynamicScoreCenterZeroWeight=0.2 cpuctUtilityStdevPriorWeight=2.0 fpuLossProp=0.0 "
               "rootFpuLossProp=0.0 fpuParentWeightByVisitedPolicy=true fpuParentWeight=0.0 "
               "fpuParentWeightByVisitedPolicyPow=2.0 noisePruningCap=1e+50 "
               "uncertaintyExponent=1.0 graphSearchRepBound=11 graphSearchCatchUpLeakProb=0.0 "
               "rootDesiredPerChildVisitsCoeff=0.0 useNonBuggyLcb=true"},
    InertGroup{"Tunes KataGo's subtree value bias",
               "subtreeValueBiasFreeProp=0.8 subtreeValueBiasWeightExponent=0.85 "
               "subtreeValueBiasTableNumShards=65536"},
    InertGroup{"We end a game in our own way, which fills dame and makes no useless move",
               "rootEndingBonusPoints=0.5 rootPruneUselessMoves=true fillDameBeforePass=true "
               "enableMorePassingHacks=true"},
    InertGroup{"Symmetric moves are searched apart", "rootSymmetryPruning=true"},
};

constexpr std::array families{
    InertFamily{"log startupPrintMessageToStderr homeDataDir",
                "No log or other file is written; messages go to standard error"},
    InertFamily{"cuda trt opencl metal eigen onnx openvino numEigenThreads numNNServerThreads "
                "gpuToUse deviceToUse useFP16 useNHWC inputsUseNHWC",
                "For KataGo's back ends; see `--backend`, `--devices` and `--precision`"},
    InertFamily{"nnMaxBatchSize nnMutexPoolSize nodeTableShards maxBoardSizeForNNBuffer "
                "maxBoardXSizeForNNBuffer maxBoardYSizeForNNBuffer requireMaxBoardSize "
                "gtpForceMaxNNSize",
                "For KataGo's buffers; see `--batch`"},
    InertFamily{"avoidSgf autoAvoidRepeat avoidRepeatedPatternUtility avoidMYTDaggerHack",
                "No patterns are avoided"},
    InertFamily{"useEvalCache evalCacheMinVisits", "Searches share only the network's results"},
    InertFamily{"friendlyPass", "The rules say whether dead stones are captured before a pass"},
    InertFamily{"forDeterministicTesting debugSkipNeuralNet nnForcedSymmetry",
                "For KataGo's own tests; see `--seed` and `--net uniform`"},
};

/// Of the same type as its default.
Json inert_value(std::string_view text, std::string_view usual) {
  if (usual == "true" || usual == "false") return tools::parse_switch(text);
  if (usual.find_first_of(".e") == usual.npos) return tools::parse_integer(text, 0, INT64_MAX);
  return tools::parse_real(text, -1e300, 1e300);
}

}  // namespace

Parameters inert_parameters(Options& options) {
  Parameters list;
  for (const InertGroup& group : inert_groups) {
    for (const std::string_view pair : tools::split_words(group.defaults)) {
      const std::string_view name = pair.substr(0, pair.find('='));
      const std::string_view usual = pair.substr(name.size() + 1);
      const auto set = [&options, name, usual](std::string_view text) {
        options.inert[std::string(name)] = inert_value(text, usual).dump();
      };
      const auto get = [&options, name, usual] {
        const auto given = options.inert.find(std::string(name));
        return inert_value(given == options.inert.end() ? usual : given->second, usual);
      };
      list.push_back(
          {.name = name, .help = group.reason, .set = set, .get = get, .has_effect = false});
    }
  }
  return list;
}

std::span<const InertFamily> inert_families() { return families; }

bool is_of_inert_family(std::string_view key) {
  return std::ranges::any_of(families, [lower = tools::lower_case(key)](const InertFamily& family) {
    return std::ranges::any_of(tools::split_words(family.beginnings), [&](std::string_view start) {
      return lower.starts_with(tools::lower_case(start));
    });
  });
}

void InertLog::name(const std::string& source, const std::vector<std::string>& keys) {
  std::vector<std::string> fresh;
  for (const std::string& key : keys) {
    // KaTrain shows any line with "error" in it as a failure.
    const std::string shown = key == "logErrorsAndWarnings" ? "log*AndWarnings" : key;
    if (named_.insert(key).second) fresh.push_back(tools::quote(shown));
  }
  if (!fresh.empty()) log_line("No effect here, from " + source + ": " + tools::join(fresh, ", "));
}

}  // namespace hornbeam::go_engine
