#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "engines/common/cli/program.hpp"
#include "engines/common/settings.hpp"

/// The subcommands that every game has. They refer to their arguments.
namespace hornbeam::tools {

class Reviewer;
class Workbench;

Command analyze_command(Workbench& workbench, const Settings& settings);
Command review_command(Reviewer& reviewer, const Settings& settings);
Command eval_command(Workbench& workbench, const Settings& settings);
Command bench_command(Workbench& workbench, const Settings& settings);
Command tune_command(Workbench& workbench, const Settings& settings);
Command selftest_command(Workbench& workbench, const Settings& settings);

/// Whether the subcommand uses the network and the search's settings that the engine plays with.
inline bool searches_as_in_play(std::string_view command) {
  return command == "analyze" || command == "review" || command == "bench" || command == "tune";
}

/// `--game`, which leaves 0 if it is not given.
Flag game_flag(std::size_t& number);

inline std::vector<Command> common_commands(Workbench& workbench, Reviewer& reviewer,
                                            const Settings& settings) {
  return {analyze_command(workbench, settings), review_command(reviewer, settings),
          eval_command(workbench, settings),    bench_command(workbench, settings),
          tune_command(workbench, settings),    selftest_command(workbench, settings)};
}

}  // namespace hornbeam::tools
