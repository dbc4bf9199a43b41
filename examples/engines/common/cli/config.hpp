#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engines/common/cli/flag.hpp"

namespace hornbeam::tools {

/// The first line of a configuration file. Later versions of the program read all earlier ones.
inline constexpr std::string_view config_header = "hornbeam-config = 1";

struct ConfigEntry {
  std::string key{};
  std::string value{};
  int line = 0;
  std::string file{};    ///< Set if it comes from an included one.
  bool is_bare = false;  ///< A switch without a value, as Lc0's files have them.
};

/// A file of `key = value` lines, in which a `#` at the start or after a space begins a comment.
struct Config {
  std::string file{};
  std::vector<ConfigEntry> entries{};
  std::vector<std::string> included{};

  /// Whether it has the version line, which tells it from another program's file.
  [[nodiscard]] bool is_ours() const;
  [[nodiscard]] const std::string& file_of(const ConfigEntry& entry) const {
    return entry.file.empty() ? file : entry.file;
  }
  /// "FILE: line N: KEY: ", for messages.
  [[nodiscard]] std::string place(const ConfigEntry& entry) const;
};

/// A line `@include FILE` becomes an entry with the key `@include`.
Config parse_config(std::string_view bytes, const std::string& file);
/// With the entries of included files in their places; those are looked for beside the file that
/// names them. At most 1 MB a file, and 100 includes.
Config read_config(const std::string& file);

/// Sets the flags that the keys name, with or without dashes; `no-` before a switch turns it off.
/// An unknown key is an error. The path of `net` is relative to the file.
void apply_config(const Config& config, const std::vector<Flag>& flags);

}  // namespace hornbeam::tools
