#include "chess/lc0_arguments.hpp"

#include <algorithm>
#include <iostream>
#include <map>
#include <optional>
#include <utility>

#include "hornbeam/io/input_file.hpp"

#include "chess/option.hpp"
#include "chess/options.hpp"

namespace hornbeam::chess_engine {
namespace {

/// Our flag for one of Lc0's, both with their dashes. Any other word comes back as it is.
std::string our_spelling(const std::string& word) {
  static const auto spellings = [] {
    std::map<std::string, std::string> all{{"-c", "--config"}};
    Options options;
    for (const Option& option : option_table(options)) {
      for (const std::string& spelling : option.spellings) all[spelling] = "--" + option.flag.name;
    }
    return all;
  }();
  const auto found = spellings.find(word);
  return found == spellings.end() ? word : found->second;
}

struct FlagUse {
  const tools::Flag* flag = nullptr;
  bool is_negated = false;  ///< As in `--no-show-wdl`.
};

FlagUse find_flag(const std::string& word, const std::vector<tools::Flag>& flags) {
  const auto find = [&](const std::string& spelled) -> const tools::Flag* {
    const std::string ours = our_spelling(spelled);
    const auto found = std::ranges::find_if(flags, [&](const tools::Flag& flag) {
      return !flag.positional && "--" + flag.name == ours;
    });
    return found == flags.end() ? nullptr : &*found;
  };
  if (const tools::Flag* flag = find(word)) return {flag};
  const tools::Flag* flag = word.starts_with("--no-") ? find("--" + word.substr(5)) : nullptr;
  return flag != nullptr && flag->value.empty() ? FlagUse{flag, true} : FlagUse{};
}

class ArgumentTranslator {
 public:
  ArgumentTranslator(const std::vector<std::string>& words, const tools::Program& program)
      : words_(words), program_(program) {}

  CommandLine translate() && {
    while (next_ < words_.size()) {
      const std::string& word = words_[next_++];
      if (word == "--") {
        line_.arguments.push_back(word);
        while (next_ < words_.size()) line_.arguments.push_back(words_[next_++]);
      } else if (word.starts_with('-')) {
        on_flag(word);
      } else {
        on_bare_word(word);
      }
    }
    return std::move(line_);
  }

 private:
  /// Lc0's modes are read where a subcommand could stand.
  void on_bare_word(std::string word) {
    if (command_ == nullptr) {
      if (word == "uci" || word == "classic") return;
      if (word == "policyhead") return line_.arguments.push_back("--policy-only");
      if (word == "valuehead") return line_.arguments.push_back("--value-only");
      if (word == "dag-preview") return line_.arguments.push_back("--transpositions");
      if (word == "benchmark" || word == "backendbench") word = "bench";
      if (word == "leela2onnx" || word == "onnx2leela" || word == "describenet") {
        throw Error("Lc0's mode " + word +
                    " is not here. `export-onnx` writes a network as ONNX, " +
                    "and --net reads ONNX models as they are.");
      }
      const auto command = std::ranges::find(program_.commands, word, &tools::Command::name);
      if (command != program_.commands.end()) command_ = &*command;
      line_.starts_uci = false;
    }
    line_.arguments.push_back(std::move(word));
  }

  void on_flag(const std::string& word) {
    const std::size_t equals = word.find('=');
    const std::string name = word.substr(0, equals);
    std::optional<std::string> value;
    if (equals != word.npos) value = word.substr(equals + 1);
    if (word == "--help" || word == "-h" || word == "--version") line_.starts_uci = false;
    const bool is_config = our_spelling(name) == "--config";
    FlagUse use = command_ == nullptr ? FlagUse{} : find_flag(name, command_->flags);
    if (use.flag == nullptr) use = find_flag(name, program_.flags);
    const bool takes_value = is_config || (use.flag != nullptr && !use.flag->value.empty());
    if (takes_value && !value && next_ < words_.size()) value = words_[next_++];
    if (is_config && value) return line_.configs.push_back(*value);
    if (use.flag == nullptr || (use.is_negated && value)) return line_.arguments.push_back(word);
    if (use.is_negated) value = "false";
    add_flag("--" + use.flag->name, value);
  }

