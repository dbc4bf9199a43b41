#include "engines/common/cli/help.hpp"

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

namespace hornbeam::tools {
namespace {

constexpr std::size_t help_width = 100;
constexpr std::size_t flag_column = 32;
constexpr std::size_t command_column = 16;

/// `label`, and from `column` on `text` in as many lines as it takes. `ending` is not broken.
std::string help_entry(const std::string& label, std::size_t column, std::string_view text,
                       std::string_view ending = {}) {
  std::vector<std::string_view> words = split_words(text);
  if (!ending.empty()) words.push_back(ending);
  std::string lines;
  std::string line = label;
  const auto end_line = [&] { lines += std::exchange(line, "") + '\n'; };
  if (!label.empty() && label.size() + 2 > column && !words.empty()) end_line();
  for (const std::string_view word : words) {
    if (line.size() > column && line.size() + 1 + word.size() > help_width) end_line();
    line.resize(line.size() > column ? line.size() + 1 : column, ' ');
    line += word;
  }
  end_line();
  return lines;
}

/// Nothing where the flag's help gives the default in words.
std::string default_note(const Flag& flag) {
  if (flag.required) return flag.positional ? "" : "(required)";
  const std::string value = flag.get ? flag.get() : "";
  if (value.empty() || flag.help.find("(default") != std::string::npos) return {};
  if (!flag.value.empty()) return "(default: " + value + ")";
  return parse_switch(value) ? "(default: on; off with --" + flag.name + "=false)"
                             : "(default: off)";
}

std::string flag_entry(const Flag& flag) {
  const std::string label = flag.positional      ? flag.value
                            : flag.value.empty() ? "--" + flag.name
                                                 : "--" + flag.name + " " + flag.value;
  return help_entry("  " + label, flag_column, flag.help, default_note(flag));
}

/// Arguments first, then the groups in the order of their first flags, and then the rest.
std::string flag_sections(std::vector<Flag> flags, bool show_hidden) {
  const std::size_t left_out =
      std::erase_if(flags, [&](const Flag& flag) { return flag.hidden && !show_hidden; });
  std::vector<std::string> groups{"Arguments"};
  for (Flag& flag : flags) {
    if (flag.positional) flag.group = groups.front();
    if (!flag.group.empty() && std::ranges::count(groups, flag.group) == 0)
      groups.push_back(flag.group);
  }
  const std::string rest = groups.size() > 1 ? "Other flags" : "Flags";
  groups.emplace_back();
  std::string text;
  for (const std::string& group : groups) {
    std::string entries;
    for (const Flag& flag : flags) {
      if (flag.group == group) entries += flag_entry(flag);
    }
    if (!entries.empty()) text += fmt::format("\n{}:\n{}", group.empty() ? rest : group, entries);
  }
  if (left_out > 0) text += fmt::format("\nAdd --show-hidden to see {} more.\n", left_out);
  return text;
}

}  // namespace

std::string program_help(const Program& program, bool show_hidden) {
  std::string text = help_entry("", 0, program.help);
  if (!program.examples.empty()) text += "\nExamples:\n";
  for (const Example& example : program.examples) {
    text += fmt::format("  {}\n", trim(program.name + " " + example.arguments));
    text += help_entry("", 6, example.purpose);
  }
  text += "\nSubcommands:\n";
  for (const Command& command : program.commands)
    text += help_entry("  " + command.name, command_column, command.help);
  text += fmt::format(
      "\nUsage: {} [SUBCOMMAND] [FLAGS]\n"
      "Each subcommand has a --help of its own. The flags below go before or after it.\n"
      "A switch is turned on as --NAME, and off as --NAME=false.\n",
      program.name);
  return text + flag_sections(program.flags, show_hidden);
}

std::string command_help(const Program& program, const Command& command, bool show_hidden) {
  std::string usage = program.name + " " + command.name;
  for (const Flag& flag : command.flags) {
    if (flag.positional) usage += flag.required ? " " + flag.value : " [" + flag.value + "]";
    if (!flag.positional && flag.required) usage += " --" + flag.name + " " + flag.value;
  }
  return fmt::format("{}\nUsage: {} [FLAGS]\n{}\nThe flags of `{} --help` apply too.\n",
                     help_entry("", 0, command.help), usage,
                     flag_sections(command.flags, show_hidden), program.name);
}

}  // namespace hornbeam::tools
