#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "engines/common/cli/program.hpp"
#include "engines/common/workbench.hpp"
#include "engines/go/options/options.hpp"

namespace hornbeam::go_engine {

/// KataGo's subcommands `version`, `benchmark` and `genconfig`. They refer to their arguments.
std::vector<tools::Command> katago_commands(tools::Workbench& workbench, const Options& options);

/// A result of a benchmark, with KataGo's names.
std::string speed_line(int threads, std::size_t positions, std::uint64_t visits, Seconds elapsed);

}  // namespace hornbeam::go_engine
