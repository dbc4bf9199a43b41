#pragma once

#include <string>
#include <vector>

#include "engines/chess/lc0/files.hpp"
#include "engines/common/cli/program.hpp"

/// Lc0's command line, in terms of our flags.
namespace hornbeam::chess_engine {

struct CommandLine {
  std::vector<std::string> arguments{};  ///< As `tools::run_program` takes them, but for `configs`.
  std::vector<std::string> configs{};  ///< The files of `--config` and `-c`. An empty name is none.
  bool starts_uci = true;              ///< Not a subcommand, the help or the version.
  bool is_isolated = false;
};

/// Our own arguments pass as they are. Nothing is set, and no file is read.
CommandLine translate_arguments(const std::vector<std::string>& arguments,
                                const tools::Program& program);

/// Translates the arguments, and finds the configuration files that they name. With none named,
/// the UCI engine reads any `lc0.config` in the current folder or in one of `folders`.
std::vector<std::string> take_lc0_arguments(const std::vector<std::string>& arguments,
                                            const tools::Program& program, const Folders& folders);

}  // namespace hornbeam::chess_engine
