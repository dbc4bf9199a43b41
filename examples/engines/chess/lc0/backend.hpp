#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engines/chess/options/options.hpp"

namespace hornbeam::chess_engine {

/// Ours, and then those of Lc0's releases.
std::vector<std::string> all_backend_names();

/// Turns `settings.backend`, which may be any of these, and Lc0's list of options for it into our
/// settings. Returns a sentence for each part that has no counterpart.
std::vector<std::string> translate_backend(tools::Settings& settings, NetworkOptions& network,
                                           std::string_view options);

}  // namespace hornbeam::chess_engine