  /// An empty value must be a word of its own, and one that starts with a dash must not.
  void add_flag(const std::string& name, const std::optional<std::string>& value) {
    line_.arguments.push_back(value && !value->empty() ? name + '=' + *value : name);
    if (value && value->empty()) line_.arguments.emplace_back();
  }

  const std::vector<std::string>& words_;
  const tools::Program& program_;
  std::size_t next_ = 0;
  const tools::Command* command_ = nullptr;
  CommandLine line_;
};

/// The entries of a file in either format. One that is a flag alone has the value `bare`.
constexpr std::string_view bare = "<no value>";

tools::Config parse_either_format(std::string_view text, const std::string& file) {
  std::string rewritten;
  while (!text.empty()) {
    std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    const std::string_view ending = text.substr(line.size(), 1);
    text.remove_prefix(line.size() + ending.size());
    const std::string_view code = tools::trim(line.substr(0, line.find('#')));
    if (!code.empty() && code.find('=') == code.npos && code.front() >= '-' &&
        code.front() <= 'z') {
      line = tools::trim(line);
      const std::string_view key = code.substr(0, code.find_first_of(" \t"));
      rewritten.append(key).append("=").append(key == code ? bare : line.substr(key.size()));
    } else {
      rewritten += line;
    }
    rewritten += ending;
  }
  return tools::parse_config(rewritten, file);
}

std::string dashed(const tools::ConfigEntry& entry) {
  return tools::lower_case(entry.key.starts_with('-') ? entry.key : "--" + entry.key);
}

}  // namespace

CommandLine translate_arguments(const std::vector<std::string>& arguments,
                                const tools::Program& program) {
  return ArgumentTranslator(arguments, program).translate();
}

bool apply_lc0_config(std::string_view text, const std::string& file,
                      const std::vector<tools::Flag>& flags) {
  const tools::Config config = parse_either_format(text, file);
  // A file with none of these signs means the same in both formats.
  const auto is_lc0s = [&](const tools::ConfigEntry& entry) {
    return entry.key.starts_with('-') || our_spelling(dashed(entry)) != dashed(entry) ||
           (entry.value == bare && find_flag(dashed(entry), flags).flag != nullptr);
  };
  if (config.is_ours() || std::ranges::none_of(config.entries, is_lc0s)) return false;
  for (const tools::ConfigEntry& entry : config.entries) {
    try {
      if (dashed(entry) == "--show-hidden") continue;
      const auto [flag, is_negated] = find_flag(dashed(entry), flags);
      if (flag == nullptr) throw Error("unknown flag. `hornbeam-chess options` lists them.");
      if (entry.value == bare && !flag->value.empty()) throw Error("needs a value");
      if (entry.value != bare && is_negated) throw Error("takes no value");
      flag->set(entry.value != bare ? entry.value : is_negated ? "false" : "true");
    } catch (const Error& error) {
      throw Error(config.place(entry) + error.what());
    }
  }
  return true;
}

bool read_lc0_config(const std::string& file, const std::vector<tools::Flag>& flags) {
  // A pipe can be read only once, which is left to the reader of our own format.
  std::error_code ignored;
  return std::filesystem::is_regular_file(tools::to_path(file), ignored) &&
         apply_lc0_config(hornbeam::detail::read_text(tools::to_path(file), 1), file, flags);
}

std::vector<std::string> take_lc0_arguments(const std::vector<std::string>& arguments,
                                            const tools::Program& program, const Folders& folders) {
  CommandLine line = translate_arguments(arguments, program);
  const bool is_isolated = std::ranges::count(line.arguments, "--isolated") > 0;
  if (line.configs.empty() && line.starts_uci && !is_isolated) {
    const std::string usual = locate_file("lc0.config", folders);
    if (std::error_code ignored; std::filesystem::is_regular_file(tools::to_path(usual), ignored)) {
      std::cerr << "Reading " << usual << '\n';
      line.configs.push_back(usual);
    }
  }
  std::vector<std::string> ours;
  for (const std::string& name : line.configs) {
    if (name.empty()) continue;
    const std::string file = locate_file(name, folders);
    if (!read_lc0_config(file, program.flags)) {
      ours.insert(ours.end(), {"--config", file});
    } else if (program.configs != nullptr) {
      program.configs->push_back(file);
    }
  }
  ours.insert(ours.end(), line.arguments.begin(), line.arguments.end());
  return ours;
}

}  // namespace hornbeam::chess_engine
