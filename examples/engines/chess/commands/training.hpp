#pragma once

#include <vector>

#include "engines/chess/options/options.hpp"
#include "engines/common/cli/program.hpp"

namespace hornbeam::chess_engine {

/// `selfplay`, `export` and `import`. They refer to the options.
std::vector<tools::Command> training_commands(const Options& options);

}  // namespace hornbeam::chess_engine
