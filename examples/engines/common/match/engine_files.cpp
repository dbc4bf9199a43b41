#include "engines/common/match/engine_files.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "engines/common/io/files.hpp"
#include "engines/common/match/process.hpp"

namespace hornbeam::tools {
namespace {

bool is_plain_file(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored);
}

/// As the system finds it when it starts the program.
std::filesystem::path program_file(const std::string& name) {
#ifdef _WIN32
  constexpr char separator = ';';
  const std::string file = to_path(name).has_extension() ? name : name + ".exe";
#else
  constexpr char separator = ':';
  const std::string& file = name;
#endif
  const char* list = std::getenv("PATH");
  std::istringstream folders(to_path(name).has_parent_path() || list == nullptr ? "" : list);
  for (std::string folder; std::getline(folders, folder, separator);) {
    if (is_plain_file(to_path(folder) / to_path(file))) return to_path(folder) / to_path(file);
  }
  return to_path(file);
}

/// Whether a word such as `logFile`, `Debug Log File` or `a.log` speaks of one.
bool speaks_of_log(std::string_view text) {
  const std::string lower = lower_case(text);
  const auto is_letter = [](char c) { return c >= 'a' && c <= 'z'; };
  for (std::size_t at = 0; (at = lower.find("log", at)) != lower.npos; ++at) {
    if (at == 0 || !is_letter(lower[at - 1]) || text[at] == 'L') return true;
  }
  return false;
}

class FileFinder {
 public:
  std::map<std::string, std::string> found;

  /// Of the forms `FILE`, `KEY=FILE`, `KEY=FILE,KEY=FILE` and `COMMAND FILE`.
  void look_in(std::string_view text, std::string_view key,
               const std::filesystem::path& folder = {}) {
    text = trim(text, " \t\r\"'");
    if (text.size() > 4096 || add(text, key, folder)) return;
    // A name may hold a comma too.
    if (const auto at = text.find('='); at != text.npos) {
      if (add(trim(text.substr(at + 1), " \t\"'"), text.substr(0, at), folder)) return;
    }
    for (const char separator : {',', '=', ' '}) {
      const std::size_t at = text.find(separator);
      if (at == text.npos) continue;
      const std::string_view before = text.substr(0, at);
      look_in(before, key, folder);
      return look_in(text.substr(at + 1), separator == ',' || speaks_of_log(key) ? key : before,
                     folder);
    }
  }

  /// Returns whether the name is a file's, from the current folder or from `folder`.
  bool add(std::string_view name, std::string_view key, const std::filesystem::path& folder = {}) {
    bool any = false;
    for (const std::filesystem::path& path : {to_path(name), folder / to_path(name)}) {
      if (!is_plain_file(path)) continue;
      any = true;
      const std::string file = path_text(path);
      if (speaks_of_log(key) || path.extension() == ".log" || path.stem() == "log") continue;
      if (found.try_emplace(file, file).second && is_config(path, key)) look_in_config(path);
    }
    return any;
  }

 private:
  static bool is_config(const std::filesystem::path& path, std::string_view key) {
    const std::filesystem::path ending = path.extension();
    return known_size(path) <= 1 << 20 &&
           (lower_case(key).find("config") != std::string::npos || ending == ".cfg" ||
            ending == ".config" || ending == ".conf" || ending == ".ini");
  }

  void look_in_config(const std::filesystem::path& path) {
    std::string text = valid_utf8(read_text(path, 1));
    std::ranges::replace(text, '\r', '\n');
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
      if (trim(line).starts_with('#')) continue;
      look_in(line, "", path.parent_path());
      // What looks like a comment may also be part of a quoted name, so both readings are tried.
      const std::size_t comment = std::min(line.find(" #"), line.find("\t#"));
      if (comment != line.npos) look_in(line.substr(0, comment), "", path.parent_path());
    }
  }
};

}  // namespace

std::map<std::string, std::string> engine_files(const Contestant& contestant) {
  FileFinder finder;
  const std::vector<std::string>& words = contestant.command;
  if (!contestant.program.empty()) {
    finder.found[own_program] = Process::own_file(contestant.program);
  } else if (const std::filesystem::path program = program_file(words[0]); is_plain_file(program)) {
    finder.found[words[0]] = path_text(program);
    // What Lc0 and KataGo read from beside themselves, unless they are told otherwise.
    for (const char* name : {"lc0.config", "default_gtp.cfg", "default_model.bin.gz"}) {
      finder.add(path_text(program.parent_path() / name), "");
    }
  }
  for (std::size_t i = 1; i < words.size(); ++i) {
    const bool follows_flag = words[i - 1].starts_with('-') && !words[i].starts_with('-') &&
                              words[i - 1].find('=') == std::string::npos;
    finder.look_in(words[i], follows_flag ? words[i - 1] : "");
    // After a wrapper such as `nice` or `taskset`, the engine is a later word.
    if (contestant.program.empty() && !follows_flag) {
      finder.add(path_text(program_file(words[i])), "");
    }
  }
  for (const std::string& setting : contestant.settings) finder.look_in(setting, "");
  return std::move(finder.found);
}

std::string file_fingerprint(const std::string& name) {
  if (!is_plain_file(to_path(name))) return name;
  std::ifstream file = open_file(to_path(name));
  std::uint64_t hash = 0xCBF29CE484222325;  // FNV-1a.
  std::array<char, 1 << 14> block;
  while (file.read(block.data(), block.size()) || file.gcount() > 0) {
    for (const char byte : std::string_view(block.data(), file.gcount())) {
      hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001B3;
    }
  }
  return "checksum " + std::to_string(hash);
}

}  // namespace hornbeam::tools
