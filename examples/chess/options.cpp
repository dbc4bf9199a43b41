#include "chess/options.hpp"

#include <algorithm>
#include <utility>

namespace hornbeam::chess_engine {
namespace {

/// What a result with 35 moves takes in the cache.
constexpr std::size_t bytes_per_cache_entry = 176;

struct Names {
  std::string uci{};
  std::string flag{};
  std::string help{};
};

Option check(const Names& names, bool& target) {
  return {names.uci, target ? "type check default true" : "type check default false",
          tools::switch_flag(names.flag, names.help, target)};
}

template <class Integer>
Option spin(const Names& names, Integer& target, std::int64_t least, std::int64_t most) {
  return {names.uci, fmt::format("type spin default {} min {} max {}", target, least, most),
          tools::integer_flag(names.flag, "N", fmt::format("{} (default: {})", names.help, target),
                              target, least, most)};
}

/// UCI has no type for fractions; like Lc0, we declare them as strings.
Option real(const Names& names, float& target, double least, double most) {
  return {names.uci, fmt::format("type string default {:g}", target),
          tools::real_flag(names.flag, "X", fmt::format("{} (default: {:g})", names.help, target),
                           target, least, most)};
}

Option combo(const Names& names, std::string& target, const std::vector<std::string>& choices) {
  return {
      names.uci, "type combo default " + target + " var " + tools::join(choices, " var "),
      tools::choice_flag(names.flag, names.help + " (default: " + target + ")", target, choices)};
}

Option weights_file(std::string& net) {
  const auto set = [&net](std::string_view text) {
    if (text.size() >= 2 && text.starts_with('"') && text.ends_with('"')) {
      text = text.substr(1, text.size() - 2);
    }
    net = text == "<built in>" || text == "<empty>" || text == "<autodiscover>" ? "" : text;
  };
  return {"WeightsFile", "type string default " + (net.empty() ? "<built in>" : net), {.set = set}};
}

Option cache_size(std::size_t& megabytes) {
  constexpr std::size_t most = 999'999'999;
  std::size_t entries = std::min((megabytes << 20) / bytes_per_cache_entry, most);
  Option option = spin({"NNCacheSize"}, entries, 0, most);
  option.flag.set = [&megabytes](std::string_view text) {
    const auto wanted = static_cast<std::size_t>(tools::parse_integer(text, 0, most));
    megabytes = (wanted * bytes_per_cache_entry + (1 << 20) - 1) >> 20;
  };
  return option;
}

Option precision(std::string& target) {
  std::vector<std::string> choices = tools::precision_names();
  choices.insert(choices.begin(), "auto");
  std::string now = target.empty() ? "auto" : target;
  Option option = combo({"Precision"}, now, choices);
  option.flag.set = [&target, choices](std::string_view text) {
    const std::size_t chosen = tools::parse_choice(text, choices);
    target = chosen == 0 ? "" : choices[chosen];
  };
  return option;
}

Option score_type(chess::ScoreType& target) {
  const std::vector<std::string> names{
      "centipawn", "centipawn_2019", "centipawn_2018", "win_percentage", "Q", "W-L", "WDL_mu"};
  std::string now = names[static_cast<std::size_t>(target)];
  Option option = combo({"ScoreType"}, now, names);
  option.flag.set = [&target, names](std::string_view text) {
    target = static_cast<chess::ScoreType>(tools::parse_choice(text, names));
  };
  return option;
}

std::vector<Option> evaluator_rows(Options& options) {
  tools::Settings& common = options.common;
  NetworkOptions& network = options.network;
  return {
      weights_file(common.net),
      combo({"Backend"}, common.backend, tools::backend_names()),
      combo({"OnnxProvider"}, common.provider, tools::provider_names()),
      precision(common.precision),
      spin({"Threads"}, common.threads, 0, tools::most_threads),
      spin({"MinibatchSize"}, common.batch, 0, tools::largest_batch),
      cache_size(common.cache_mb),
      spin({"RamLimitMb"}, options.ram_limit_mb, 0, 100'000'000),
      combo({"PolicyHead", "policy-head", "Where a network has several"}, network.policy_head,
            {"vanilla", "optimistic", "soft", "opponent"}),
      combo({"ValueHead", "value-head", "Where a network has several"}, network.value_head,
            {"winner", "q", "st"}),
      spin({"InputFormat", "input-format", "Lc0's number, for an ONNX model that states none"},
           network.input_format, 0, 133),
      combo({"HistoryFill", "history-fill", "Whether to make up moves before the first"},
            network.history_fill, {"no", "fen_only", "always"}),
      real({"PolicyTemperature", "policy-temperature", "Flattens a search's priors"},
           network.policy_temperature, 0.1, 10),
      check({"LooseCache", "loose-cache", "As in Lc0, a result serves for any way to its position"},
            network.loose_cache),
  };
}

std::vector<Option> search_rows(Options& options) {
  return {
      real({"CPuct", "cpuct", "Exploration"}, options.player.rule.c_init, 0, 100),
      real({"CPuctBase", "cpuct-base", "The visits at which it starts to grow"},
           options.player.rule.c_base, 1, 1e9),
      real({"CPuctFactor", "cpuct-factor", "How fast it grows"}, options.player.rule.c_factor, 0,
           1000),
      combo({"FpuStrategy", "fpu-strategy", "For untried moves"}, options.fpu_strategy,
            {"reduction", "absolute"}),
      real({"FpuValue", "fpu-value", "The reduction, or the value"}, options.fpu_value, -100, 100),
      combo({"FpuStrategyAtRoot", "fpu-strategy-at-root", "The same at the root"},
            options.fpu_strategy_at_root, {"reduction", "absolute", "same"}),
      real({"FpuValueAtRoot", "fpu-value-at-root", "The same at the root"},
           options.fpu_value_at_root, -100, 100),
      real({"DrawScore", "draw-score", "What a draw is worth to White"},
           options.player.values.draw_score, -1, 1),
      real({"DirichletNoiseEpsilon", "noise", "The share of noise in the root's priors"},
           options.player.search.noise.fraction, 0, 1),
      real({"DirichletNoiseAlpha", "noise-alpha", "Smaller gives spikier noise"},
           options.player.search.noise.alpha, 1e-6, 1e7),
      real({"Temperature", "temperature", "UCI: above 0, moves are drawn by their visits"},
           options.player.temperature, 0, 100),
      spin({"TempCutoffMove", "temp-cutoff-move", "UCI: the move at which that ends"},
           options.player.temperature_cutoff_move, 0, 1000),
      real({"SmartPruningFactor", "smart-pruning-factor", "UCI: 0 never stops a search early"},
           options.player.smart_pruning, 0, 10),
      spin({"MoveOverheadMs", "move-overhead-ms", "UCI: milliseconds kept in hand for lag"},
           options.move_overhead_ms, 0, 100'000'000),
  };
}

/// Lc0's name for proofs, which have a common flag.
Option sticky_endgames(std::string& proofs) {
  bool now = proofs != "none";
  Option option = check({"StickyEndgames"}, now);
  option.flag.set = [&proofs](std::string_view text) {
    proofs = tools::parse_switch(text) ? "shortest" : "none";
  };
  return option;
}

std::vector<Option> method_rows(Options& options) {
  tools::Methods& methods = options.common.methods;
  Recompute& recompute = methods.recompute;
  MovesLeftEffect& effect = options.player.values.moves_left;
  return {
      sticky_endgames(methods.proofs),
      check({"TwoFoldDraws", "twofold-draws", "A repetition within the search is a draw"},
            options.player.search.twofold_draws),
      real({"MovesLeftSlope", "moves-left-slope", "The worth of a ply to a winner"}, effect.slope,
           0, 1),
      real({"MovesLeftMaxEffect", "moves-left-max-effect", "Its bound"}, effect.max_effect, 0, 1),
      real({"MovesLeftThreshold", "moves-left-threshold", "The value at which it begins"},
           effect.threshold, 0, 0.999),
      real({"MovesLeftConstantFactor"}, effect.constant, -1, 1),
      real({"MovesLeftScaledFactor"}, effect.linear, -2, 2),
      real({"MovesLeftQuadraticFactor"}, effect.quadratic, -1, 1),
      spin({"Gumbel"}, methods.gumbel, 0, 1000),
      real({"GumbelNoise"}, methods.gumbel_noise, 0, 100),
      check({"Transpositions"}, recompute.transpositions),
      real({"ValueWeighting"}, recompute.value_weighting, 0, 4),
      real({"NoisePruning"}, recompute.noise_pruning, 0, 100),
      real({"Uncertainty"}, recompute.uncertainty, 0, 100),
      real({"SubtreeBias"}, recompute.subtree_bias, 0, 1),
      real({"VarianceScaling"}, methods.variance_scaling, 0, 1),
      spin({"KeptMoves"}, methods.kept_moves, 0, 10'000),
      check({"Repeatable"}, methods.repeatable),
  };
}

std::vector<Option> output_rows(Options& options) {
  OutputOptions& output = options.output;
  return {
      spin({"MultiPV"}, output.multi_pv, 1, 500),
      score_type(output.score_type),
      check({"PerPVCounters"}, output.per_pv_counters),
      check({"VerboseMoveStats"}, output.verbose_move_stats),
      check({"LogLiveStats"}, output.log_live_stats),
      check({"Ponder"}, options.ponder),
      check({"UCI_ShowWDL"}, output.show_wdl),
      check({"UCI_ShowMovesLeft"}, output.show_moves_left),
      check({"UCI_Chess960", "chess960", "Chess960: X-FEN rights; castling as king takes rook"},
            options.chess960),
  };
}

FirstPlay first_play(const std::string& strategy, float value) {
  return strategy == "absolute" ? FirstPlay{.absolute = value} : FirstPlay{.reduction = value};
}

}  // namespace

chess::PlayerOptions Options::player_options(const tools::Settings& settings) const {
  chess::PlayerOptions all = player;
  settings.apply_to(all.search);
  all.rule.first_play = first_play(fpu_strategy, fpu_value);
  if (fpu_strategy_at_root != "same") {
    all.rule.root_first_play = first_play(fpu_strategy_at_root, fpu_value_at_root);
  }
  all.rule.variance_scaling = settings.methods.variance_scaling;
  all.move_overhead = Seconds(move_overhead_ms / 1000.0);
  return all;
}

tools::Settings Options::within_ram_limit() const {
  tools::Settings settings = common;
  if (ram_limit_mb == 0) return settings;
  settings.cache_mb = std::min(settings.cache_mb, ram_limit_mb / 4);
  settings.memory_mb =
      std::min<std::size_t>(ram_limit_mb - settings.cache_mb, tools::most_memory_mb);
  return settings;
}

std::vector<Option> option_table(Options& options) {
  std::vector<Option> table;
  for (const auto rows : {evaluator_rows, search_rows, method_rows, output_rows}) {
    for (Option& option : rows(options)) table.push_back(std::move(option));
  }
  return table;
}

std::vector<tools::Flag> all_flags(Options& options) {
  std::vector<tools::Flag> flags = tools::common_flags(options.common);
  for (Option& option : option_table(options)) {
    if (!option.flag.name.empty()) flags.push_back(std::move(option.flag));
  }
  return flags;
}

}  // namespace hornbeam::chess_engine
