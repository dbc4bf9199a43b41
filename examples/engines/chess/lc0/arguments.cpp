#include "engines/chess/lc0/arguments.hpp"

#include <algorithm>
#include <iostream>
#include <optional>
#include <utility>

#include "hornbeam/core/error.hpp"

namespace hornbeam::chess_engine {
namespace {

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
    const bool is_config = name == "--config" || name == "-c";
    tools::FlagUse use;
    if (command_ != nullptr) use = find_flag(name, command_->flags);
    if (use.flag == nullptr) use = find_flag(name, program_.flags);
    const bool takes_value = is_config || (use.flag != nullptr && !use.flag->value.empty());
    if (takes_value && !value && next_ < words_.size()) value = words_[next_++];
    if (is_config && value) return line_.configs.push_back(*value);
    if (use.flag == nullptr || (use.is_negated && value)) return line_.arguments.push_back(word);
    if (use.is_negated) value = "false";
    if (use.flag->name == "isolated")
      line_.is_isolated = tools::parse_switch(value.value_or("true"));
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

}  // namespace

CommandLine translate_arguments(const std::vector<std::string>& arguments,
                                const tools::Program& program) {
  return ArgumentTranslator(arguments, program).translate();
}

std::vector<std::string> take_lc0_arguments(const std::vector<std::string>& arguments,
                                            const tools::Program& program, const Folders& folders) {
  CommandLine line = translate_arguments(arguments, program);
  if (line.configs.empty() && line.starts_uci && !line.is_isolated) {
    const std::string usual = locate_file("lc0.config", folders);
    if (std::error_code ignored; std::filesystem::is_regular_file(tools::to_path(usual), ignored)) {
      std::cerr << "Reading " << usual << '\n';
      line.configs.push_back(usual);
    }
  }
  std::vector<std::string> ours;
  for (const std::string& name : line.configs) {
    if (!name.empty()) ours.insert(ours.end(), {"--config", locate_file(name, folders)});
  }
  ours.insert(ours.end(), line.arguments.begin(), line.arguments.end());
  return ours;
}

}  // namespace hornbeam::chess_engine
