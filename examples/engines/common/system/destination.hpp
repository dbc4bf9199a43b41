#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "engines/common/settings.hpp"

/// The one rule for what a command may write over.
namespace hornbeam::tools {

using Replaceable = std::function<bool(const std::filesystem::path&)>;

/// To be called before the work. Throws if the file cannot be written, or is the network, a
/// configuration or one of `inputs`. Without `--force` it also throws, with the objection, for a
/// file that holds anything and that is not `replaceable`.
void check_destination(const std::string& file, const Settings& settings,
                       std::string_view objection, const Replaceable& replaceable,
                       const std::vector<std::string>& inputs = {});

/// For the kinds of file that are known by their first bytes.
Replaceable starting_with(std::string_view bytes);

}  // namespace hornbeam::tools
