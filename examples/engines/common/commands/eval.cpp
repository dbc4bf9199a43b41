#include <fstream>
#include <iostream>
#include <memory>
#include <utility>

#include "engines/common/commands/commands.hpp"
#include "engines/common/io/files.hpp"
#include "engines/common/system/line_reader.hpp"
#include "engines/common/workbench.hpp"

namespace hornbeam::tools {
namespace {

/// Writes one line for each line read, in order, so that a client can pair them.
class EvalStream {
 public:
  EvalStream(RawNetwork& network, std::string source, std::size_t batch)
      : network_(network), source_(std::move(source)), batch_(batch) {}

  int run(std::istream& input) {
    LineReader lines(input);
    for (bool more = true; more && std::cout;) {
      try {
        const std::optional<std::string> line = lines.next();
        more = line.has_value();
        if (more && !trim(*line).empty()) {
          network_.add(parse_json_object(*line));
          waiting_.push_back(lines.number());
        }
      } catch (const std::exception& error) {
        flush();
        refuse(lines.number(), error.what());
      }
      // A client may wait for this answer before it writes the next line.
      if (!more || waiting_.size() >= batch_ || !lines.ready()) flush();
    }
    if (answered_ == 0 && !failed_) throw Error(source_ + ": holds no position");
    return failed_ ? 1 : 0;
  }

 private:
  void flush() {
    if (waiting_.empty()) return;
    try {
      for (const Json& answer : network_.evaluate()) print_json(answer);
      answered_ += waiting_.size();
    } catch (const Error& error) {
      for (const std::size_t line : waiting_) refuse(line, error.what());
    }
    waiting_.clear();
  }

  void refuse(std::size_t line, const std::string& cause) {
    std::cerr << source_ << ": line " << line << ": " << cause << '\n';
    print_json({{"error", cause}, {"line", line}});
    failed_ = true;
  }

  RawNetwork& network_;
  std::string source_;
  std::size_t batch_;
  std::vector<std::size_t> waiting_;
  std::size_t answered_ = 0;
  bool failed_ = false;
};

int eval(Workbench& workbench, const Settings& settings, const std::string& input) {
  // So that the stream can tell what is waiting.
  std::ios::sync_with_stdio(false);
  const bool piped = input.empty() || input == "-";
  std::ifstream file = piped ? std::ifstream() : open_file(to_path(input));
  const std::unique_ptr<RawNetwork> network = workbench.raw_network(settings);
  EvalStream stream(*network, piped ? "standard input" : input,
                    settings.batch > 0 ? settings.batch : 16);
  return stream.run(piped ? std::cin : file);
}

}  // namespace

Command eval_command(Workbench& workbench, const Settings& settings) {
  const auto input = std::make_shared<std::string>();
  return {
      "eval",
      "Give the network's raw outputs for positions, with JSON Lines in and out",
      {positional(text_flag("input", "FILE", "The positions (default: standard input)", *input)),
       {"json", "", "Has no effect: the output is always JSON", [](std::string_view) {}}},
      [&, input] { return eval(workbench, settings, *input); }};
}

}  // namespace hornbeam::tools
