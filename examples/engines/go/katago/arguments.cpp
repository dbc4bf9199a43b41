#include "engines/go/katago/arguments.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <optional>

#include "engines/common/cli/words.hpp"
#include "engines/common/match/process.hpp"
#include "engines/go/log.hpp"

namespace hornbeam::go_engine {
namespace {

struct Spelling {
  std::string_view theirs;  ///< With one dash, though two will do.
  std::string_view ours;    ///< Empty if it has no effect.
  bool has_value = true;
  std::string_view subcommand{};  ///< If it is only for one.
};

constexpr std::array spellings{
    Spelling{"-model", "--net"},
    Spelling{"-human-model", "--human-net"},
    Spelling{"-config", "--config"},
    Spelling{"-override-config", "--override-config"},
    Spelling{"-override-version", "--gtp-version"},
    Spelling{"-analysis-threads", "--analysis-threads"},
    Spelling{"-quit-without-waiting", "--quit-without-waiting", false},
    Spelling{"-help", "--help", false},
    Spelling{"-version", "--version", false},
    Spelling{"-output", "--output", true, "genconfig"},
    Spelling{"-v", "--visits", true, "benchmark"},
    Spelling{"-visits", "--visits", true, "benchmark"},
    Spelling{"-t", "--threads", true, "benchmark"},
    Spelling{"-threads", "--threads", true, "benchmark"},
    Spelling{"-n", "--positions", true, "benchmark"},
    Spelling{"-numpositions", "--positions", true, "benchmark"},
    Spelling{"-sgf", "--sgf", true, "benchmark"},
    Spelling{"-boardsize", "--size", true, "benchmark"},
    Spelling{"-fixed-batch-size", "--batch", true, "benchmark"},
    Spelling{"-half-batch-size", "", false, "benchmark"},
    Spelling{"-s", "", false, "benchmark"},
    Spelling{"-tune", "", false, "benchmark"},
    Spelling{"-i", "", true, "benchmark"},
    Spelling{"-time", "", true, "benchmark"},
};

const Spelling* find_spelling(std::string_view word, std::string_view subcommand) {
  if (word.starts_with("--")) word.remove_prefix(1);
  const auto found = std::ranges::find_if(spellings, [&](const Spelling& spelling) {
    return spelling.theirs == word &&
           (spelling.subcommand.empty() || spelling.subcommand == subcommand);
  });
  return found == spellings.end() ? nullptr : &*found;
}

/// Where KataGo looks: beside the program, and in `.katago` at home.
std::optional<std::string> default_file(std::string_view name) {
  std::error_code absent;
  std::vector folders{
      std::filesystem::canonical(tools::Process::own_file("."), absent).parent_path()};
  if (const char* home = std::getenv("HOME")) folders.push_back(tools::to_path(home) / ".katago");
  for (const std::filesystem::path& folder : folders) {
    if (std::filesystem::is_regular_file(folder / name, absent))
      return tools::path_text(folder / name);
  }
  return std::nullopt;
}

void add_default_files(KatagoArguments& arguments, std::string_view subcommand) {
  const auto has = [&](std::string_view flag) {
    return std::ranges::any_of(arguments.ours,
                               [&](const std::string& word) { return word.starts_with(flag); });
  };
  const bool loads = subcommand == "gtp" || subcommand == "analysis" || subcommand == "benchmark" ||
                     subcommand == "genconfig";
  // Our own spellings promise the built-in network, and our own files may name another.
  if (!loads || has("--isolated") || (!arguments.are_katagos && arguments.ours.size() > 1)) return;
  const auto add = [&](const char* flag, std::string_view name) {
    const std::optional<std::string> file = has(flag) ? std::nullopt : default_file(name);
    if (!file) return;
    arguments.ours.insert(arguments.ours.end(), {flag, *file});
    arguments.are_katagos = true;
  };
  add("--net", "default_model.bin.gz");
  add("--net", "default_model.txt.gz");
  if (subcommand == "gtp" || subcommand == "benchmark") add("--config", "default_gtp.cfg");
}

}  // namespace

void add_katago_spellings(std::vector<tools::Flag>& flags) {
  for (tools::Flag& flag : flags) {
    for (const Spelling& spelling : spellings) {
      if (spelling.subcommand.empty() && spelling.ours == "--" + flag.name)
        flag.spellings.emplace_back(spelling.theirs);
    }
  }
}

KatagoArguments from_katago_arguments(const std::vector<std::string>& arguments) {
  const std::string subcommand = arguments.empty() ? "" : arguments.front();
  KatagoArguments result;
  std::vector<std::string> overrides;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string& word = arguments[i];
    const Spelling* spelling = find_spelling(word, subcommand);
    const bool has_value = spelling != nullptr && spelling->has_value && i + 1 < arguments.size();
    result.are_katagos |= spelling != nullptr && word != spelling->ours;
    if (has_value && spelling->ours == "--override-config") {
      overrides.push_back(arguments[++i]);
    } else if (spelling != nullptr && spelling->ours.empty()) {
      log_line("No effect here, from the command line: " + word);
      i += has_value ? 1 : 0;
    } else {
      result.ours.emplace_back(spelling != nullptr ? spelling->ours : std::string_view(word));
      if (has_value) result.ours.push_back(arguments[++i]);
    }
  }
  if (!overrides.empty())
    result.ours.insert(result.ours.end(), {"--override-config", tools::join(overrides, ",")});
  add_default_files(result, subcommand);
  return result;
}

}  // namespace hornbeam::go_engine
