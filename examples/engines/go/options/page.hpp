#pragma once

#include "engines/common/cli/program.hpp"

namespace hornbeam::go_engine {

/// Prints docs/reference/go-options.md from the table of parameters.
tools::Command options_command();

}  // namespace hornbeam::go_engine
