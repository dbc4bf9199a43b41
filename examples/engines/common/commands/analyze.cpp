#include <algorithm>
#include <array>
#include <iostream>
#include <memory>
#include <optional>

#include "hornbeam/search/picture_dot.hpp"
#include "hornbeam/search/picture_html.hpp"
#include "hornbeam/search/tree_file.hpp"

#include "engines/common/commands/commands.hpp"
#include "engines/common/io/files.hpp"
#include "engines/common/system/destination.hpp"
#include "engines/common/system/interrupt.hpp"
#include "engines/common/system/terminal.hpp"
#include "engines/common/workbench.hpp"

namespace hornbeam::tools {
namespace {

struct AnalyzeOptions {
  std::string input{};
  bool json = false;
  double seconds = 0;
  std::size_t lines = 8;
  Keeping keeping{};
  Selection selection{};
};

/// Such as "23", or for Black's move in chess "23b" or "23...".
void select_move(std::string_view text, Selection& selection) {
  const std::string word = lower_case(trim(text));
  std::string_view number = word;
  for (const std::string_view suffix : {"...", ".", "b", "w"}) {
    if (!number.ends_with(suffix)) continue;
    number.remove_suffix(suffix.size());
    break;
  }
  selection.move = static_cast<int>(parse_integer(number, 1, 1'000'000));
  selection.is_blacks = word.ends_with("...") || word.ends_with('b');
}

std::vector<std::string> move_table(const View& view) {
  std::vector<std::vector<std::string>> rows{{"Move", "Visits", "Prior"}};
  rows[0].insert(rows[0].end(), view.columns.begin(), view.columns.end());
  rows[0].emplace_back("Line");
  for (const MoveView& move : view.moves) {
    if (move.visits == 0 && rows.size() > 1) break;
    auto& row = rows.emplace_back();
    row = {move.label.empty() ? move.move : move.label, grouped(move.visits), percent(move.prior)};
    row.insert(row.end(), move.cells.begin(), move.cells.end());
    row.push_back(move.line_label.empty() ? join(move.line) : move.line_label);
  }
  return align_table(rows, true);
}

std::vector<std::string> page(const std::string& title, const View& view, const Effort& effort) {
  std::vector<std::string> lines;
  if (!title.empty()) lines.push_back(title);
  lines.insert(lines.end(), view.board.begin(), view.board.end());
  lines.insert(lines.end(), {"", view.summary});
  if (view.moves.empty()) return lines;
  lines.push_back(fmt::format(
      "{} visits in {:.1f} s, {} a second{}", grouped(effort.visits), effort.elapsed.count(),
      grouped(static_cast<std::uint64_t>(effort.visits_per_second())),
      effort.stop_reason == StopReason::memory ? "; --memory is used up" : ""));
  lines.emplace_back();
  for (std::string& line : move_table(view)) lines.push_back(std::move(line));
  return lines;
}

Json record(const std::string& name, const View& view, const Effort& effort) {
  Json json = Json::object();
  if (!name.empty()) json["name"] = name;
  json["best_move"] = view.moves.empty() ? Json() : Json(view.moves[0].move);
  json["visits"] = effort.visits;
  json.update(view.fields);
  json["evaluations"] = effort.counters.evaluations;
  json["seconds"] = effort.elapsed.count();
  Json& moves = json["moves"] = Json::array();
  for (const MoveView& move : view.moves) {
    Json& entry = moves.emplace_back(Json{{"move", move.move},
                                          {"visits", move.visits},
                                          {"prior", json_number(move.prior)},
                                          {"utility", json_number(move.utility)},
                                          {"policy", json_number(move.policy)}});
    if (move.proof != Proof::none) {
      entry["proof"] = std::array{"", "win", "draw", "loss"}[static_cast<int>(move.proof)];
    }
    entry.update(move.fields);
    entry["line"] = move.line;
  }
  return json;
}

std::string title_of(std::string name, std::size_t number, bool is_alone) {
  name = harmless_line(name);
  return is_alone ? name : fmt::format("Position {}{}{}", number, name.empty() ? "" : ": ", name);
}

Keeping checked_keeping(const AnalyzeOptions& options, const Settings& settings) {
  Keeping keeping = options.keeping;
  if (!keeping.save.empty()) {
    check_destination(keeping.save, settings, "is not a saved tree", starting_with("HORNTREE"),
                      {options.input});
  }
  if (keeping.picture.empty()) return keeping;
  const std::string name = lower_case(keeping.picture);
  keeping.is_html = name.ends_with(".html") || name.ends_with(".htm");
  if (!keeping.is_html && !name.ends_with(".dot") && !name.ends_with(".gv")) {
    throw Error("--picture: " + quote(keeping.picture) + " must end in .html or .dot");
  }
  if (keeping.drawn_nodes == 0) keeping.drawn_nodes = keeping.is_html ? 300 : 60;
  const std::string page = to_html(Picture{.nodes = {PictureNode{}}});
  check_destination(
      keeping.picture, settings, "is not a picture of a search",
      starting_with(keeping.is_html ? std::string_view(page).substr(0, page.find("<style>"))
                                    : "digraph search {\n  label="),
      {options.input, keeping.load, keeping.save});
  return keeping;
}

class Analysis {
 public:
  Analysis(Workbench& workbench, const Settings& settings, const AnalyzeOptions& options)
      : workbench_(workbench),
        settings_(settings),
        options_(options),
        keeping_(checked_keeping(options, settings)) {}

