#pragma once

#include <istream>
#include <ostream>
#include <string_view>

#include "engines/chess/options/options.hpp"

namespace hornbeam::chess_engine {

/// It ends our `id name`. Nibbler asks for an engine's statistics only if the name has "Lc0" in it.
inline constexpr std::string_view name_suffix = " for Lc0 networks";

/// Speaks UCI until `quit` or the end of the input. Throws if the network that the options name
/// cannot be loaded.
void run_uci(const Options& options, std::istream& input, std::ostream& output);

}  // namespace hornbeam::chess_engine
