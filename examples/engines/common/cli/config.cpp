#include "engines/common/cli/config.hpp"

#include <algorithm>

#include "hornbeam/core/error.hpp"

#include "engines/common/io/files.hpp"

namespace hornbeam::tools {
namespace {

std::string flag_name(const ConfigEntry& entry) {
  std::string name = lower_case(entry.key);
  std::replace(name.begin(), name.end(), '_', '-');
  return name;
}

[[noreturn]] void refuse_key(const std::string& dashed, const std::vector<Flag>& flags) {
  std::vector<std::string> names;
  const auto add = [&](std::string_view flag) { names.emplace_back(trim(flag, "-")); };
  for (const Flag& flag : flags) {
    add(flag.name);
    std::ranges::for_each(flag.spellings, add);
  }
  const std::string hint = suggestion(trim(dashed, "-"), names);
  throw Error("unknown key" +
              (hint.empty() ? ". The keys are the flags that --help lists." : hint));
}

bool is_version(const ConfigEntry& entry) { return flag_name(entry) == "hornbeam-config"; }

/// Quotes protect a `#` and outer spaces.
std::string_view value_of(std::string_view text) {
  if (const std::string_view inner = trim(text); inner.starts_with('"')) {
    if (const auto end = inner.find('"', 1); end != inner.npos) return inner.substr(1, end - 1);
  }
  return trim(text.substr(0, std::min(text.find(" #"), text.find("\t#"))));
}

std::string beside(const std::string& file, const std::string& net) {
  if (net.empty() || net == "uniform" || net.starts_with('<')) return net;
  return path_text(to_path(file).parent_path() / to_path(net));
}

void apply_entry(const Config& config, const ConfigEntry& entry, const std::vector<Flag>& flags) {
  if ((entry.key + entry.value).find(replacement_character) != std::string::npos) {
    throw Error("is not UTF-8. Save the file as UTF-8.");
  }
  if (is_version(entry)) {
    if (entry.value == "1") return;
    throw Error("this program reads version 1, not " + quote(entry.value) + ". Update it.");
  }
  const std::string dashed = (entry.key.starts_with('-') ? "" : "--") + flag_name(entry);
  if (dashed == "--show-hidden") return;
  const auto [flag, is_negated] = find_flag(dashed, flags);
  if (flag == nullptr) refuse_key(dashed, flags);
  if (entry.is_bare && !flag->value.empty()) throw Error("needs a value");
  if (entry.is_bare) return flag->set(is_negated ? "false" : "true");
  if (is_negated) throw Error("takes no value");
  flag->set(dashed == "--net" ? beside(config.file_of(entry), entry.value) : entry.value);
}

/// `key = value`, or as on a command line: `--key value`, or a switch alone.
ConfigEntry setting_entry(std::string_view line, const std::string& file, int number) {
  const std::string_view key = line.substr(0, line.find_first_of(" \t="));
  const std::string_view rest = line.substr(key.size());
  const std::size_t equals = line.find('=');
  const bool is_word = std::ranges::all_of(key, [](char c) { return c >= '-' && c <= 'z'; });
  if (is_word && !key.empty() && !trim(rest).starts_with('=')) {
    const std::string_view value = value_of(rest);
    if (value.empty() || key.starts_with('-'))
      return {.key = std::string(key),
              .value = std::string(value),
              .line = number,
              .is_bare = value.empty()};
  }
  if (equals == line.npos || equals == 0) {
    throw Error(
        fmt::format("{}: line {}: expected `key = value`, not {}", file, number, quote(line)));
  }
  return {std::string(trim(line.substr(0, equals))), std::string(value_of(line.substr(equals + 1))),
          number};
}

constexpr std::string_view include_key = "@include";

ConfigEntry include_entry(std::string_view line, const std::string& file, int number) {
  const std::string_view word = line.substr(0, line.find_first_of(" \t="));
  const std::string_view name = trim(value_of(trim(line.substr(word.size()), " \t=")), "'");
  if (word == include_key && !name.empty()) return {std::string(word), std::string(name), number};
  throw Error(
      fmt::format("{}: line {}: expected `@include FILE`, not {}", file, number, quote(line)));
}

void add_file(Config& all, const std::string& file, std::vector<std::string>& open) {
  const Config own = parse_config(read_file(to_path(file), 1), file);
  open.push_back(file);
  for (ConfigEntry entry : own.entries) {
    if (entry.key != include_key) {
      if (open.size() > 1) entry.file = file;
      all.entries.push_back(std::move(entry));
      continue;
    }
    const std::string next = path_text(to_path(file).parent_path() / to_path(entry.value));
    try {
      if (all.included.size() == 100) throw Error("the limit is 100 includes");
      for (const std::string& outer : open) {
        std::error_code absent;
        if (std::filesystem::equivalent(to_path(outer), to_path(next), absent))
          throw Error(next + " includes itself");
      }
      all.included.push_back(next);
      add_file(all, next, open);
    } catch (const Error& error) {
      throw Error(own.place(entry) + error.what());
    }
  }
  open.pop_back();
}

}  // namespace

bool Config::is_ours() const { return std::any_of(entries.begin(), entries.end(), is_version); }

std::string Config::place(const ConfigEntry& entry) const {
  return fmt::format("{}: line {}: {}: ", file_of(entry), entry.line, quote(entry.key));
}

Config parse_config(std::string_view bytes, const std::string& file) {
  std::string text = valid_utf8(decode_text(std::string(bytes), file));
  // No-break spaces come with lines copied from a web page.
  for (std::size_t at = 0; (at = text.find("\xC2\xA0", at)) != text.npos;)
    text.replace(at, 2, "  ");
  Config config{file};
  std::string_view rest = text;
  for (int number = 1; !rest.empty(); ++number) {
    const std::size_t end = std::min(rest.find_first_of("\r\n"), rest.size());
    const std::string_view line = trim(rest.substr(0, end));
    rest.remove_prefix(std::min(end + (rest.substr(end, 2) == "\r\n" ? 2 : 1), rest.size()));
    if (line.empty() || line.starts_with('#')) continue;
    config.entries.push_back(line.starts_with('@') ? include_entry(line, file, number)
                                                   : setting_entry(line, file, number));
  }
  return config;
}

Config read_config(const std::string& file) {
  Config all{file};
  std::vector<std::string> open;
  add_file(all, file, open);
  return all;
}

void apply_config(const Config& config, const std::vector<Flag>& flags) {
  for (const ConfigEntry& entry : config.entries) {
    try {
      apply_entry(config, entry, flags);
    } catch (const Error& error) {
      throw Error(config.place(entry) + error.what());
    }
  }
}

}  // namespace hornbeam::tools
