#include "engines/go/program.hpp"

#include "hornbeam/nets/katago/export.hpp"

#include "engines/common/commands/commands.hpp"
#include "engines/common/commands/export_onnx.hpp"
#include "engines/common/commands/tune_strength.hpp"
#include "engines/go/adapter.hpp"
#include "engines/go/analysis/analysis.hpp"
#include "engines/go/commands/match.hpp"
#include "engines/go/commands/training.hpp"
#include "engines/go/gtp/gtp.hpp"
#include "engines/go/katago/arguments.hpp"
#include "engines/go/katago/commands.hpp"
#include "engines/go/katago/config.hpp"
#include "engines/go/log.hpp"
#include "engines/go/options/page.hpp"
#include "engines/go/options/parameters.hpp"
#include "engines/go/reviewer.hpp"

namespace hornbeam::go_engine {
namespace {

/// Of the table's flags, only those of the game and of the search reach the subcommands that the
/// engines share.
void name_unused_flags(Options options, const std::string& command) {
  Options defaults;
  const Parameters usual = parameters(defaults);
  const Parameters table = parameters(options);
  for (std::size_t i = 0; i < table.size(); ++i) {
    const Parameter& row = table[i];
    const bool is_set =
        row.flag == "imitate" ? !options.profile.empty() : row.get() != usual[i].get();
    const bool searches = tools::searches_as_in_play(command);
    const bool works =
        row.group == "Game" || (searches && (row.group == "Selection" || row.group == "Network"));
    if (is_set && !row.flag.empty() && !works)
      log_line(fmt::format("Warning: --{} has no effect on `{}`", row.flag, command));
  }
}

void prepare_before(tools::Command& command, Adapter& adapter, const Options& options) {
  command.run = [&adapter, &options, command] {
    adapter.analyzes = command.name == "analyze" || command.name == "review";
    if (!tools::tunes_strength(command)) name_unused_flags(options, command.name);
    return command.run();
  };
}

}  // namespace

tools::Program program_with_flags(Options& options) {
  const auto katago_config = std::make_shared<KatagoConfig>(options);
  tools::Program program{
      .name = "hornbeam-go",
      .help = "A Go engine for KataGo's networks. With no subcommand it speaks GTP.",
      .examples = {{"review game.sgf --net model.bin.gz --picture review.html",
                    "Find the mistakes of a game"},
                   {"gtp -model model.bin.gz -config gtp.cfg", "Take KataGo's place under a GUI"},
                   {"--net model.bin.gz --human-net human.bin.gz --imitate rank_5k",
                    "Play like a 5 kyu"}},
      .flags = flags(options),
      .run = [&options] { return run_gtp(options); },
      .foreign_config =
          [katago_config](const tools::Config& config) {
            katago_config->apply_file(config);
            return true;
          },
      .configs = &options.common.configs};
  program.flags.push_back(
      {.name = "override-config",
       .value = "KEY=VALUE,...",
       .help = "Settings under KataGo's names; `options` lists them",
       .set = [katago_config](std::string_view text) { katago_config->apply_overrides(text); },
       .group = "Protocols"});
  add_katago_spellings(program.flags);
  return program;
}

int run(const std::vector<std::string>& arguments) {
  const KatagoArguments translated = from_katago_arguments(arguments);
  Options options;
  options.started_as_katago = translated.are_katagos;
  Adapter adapter(options);
  tools::WorkbenchOf<Adapter> workbench(adapter);
  const auto reviewer = make_reviewer(adapter);
  tools::Program program = program_with_flags(options);
  program.commands = tools::common_commands(workbench, *reviewer, options.common);
  tools::add_strength_tuning(program, options.common, match_rules(options));
  for (tools::Command& command : program.commands) prepare_before(command, adapter, options);
  program.commands.push_back(tools::match_command(program, options.common, match_rules(options)));
  program.commands.push_back({"gtp", "Speak GTP", {}, program.run});
  program.commands.push_back(
      {"analysis", "Answer KataGo's JSON queries", {}, [&] { return run_analysis(options); }});
  for (auto& command : training_commands(options)) program.commands.push_back(std::move(command));
  program.commands.push_back(
      tools::export_onnx_command(options.common, [&] { return read_network(options.common); }));
  for (auto& command : katago_commands(workbench, options))
    program.commands.push_back(std::move(command));
  program.commands.push_back(options_command());
  return tools::run_program(program, translated.ours);
}

}  // namespace hornbeam::go_engine
