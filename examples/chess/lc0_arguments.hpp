#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "chess/lc0_files.hpp"
#include "tools/program.hpp"

/// Lc0's command line and configuration files, in terms of our flags.
namespace hornbeam::chess_engine {

struct CommandLine {
  std::vector<std::string> arguments{};  ///< As `tools::run_program` takes them, but for `configs`.
  std::vector<std::string> configs{};  ///< The files of `--config` and `-c`. An empty name is none.
  bool starts_uci = true;              ///< Not a subcommand, the help or the version.
};

/// Our own arguments pass as they are. Nothing is set, and no file is read.
CommandLine translate_arguments(const std::vector<std::string>& arguments,
                                const tools::Program& program);

/// If the text is in Lc0's format, a flag to a line, sets the flags and returns true.
bool apply_lc0_config(std::string_view text, const std::string& file,
                      const std::vector<tools::Flag>& flags);
/// The same for a file.
bool read_lc0_config(const std::string& file, const std::vector<tools::Flag>& flags);

/// Translates the arguments, and applies the files in Lc0's format that they name. With none named,
/// the UCI engine reads any `lc0.config` in the current folder or in one of `folders`.
std::vector<std::string> take_lc0_arguments(const std::vector<std::string>& arguments,
                                            const tools::Program& program, const Folders& folders);

}  // namespace hornbeam::chess_engine
