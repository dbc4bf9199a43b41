#pragma once

#include "engines/common/cli/program.hpp"

namespace hornbeam::chess_engine {

/// The program must have all its flags. Refers to `chess960`, which may be set later.
tools::Command suite_command(tools::Program& program, const bool& chess960);

}  // namespace hornbeam::chess_engine
