#include "engines/chess/commands/suite.hpp"

#include <algorithm>
#include <iostream>
#include <memory>
#include <utility>

#include "hornbeam/games/chess/epd.hpp"
#include "hornbeam/games/chess/notation.hpp"

#include "engines/chess/commands/uci_client.hpp"
#include "engines/common/json.hpp"
#include "engines/common/system/interrupt.hpp"

namespace hornbeam::chess_engine {
namespace {

/// A position, and all that an answer must meet.
struct SuiteProblem {
  chess::Position position{};
  std::string id{};
  std::vector<chess::Move> best{};
  std::vector<chess::Move> avoid{};
  int mate = 0;  ///< 0 if none is asked for.
  std::string wanted{};

  [[nodiscard]] bool allows(chess::Move move) const {
    const auto among = [&](const std::vector<chess::Move>& moves) {
      return std::find(moves.begin(), moves.end(), move) != moves.end();
    };
    return (best.empty() || among(best)) && !among(avoid);
  }
};

SuiteProblem suite_problem(const chess::EpdRecord& record) {
  SuiteProblem problem{record.position, "line " + std::to_string(record.line)};
  if (const auto id = record.operands("id"); !id.empty()) problem.id = tools::plain_line(id[0]);
  for (const auto& [opcode, moves] : {std::pair{"bm", &problem.best}, {"am", &problem.avoid}}) {
    for (const std::string& text : record.operands(opcode)) {
      if (moves->empty()) problem.wanted.append(" ").append(opcode);
      moves->push_back(chess::parse_move(record.position, text));
      problem.wanted += ' ' + chess::to_san(record.position, moves->back());
    }
  }
  if (const auto mate = record.operands("dm"); !mate.empty()) {
    problem.mate = static_cast<int>(tools::parse_integer(mate[0], 1, 10'000));
    problem.wanted += " dm " + std::to_string(problem.mate);
  }
  if (problem.wanted.empty()) throw Error("has no bm, am or dm");
  MoveList<chess::Move> legal;
  record.position.legal_moves(legal);
  if (legal.empty()) throw Error("has no legal move");
  return problem;
}

std::vector<SuiteProblem> read_suite(const std::string& name, bool chess960, std::size_t& skipped) {
  chess::EpdFile file = chess::read_epd(tools::to_path(name), {chess960});
  std::vector<SuiteProblem> problems;
  for (const chess::EpdRecord& record : file.records) {
    for (const std::string& warning : record.warnings) std::cerr << warning << '\n';
    try {
      problems.push_back(suite_problem(record));
    } catch (const Error& error) {
      file.skipped.add(fmt::format("{}: line {}: {}", name, record.line, error.what()));
    }
  }
  for (const std::string& message : file.skipped.messages) std::cerr << message << '\n';
  if (problems.empty()) throw Error(name + ": holds no position with a usable bm, am or dm");
  skipped = file.skipped.count;
  return problems;
}

class SuiteCommand {
 public:
  SuiteCommand(tools::Program& program, const bool& chess960)
      : chess960_(chess960), entry_(program) {}

  std::vector<tools::Flag> flags() {
    std::vector<tools::Flag> list = entry_.flags(false);
    list.insert(list.begin(),
                {tools::required(tools::positional(
                     tools::text_flag("file", "FILE", "The positions, as EPD", file_))),
                 tools::command_flag(
                     "engine", "`hornbeam [FLAGS]` (the default), or another engine's command line",
                     contestant_),
                 tools::settings_flag("options", "NAME=VALUE;...", "UCI options for the engine",
                                      contestant_),
                 tools::switch_flag("json", "A line for each position, and the totals", json_)});
    return list;
  }

  int run() {
    const tools::OutputWatch watch;
    entry_.complete(contestant_);
    const std::vector<SuiteProblem> problems = read_suite(file_, chess960_, skipped_);
    UciClient client(contestant_);
    for (const SuiteProblem& problem : problems) {
      client.prepare();
      try {
        client.new_game(problem.position.chess960());
        score(problem, client.go(problem.position, client));
      } catch (const tools::Forfeit& fault) {
        note_fault(problem, fault);
      }
      ++positions_;
      mates_ += problem.mate > 0 ? 1 : 0;
      if (!std::cout.flush()) return 1;  // Nobody reads on.
    }
    print_totals(client.name());
    return 0;
  }

 private:
  void score(const SuiteProblem& problem, const UciAnswer& answer) {
    const bool exact = problem.mate > 0 && answer.mate == problem.mate;
    const bool solved = problem.allows(answer.move) && (problem.mate == 0 || exact);
    solved_ += solved ? 1 : 0;
    exact_mates_ += exact ? 1 : 0;
    proven_mates_ += answer.mate > 0 ? 1 : 0;
    nodes_ += answer.nodes;
    time_ += answer.time;
    const std::string san = chess::to_san(problem.position, answer.move);
    if (!json_) {
      std::cout << (solved ? "solved  " : "missed  ") << problem.id << ": " << san
                << (answer.mate ? ", mate " + std::to_string(*answer.mate) : "")
                << (solved ? "" : "; wanted" + problem.wanted) << '\n';
      return;
    }
    tools::Json line;
    line["id"] = problem.id;
    line["solved"] = solved;
    line["move"] = problem.position.move_text(answer.move);
    line["san"] = san;
    if (answer.centipawns) line["cp"] = *answer.centipawns;
    if (answer.mate) line["mate"] = *answer.mate;
    line["nodes"] = answer.nodes;
    line["seconds"] = answer.time.count();
    tools::print_json(line);
  }

  void note_fault(const SuiteProblem& problem, const tools::Forfeit& fault) {
    ++faults_;
    const std::string cause = std::string(fault.ending) + ": the engine " + fault.what();
    if (!json_) {
      std::cout << "missed  " << problem.id << ": " << cause << '\n';
      return;
    }
    tools::Json line;
    line["id"] = problem.id;
    line["solved"] = false;
    line["fault"] = cause;
    tools::print_json(line);
  }

  void print_totals(const std::string& engine) const {
    if (!json_) {
      std::cout << '\n'
                << engine << " solved " << solved_ << " of " << positions_ << " ("
                << tools::percent(static_cast<double>(solved_) / positions_) << ") in "
                << fmt::format("{:.1f}", time_.count()) << " s; " << faults_ << " faults, "
                << skipped_ << " lines skipped\nMates: " << proven_mates_ << " proven; "
                << exact_mates_ << " of the " << mates_ << " with dm at exactly that length\n";
      return;
    }
    tools::Json line;
    line["engine"] = engine;
    line["positions"] = positions_;
    line["solved"] = solved_;
    line["mates"] = mates_;
    line["exact_mates"] = exact_mates_;
    line["proven_mates"] = proven_mates_;
    line["faults"] = faults_;
    line["skipped"] = skipped_;
    line["nodes"] = nodes_;
    line["seconds"] = time_.count();
    tools::print_json(line);
  }

  const bool& chess960_;
  tools::Entry entry_;
  tools::Contestant contestant_;
  std::string file_;
  bool json_ = false;

  std::size_t positions_ = 0;
  std::size_t solved_ = 0;
  std::size_t mates_ = 0;  ///< Positions with `dm`.
  std::size_t exact_mates_ = 0;
  std::size_t proven_mates_ = 0;
  std::size_t faults_ = 0;
  std::size_t skipped_ = 0;
  std::uint64_t nodes_ = 0;
  Seconds time_{};
};

}  // namespace

tools::Command suite_command(tools::Program& program, const bool& chess960) {
  const auto suite = std::make_shared<SuiteCommand>(program, chess960);
  return {"suite", "Score an engine on the bm, am and dm of an EPD file", suite->flags(),
          [suite] { return suite->run(); }};
}

}  // namespace hornbeam::chess_engine
