#pragma once

#include <vector>

#include "engines/common/cli/program.hpp"
#include "engines/go/options/options.hpp"

namespace hornbeam::go_engine {

/// `selfplay` and `export`. They refer to the options.
std::vector<tools::Command> training_commands(const Options& options);

}  // namespace hornbeam::go_engine
