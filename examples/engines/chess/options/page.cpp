#include <algorithm>

#include "engines/chess/options/option.hpp"
#include "engines/chess/options/options.hpp"

namespace hornbeam::chess_engine {
namespace {

constexpr const char* page_opening = R"(# Options of hornbeam-chess

`hornbeam-chess options` prints this page from the table that the program itself uses.

A setting has up to four equivalent names. See also [UCI](uci.md).

| Where | Example |
| --- | --- |
| UCI, in any case | `setoption name PolicyTemperature value 2` |
| A flag | `--policy-temperature 2`, `--policy-temperature=2` |
| A key of a [configuration file](programs.md#configuration): the first flag without its dashes | `policy-temperature = 2` |
| Lc0's flag, listed after ours where it differs; also a line of `lc0.config` | `--policy-softmax-temp=2` |

A switch is turned off by `--no-NAME` or `--NAME=false`. Settings marked † act only on the UCI engine, and so also on the
engines that `match` and `suite` start. Those marked ‡ also act on `analyze`, `review`, `bench` and `tune`. Changing a setting that
has no effect gives one warning. A default of `auto` [depends on the network](strength.md#defaults).
)";

std::string as_code(const std::string& text) { return text.empty() ? "" : '`' + text + '`'; }

const char* mark_of(Reach reach) {
  if (reach == Reach::uci) return " †";
  return reach == Reach::analysis ? " ‡" : "";
}

std::string page_row(const Option& option) {
  const tools::Flag& flag = option.flag;
  std::string flags = flag.name.empty() ? "" : as_code("--" + flag.name);
  for (const std::string& spelling : option.flag.spellings) flags += ", " + as_code(spelling);
  const std::vector<std::string> cells{as_code(option.name), flags,
                                       as_code(flag.get ? flag.get() : ""),
                                       option.values.empty() ? as_code(flag.value) : option.values,
                                       flag.help + mark_of(option.reach)};
  std::string line = "|";
  for (const std::string& cell : cells) {
    line += ' ';
    for (const char c : cell) line += c == '|' ? std::string("\\|") : std::string(1, c);
    line += " |";
  }
  return line + '\n';
}

}  // namespace

std::string reference_page() {
  Options defaults;
  const std::vector<Option> table = option_table(defaults);
  std::string page = page_opening;
  std::vector<std::string> groups;
  for (const Option& option : table) {
    if (std::ranges::count(groups, option.flag.group) == 0) groups.push_back(option.flag.group);
  }
  for (const std::string& group : groups) {
    page += fmt::format("\n## {}\n\n", group.empty() ? "Other" : group);
    page += "| UCI | Flags | Default | Values | Meaning |\n| --- | --- | --- | --- | --- |\n";
    for (const Option& option : table) {
      if (option.flag.group == group) page += page_row(option);
    }
  }
  return page;
}

}  // namespace hornbeam::chess_engine
