#include "engines/go/options/page.hpp"

#include <iostream>
#include <utility>

#include "engines/go/options/inert_keys.hpp"

namespace hornbeam::go_engine {
namespace {

constexpr std::string_view page_head = R"(# The settings of hornbeam-go

`hornbeam-go options` prints this page from the table that the program itself reads. The flags that
both engines share are in [the programs](programs.md#common-flags).

A key is set in a KataGo configuration file, with `-override-config KEY=VALUE`, with GTP's
`kata-set-param`, or in a query's `overrideSettings`. A key marked * is read only at the start. Where
two defaults are given, the second holds once a KataGo configuration file has been read.
)";

std::string code(std::string_view text, std::string_view before = "") {
  return text.empty() ? "" : fmt::format("`{}{}`", before, text);
}

std::string working_tables(const Parameters& ours, const Parameters& katagos) {
  std::string text;
  std::string_view group;
  for (std::size_t i = 0; i < ours.size(); ++i) {
    const Parameter& row = ours[i];
    if (!row.has_effect) continue;
    if (std::exchange(group, row.group) != row.group) {
      text += fmt::format("\n## {}\n\n| Key | Flag | Default | Values | Meaning |\n{}\n", group,
                          "| --- | --- | --- | --- | --- |");
    }
    const std::string other = katagos[i].shown();
    text += fmt::format("| {}{} | {} | {}{} | {} | {} |\n", code(row.name),
                        row.reach == Reach::start && !row.name.empty() ? " *" : "",
                        code(row.flag, "--"), row.shown(), other == row.shown() ? "" : "; " + other,
                        row.values, row.help);
  }
  return text;
}

std::string inert_table(const Parameters& table) {
  std::string text =
      "\n## Keys with no effect\n\nThese are accepted, and each is reported once on standard "
      "error. Any other key gets a warning.\n\n| Keys | Why |\n| --- | --- |\n";
  std::vector<std::string> keys;
  for (std::size_t i = 0; i < table.size(); ++i) {
    if (table[i].has_effect) continue;
    keys.push_back(code(table[i].name));
    if (i + 1 < table.size() && table[i + 1].help == table[i].help) continue;
    text += fmt::format("| {} | {} |\n", tools::join(std::exchange(keys, {}), ", "), table[i].help);
  }
  for (const InertFamily& family : inert_families()) {
    for (const std::string_view start : tools::split_words(family.beginnings))
      keys.push_back(code(start));
    text += fmt::format("| those that begin {} | {} |\n",
                        tools::join(std::exchange(keys, {}), ", "), family.reason);
  }
  return text;
}

}  // namespace

tools::Command options_command() {
  return {"options", "Print every setting, with its key and its flag", {}, [] {
            Options ours;
            Options katagos;
            katagos.take_katago_defaults();
            const Parameters table = parameters(ours);
            std::cout << page_head << working_tables(table, parameters(katagos))
                      << inert_table(table);
            return 0;
          }};
}

}  // namespace hornbeam::go_engine
