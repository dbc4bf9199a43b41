#include "engines/go/adapter.hpp"

#include <algorithm>
#include <cmath>
#include <iostream>
#include <iterator>
#include <optional>

#include "hornbeam/games/go/sgf.hpp"
#include "hornbeam/play/go/tree_ownership.hpp"

#include "engines/common/io/files.hpp"
#include "engines/go/diagram.hpp"
#include "engines/go/search/plausible_move.hpp"

namespace hornbeam::go_engine {
namespace {

std::string game_name(const go::SgfGame& game) {
  std::string file = tools::without_folders(game.source);
  const auto black = game.info.find("PB");
  const auto white = game.info.find("PW");
  if (black == game.info.end() || white == game.info.end()) return file;
  return fmt::format("{}: {} (Black) against {}", file, black->second, white->second);
}

/// `move` is that of `--move`, which counts as GTP's `loadsgf` does.
std::size_t moves_before(const go::SgfGame& game, std::size_t move) {
  if (move == 0) return game.moves.size();
  if (move <= game.moves.size() + 1) return move - 1;
  throw Error(fmt::format("{}: has no move {}; --move may be from 1 to {}", game.source, move,
                          game.moves.size() + 1));
}

std::string signed_points(float points) {
  return fmt::format("{}{:.1f}", points < -0.05f ? '-' : '+', std::abs(points));
}

std::string summary(const go::Position& position, const go::Value& value) {
  return go::color_name(position.color_to_move()) + " to move after move " +
         std::to_string(position.move_count()) + ": win rate " + tools::percent(value.winrate()) +
         ", lead " + signed_points(value.lead) + " (" + go::rules_text(position.rules()) +
         ", komi " + fmt::to_string(position.komi()) + ")";
}

Json value_fields(const go::Value& value) {
  return {{"winrate", tools::json_number(value.winrate())},
          {"score_lead", tools::json_number(value.lead)},
          {"score_mean", tools::json_number(value.score_mean)},
          {"score_stdev", tools::json_number(value.score_stdev())}};
}

Json position_fields(const go::Position& position) {
  return {{"width", position.width()},
          {"height", position.height()},
          {"rules", go::rules_text(position.rules())},
          {"komi", position.komi()},
          {"move_count", position.move_count()},
          {"to_move", position.color_to_move() == go::Color::black ? "B" : "W"},
          {"board", board_rows(position)}};
}

/// As it is in a tree of version 1, where no move out of turn cancels it.
int black_run(const go::Position& position) {
  std::vector<go::Turn> turns = position.setup().stones;
  if (std::ranges::count(turns, go::Color::white, &go::Turn::color) > 0) return 0;
  std::ranges::copy_if(position.history(), std::back_inserter(turns),
                       [](const go::Turn& turn) { return !turn.move.is_pass(); });
  return static_cast<int>(std::ranges::find(turns, go::Color::white, &go::Turn::color) -
                          turns.begin());
}

}  // namespace

tools::Model<go::Position> Adapter::load(const tools::Settings& settings) const {
  Options options = options_;
  options.common = settings;
  options.size = size_.value_or(options.size);
  if (settings.net.empty()) std::cerr << "No --net was given, so the built-in network plays.\n";
  const Evaluators evaluators(options);
  options.take_defaults_for(evaluators.network());
  is_small_ = options.network_is_small;
  tools::Model<Game> model = evaluators.model(options, purpose());
  loaded_ = model.evaluator;
  return model;
}

void Adapter::for_each_position(const std::string& argument, const tools::Selection& selection,
                                const tools::PositionSink<Game>& take) const {
  if (selection.is_blacks) throw Error("--move: in Go each move has a number of its own");
  const bool is_record = tools::trim(argument).starts_with("(;");
  const std::string name = is_record ? "SGF" : argument;
  const std::string text = is_record ? argument
                                     : tools::read_text(tools::to_path(argument),
                                                        /*max_megabytes=*/128);
  tools::GameCounter counter(selection.game);
  bool named_encoding = false;
  tools::read_counting<Game>(name, take, [&](const auto& sink) {
    const auto on_game = [&](const go::SgfGame& game) {
      if (!counter.wants_next()) return;
      for (const std::string& warning : game.warnings) std::cerr << warning << '\n';
      if (!game.encoding_warning.empty() && !std::exchange(named_encoding, true)) {
        std::cerr << game.encoding_warning << '\n';
      }
      std::optional<Game> position;
      try {
        position = game.position(replay_options(moves_before(game, selection.move)));
      } catch (const Error& error) {
        return sink.skipped(error.what());
      }
      expect_size(game.width, game.height);
      sink.record({std::move(*position), game_name(game)});
    };
    const auto on_fault = [&](const std::string& cause) {
      if (counter.wants_next()) sink.skipped(cause);
    };
    go::for_each_sgf_game(text, name, {on_game, on_fault},
                          {.stops_at_bad_move = selection.move > 0});
    counter.require_found(name);
  });
}

std::vector<tools::NamedPosition<go::Position>> Adapter::read_positions(
    const std::string& argument, std::optional<std::size_t> plies) const {
  return tools::collect<Game>(
      argument, [&](const auto& take) { for_each_position(argument, {}, take); }, plies);
}

std::vector<go::Position> Adapter::bench_positions() const {
  return plausible_positions(options_.setup());
}

go::PlayerOptions Adapter::player_options(const tools::Settings& settings) const {
  Options in_force = options_;
  in_force.common = settings;
  in_force.network_is_small = is_small_;
  in_force.settle_defaults();
  go::PlayerOptions player = in_force.player_options();
  player.rule = in_force.rule_for(purpose());
  return player;
}

Search Adapter::make_search(Game position, const tools::Settings& settings) const {
  if (fits_first_trees && options_.play.black_run_is_handicap)
    position.set_handicap(std::min(black_run(position), position.width() * position.height()));
  position.open_for_search({.conservative_pass = options_.player.conservative_pass});
  const go::PlayerOptions player = player_options(settings);
  SearchOptions options = player.search;
  options.payload_bytes = analyzes ? go::ownership_bytes(position) : 0;
  options.play_on = true;
  // With the search's payload, so that the cache spares it a second evaluation.
  const go::Value first_look =
      evaluate<Game>(loaded_.value(), {position}, {options.payload_bytes}).front().value;
  const int threads = settings.methods.repeatable ? 1 : settings.thread_count();
  if (player.lowers_batch_growth) options.batch_growth = go::batch_growth(*loaded_, threads);
  Search search(std::move(position), options, player.rule);
  search.set_values(go::centered_on(options_.player.values, search.position(), first_look));
  return search;
}

void Adapter::rank(const Search& search, Report<Game>& report) const {
  if (go::chooses_by_lcb(search.options())) go::prefer_lcb(report, options_.player_options().lcb);
}

tools::View Adapter::view(const Search& search, const Report<Game>& report,
                          const tools::ViewOptions& options) const {
  const Game& position = search.position();
  Marks marks{.black_ownership = go::tree_ownership(search.root(), go::Color::black).mean,
              .colour = options.colour};
  tools::View view{.summary = summary(position, report.value), .columns = {"Win", "Lead"}};
  for (const MoveReport<Game>& move : report.moves) {
    if (view.moves.size() == options.moves) break;
    tools::MoveView& shown = view.moves.emplace_back();
    shown.move = position.move_text(move.move);
    shown.label = std::to_string(view.moves.size()) + " " + shown.move;
    for (const go::Move reply : move.line) shown.line.push_back(position.move_text(reply));
    shown.cells = {tools::percent(move.value.winrate()), signed_points(move.value.lead)};
    shown.fields = value_fields(move.value);
    if (move.visits > 0 || marks.candidates.empty()) marks.candidates.push_back(move.move);
  }
  view.board = diagram(position, marks);
  view.board.emplace_back(
      "X Black, O White; x and o are their likely points, and ! a stone that may die");
  view.fields = position_fields(position);
  view.fields.update(value_fields(report.value));
  view.fields["black_ownership"] = rounded(marks.black_ownership);
  return view;
}

}  // namespace hornbeam::go_engine
