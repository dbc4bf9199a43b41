#pragma once

#include <string>

#include "engines/common/cli/program.hpp"

/// The text of `--help`, at most 100 columns wide. Defaults are the flags' values as they stand.
namespace hornbeam::tools {

std::string program_help(const Program& program, bool show_hidden);
std::string command_help(const Program& program, const Command& command, bool show_hidden);

}  // namespace hornbeam::tools
