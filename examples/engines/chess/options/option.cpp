#include "engines/chess/options/option.hpp"

#include "engines/chess/options/options.hpp"
#include "engines/common/commands/commands.hpp"

namespace hornbeam::chess_engine {
namespace {

bool reaches(Reach reach, std::string_view subcommand) {
  if (reach == Reach::nowhere) return false;
  if (reach == Reach::everywhere || subcommand.empty()) return true;
  return reach == Reach::analysis && tools::searches_as_in_play(subcommand);
}

}  // namespace

std::string Option::declaration() const {
  std::string line = "option name " + name + " type " + type;
  if (type == "button") return line;
  const std::string value = flag.get();
  return line + " default " + (value.empty() ? "<empty>" : value) + bounds;
}

std::vector<tools::Flag> all_flags(Options& options) {
  std::vector<tools::Flag> flags;
  for (Option& option : option_table(options)) {
    if (option.flag.name.empty()) continue;
    if (option.reach == Reach::uci) option.flag.help.insert(0, "UCI: ");
    if (!option.flag.spellings.empty())
      option.flag.help += ". Also " + tools::join(option.flag.spellings, ", ");
    flags.push_back(std::move(option.flag));
  }
  return flags;
}

std::vector<std::string> settings_without_effect(Options options, std::string_view subcommand) {
  Options defaults;
  const std::vector<Option> usual = option_table(defaults);
  const std::vector<Option> table = option_table(options);
  std::vector<std::string> sentences;
  for (std::size_t i = 0; i < table.size(); ++i) {
    const Option& option = table[i];
    if (reaches(option.reach, subcommand)) continue;
    if (!option.flag.get || option.flag.get() == usual[i].flag.get()) continue;
    const std::string flag = "--" + option.flag.name;
    const std::string names = option.name.empty()        ? flag
                              : option.flag.name.empty() ? option.name
                                                         : option.name + " (" + flag + ")";
    sentences.push_back(option.reach != Reach::nowhere
                            ? fmt::format("{} has no effect on `{}`", names, subcommand)
                            : names + " has n" + option.flag.help.substr(1));  // "No effect..."
  }
  return sentences;
}

namespace row {

Option named(const Names& names, std::string type, tools::Flag flag) {
  Option option{.name = names.uci, .type = std::move(type), .flag = std::move(flag)};
  option.flag.help = names.help;
  for (const std::string_view word : tools::split_words(names.flags)) {
    if (option.flag.name.empty()) {
      option.flag.name = word.substr(2);
    } else {
      option.flag.spellings.emplace_back(word);
    }
  }
  return option;
}

Option check(const Names& names, bool& target) {
  return named(names, "check", tools::switch_flag("", "", target));
}

Option real(const Names& names, float& target, double least, double most) {
  Option option = named(names, "string", tools::real_flag("", "X", "", target, least, most));
  option.values = fmt::format("{} to {}", least, most);
  return option;
}

Option combo(const Names& names, std::string& target, const std::vector<std::string>& choices) {
  Option option = named(names, "combo", tools::choice_flag("", "", target, choices));
  if (choices.size() > 4) option.flag.value = "NAME";
  option.bounds = " var " + tools::join(choices, " var ");
  option.values = "`" + tools::join(choices, "`, `") + "`";
  return option;
}

Option text(const Names& names, std::string label, std::string& target) {
  return named(names, "string",
               {.value = std::move(label),
                .set = [&target](std::string_view value) { target = plain_value(value); },
                .get = [&target] { return target; }});
}

std::string_view plain_value(std::string_view text) {
  if (text.size() >= 2 && text.starts_with('"') && text.ends_with('"')) {
    text = text.substr(1, text.size() - 2);
  }
  return text == "<empty>" ? "" : text;
}

}  // namespace row
}  // namespace hornbeam::chess_engine
