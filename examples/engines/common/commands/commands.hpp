#pragma once

#include <vector>

#include "engines/common/cli/program.hpp"
#include "engines/common/settings.hpp"

/// The subcommands that every game has. They refer to their arguments.
namespace hornbeam::tools {

class Workbench;

Command analyze_command(Workbench& workbench, const Settings& settings);
Command eval_command(Workbench& workbench, const Settings& settings);
Command bench_command(Workbench& workbench, const Settings& settings);
Command tune_command(Workbench& workbench, const Settings& settings);
Command selftest_command(Workbench& workbench, const Settings& settings);

inline std::vector<Command> common_commands(Workbench& workbench, const Settings& settings) {
  return {analyze_command(workbench, settings), eval_command(workbench, settings),
          bench_command(workbench, settings), tune_command(workbench, settings),
          selftest_command(workbench, settings)};
}

}  // namespace hornbeam::tools