  int run() {
    std::optional<OutputWatch> watch;
    if (keeping_.save.empty() && keeping_.picture.empty()) watch.emplace();
    workbench_.for_each_position(options_.input, options_.selection,
                                 [this](const std::string& name, bool is_last) {
                                   if (count_++ == 0) begin(is_last);
                                   search(name);
                                   return std::cout && caught_interrupt() == 0;
                                 });
    return caught_interrupt() == 0 ? 0 : 128 + caught_interrupt();
  }

 private:
  void begin(bool is_alone) {
    is_alone_ = is_alone;
    if (!is_alone && !(keeping_.load + keeping_.save + keeping_.picture).empty()) {
      throw Error(options_.input +
                  ": holds several positions, but a saved tree or a picture is of one. Choose it "
                  "with --game.");
    }
    const ModelInfo model = workbench_.load(settings_);
    limits_.visits = settings_.visit_limit();
    if (settings_.visits == 0) limits_.time = Seconds(is_alone ? 3 : 0.5);
    if (options_.seconds > 0) limits_.time = Seconds(options_.seconds);
    catch_interrupts();
    std::cerr << "Evaluator: " << model.text() << '\n';
  }

  void search(const std::string& name) {
    const std::string title = title_of(name, count_, is_alone_);
    Workbench::Show progress;
    if (block_.live() && !options_.json) {
      progress = [&](const View& view, const Effort& so_far) {
        block_.update(page(title, view, so_far));
      };
    }
    if (count_ > 1 && !options_.json) std::cout << '\n';
    keeping_.title = name;
    workbench_.analyze(0, settings_, limits_, keeping_,
                       {options_.lines, block_.colour() && !options_.json}, progress,
                       [&](const View& view, const Effort& effort) {
                         if (options_.json) return print_json(record(name, view, effort));
                         block_.finish(page(title, view, effort));
                       });
  }

  Workbench& workbench_;
  const Settings& settings_;
  const AnalyzeOptions& options_;
  Keeping keeping_;
  Limits limits_;
  LiveBlock block_;
  std::size_t count_ = 0;
  bool is_alone_ = false;
};

}  // namespace

void write_graph(const std::string& file, const Picture& picture) {
  write_file(to_path(file), to_dot(picture));
}

Flag game_flag(std::size_t& number) {
  return {"game", "N", "Take only this game of the file, counted from 1",
          [&number](std::string_view text) { number = parse_integer(text, 1, INT32_MAX); }};
}

Command analyze_command(Workbench& workbench, const Settings& settings) {
  const auto options = std::make_shared<AnalyzeOptions>();
  return {
      "analyze",
      "Search the end of each game, or each position of a list",
      {required(positional(text_flag("input", "FILE",
                                     "A file of games or positions, or a FEN or SGF record itself",
                                     options->input))),
       game_flag(options->selection.game),
       {"move", "N",
        "Search the position in which this move is to be played; in chess, 12b is Black's",
        [options](std::string_view text) { select_move(text, options->selection); }},
       switch_flag("json", "Write one line of JSON for each position", options->json),
       real_flag(
           "seconds", "S",
           "Time for each position; 0 takes 3 s, or 0.5 s in a list, unless --visits is given",
           options->seconds, 0, 1e9),
       integer_flag("lines", "N", "The most moves to show", options->lines, 1, 1000),
       text_flag("load-tree", "FILE", "Continue the search of a saved tree", options->keeping.load),
       text_flag("save-tree", "FILE", "Save the tree at the end", options->keeping.save),
       text_flag("picture", "FILE", "Draw the tree, as .html or Graphviz .dot",
                 options->keeping.picture),
       {"picture-nodes", "N", "The most nodes to draw (default: 300, or 60 in .dot)",
        [options](std::string_view text) {
          options->keeping.drawn_nodes = parse_integer(text, 1, 100'000);
        }}},
      [&, options] { return Analysis(workbench, settings, *options).run(); }};
}

}  // namespace hornbeam::tools
