#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "engines/common/io/formats.hpp"

/// Finding files beside the program, where Lc0's users keep them.
namespace hornbeam::chess_engine {

using Folders = std::vector<std::filesystem::path>;

/// The folder of the name by which the program was started, which may be a link, its own, and those
/// of an installed Lc0.
Folders find_program_folders(const std::filesystem::path& started_as);

/// A relative name that is not in the current folder is looked for in the others. If it is nowhere,
/// it comes back as it is.
std::string locate_file(std::string_view name, const Folders& folders);

/// By its first bytes; `unknown` for what cannot be read.
tools::FileKind kind_of_file(const std::filesystem::path& path);

/// The newest Lc0 network in the first of the folders to have any, itself or in its `networks` or
/// `weights`. Empty if there is none.
std::string discover_network(Folders folders, bool in_current_folder);

}  // namespace hornbeam::chess_engine
