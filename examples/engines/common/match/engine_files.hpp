#pragma once

#include <map>
#include <string>

#include "engines/common/match/contestant.hpp"

namespace hornbeam::tools {

/// The files that make an engine the player that it is, each under the name that a message gives
/// it: its program, what its command and settings name, and what its configurations name in turn.
/// Logs are left out.
std::map<std::string, std::string> engine_files(const Contestant& contestant);

/// The name that this very program has among them.
inline constexpr const char* own_program = "this program";

/// Tells one content of a file from another. For what is not a file, the text itself.
std::string file_fingerprint(const std::string& name);

}  // namespace hornbeam::tools
