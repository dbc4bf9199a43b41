#include "engines/chess/lc0/files.hpp"

#include <cstdlib>
#include <optional>
#include <sstream>
#include <utility>

#include "engines/common/cli/words.hpp"
#include "engines/common/io/formats.hpp"
#include "engines/common/match/process.hpp"

namespace hornbeam::chess_engine {
namespace {

std::optional<std::filesystem::path> newest_network_in(const std::filesystem::path& folder) {
  std::optional<std::pair<std::filesystem::file_time_type, std::filesystem::path>> newest;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    const std::filesystem::path ending = entry.path().extension();
    const bool is_downloading = ending == ".part" || ending == ".crdownload";
    if (!entry.is_regular_file(ignored) || is_downloading) continue;
    const std::pair candidate(entry.last_write_time(ignored), entry.path());
    if (newest && candidate < *newest) continue;
    if (kind_of_file(entry.path()) == tools::FileKind::lc0) newest = candidate;
  }
  return newest ? std::optional(newest->second) : std::nullopt;
}

/// Where an installed Lc0 keeps its files, by the XDG Base Directory Specification.
void add_lc0_folders(Folders& folders) {
  const auto variable = [](const char* name, const std::string& otherwise) -> std::string {
    const char* value = std::getenv(name);
    return value != nullptr && *value != 0 ? value : otherwise;
  };
  const std::string home = variable("HOME", ".");
  std::istringstream list(tools::join(
      {variable("XDG_CONFIG_HOME", home + "/.config"),
       variable("XDG_DATA_HOME", home + "/.local/share"), variable("XDG_CONFIG_DIRS", "/etc/xdg"),
       variable("XDG_DATA_DIRS", "/usr/local/share:/usr/share")},
      ":"));
  for (std::string base; std::getline(list, base, ':');) {
    if (tools::to_path(base).is_absolute()) folders.push_back(tools::to_path(base) / "lc0");
  }
}

}  // namespace

Folders find_program_folders(const std::filesystem::path& started_as) {
  Folders folders;
  if (started_as.has_parent_path()) folders.push_back(started_as.parent_path());
  std::error_code error;
  const std::filesystem::path own =
      std::filesystem::canonical(tools::to_path(tools::Process::own_file("")), error);
  if (!error) folders.push_back(own.parent_path());
  add_lc0_folders(folders);
  return folders;
}

std::string locate_file(std::string_view name, const Folders& folders) {
  const std::filesystem::path path = tools::to_path(name);
  std::error_code ignored;
  if (std::filesystem::exists(path, ignored)) return std::string(name);
  for (const std::filesystem::path& folder : folders) {
    if (std::filesystem::is_regular_file(folder / path, ignored)) {
      return tools::path_text(folder / path);
    }
  }
  return std::string(name);
}

tools::FileKind kind_of_file(const std::filesystem::path& path) try {
  tools::ByteReader reader(path);
  return tools::file_kind(reader.peek(1024));
} catch (const Error&) {
  return tools::FileKind::unknown;
}

std::string discover_network(Folders folders, bool in_current_folder) {
  if (in_current_folder) folders.emplace_back(".");
  for (const std::filesystem::path& folder : folders) {
    for (const std::filesystem::path& place : {folder, folder / "networks", folder / "weights"}) {
      if (const auto found = newest_network_in(place)) return tools::path_text(*found);
    }
  }
  return {};
}

}  // namespace hornbeam::chess_engine
