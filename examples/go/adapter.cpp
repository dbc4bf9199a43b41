#include "go/adapter.hpp"

#include <algorithm>
#include <cmath>
#include <iostream>
#include <new>

#include "hornbeam/games/go/sgf.hpp"
#include "hornbeam/play/go/tree_ownership.hpp"

#include "go/diagram.hpp"
#include "go/plausible_move.hpp"

namespace hornbeam::go_engine {
namespace {

std::string game_name(const go::SgfGame& game) {
  const auto black = game.info.find("PB");
  const auto white = game.info.find("PW");
  if (black == game.info.end() || white == game.info.end()) return game.source;
  return game.source + ": " + black->second + " (Black) against " + white->second;
}

std::string signed_points(float points) {
  return (points < -0.05f ? "-" : "+") + tools::fixed(std::abs(points), 1);
}

std::string summary(const go::Position& position, const go::Value& value) {
  return go::detail::color_name(position.color_to_move()) + " to move after move " +
         std::to_string(position.move_count()) + ": win rate " + tools::percent(value.winrate()) +
         ", lead " + signed_points(value.lead) + " (" + go::rules_text(position.rules()) +
         ", komi " + go::detail::number_text(position.komi()) + ")";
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

}  // namespace

tools::Model<go::Position> Adapter::load(const tools::Settings& settings) const {
  Options options = options_;
  options.common = settings;
  options.size = size_.value_or(options.size);
  if (settings.net.empty()) std::cerr << "No --net was given, so the built-in network plays.\n";
  tools::Model<Game> model = Evaluators(settings).model(options);
  loaded_ = model.evaluator;
  return model;
}

std::vector<tools::NamedPosition<go::Position>> Adapter::read_positions(
    const std::string& argument) const {
  const bool is_record = tools::trim(argument).starts_with("(;");
  go::SgfFile file = is_record ? go::parse_sgf(argument) : go::read_sgf(tools::to_path(argument));
  std::vector<tools::NamedPosition<Game>> positions;
  for (const go::SgfGame& game : file.games) {
    for (const std::string& warning : game.warnings) std::cerr << warning << '\n';
    try {
      const go::ReplayOptions replay{
          .rules = options_.rules, .komi = options_.komi, .play = options_.play};
      positions.push_back({game.position(replay), game_name(game)});
    } catch (const Error& error) {
      hornbeam::detail::add_skipped(file.skipped, error.what());
    } catch (const std::bad_alloc&) {
      positions.clear();
      throw Error(argument + ": does not fit in memory");
    }
  }
  if (positions.empty() && file.skipped.count == 1) throw Error(file.skipped.messages.front());
  for (const std::string& cause : file.skipped.messages) std::cerr << "Skipped " << cause << '\n';
  if (positions.empty()) throw Error(argument + ": holds no usable game");
  if (file.skipped.count > 0) std::cerr << "Games skipped: " << file.skipped.count << '\n';
  size_ = std::max(positions.front().position.width(), positions.front().position.height());
  return positions;
}

std::vector<go::Position> Adapter::bench_positions() const {
  Game position(options_.setup());
  Random random(1);
  std::vector<Game> positions{position};
  for (const int percent : {10, 25, 40}) {
    while (position.move_count() < options_.size * options_.size * percent / 100) {
      position.play(plausible_move(position, random));
    }
    positions.push_back(position);
  }
  return positions;
}

Search Adapter::make_search(Game position, const tools::Settings& settings) const {
  position.open_for_search({.conservative_pass = options_.player.conservative_pass});
  const go::Value first_look = evaluate<Game>(loaded_.value(), {position}).front().value;
  SearchOptions options = settings.search_options();
  options.payload_bytes = ownership ? go::ownership_bytes(position) : 0;
  options.play_on = true;
  options.batch_growth = go::detail::batch_growth(
      loaded_->batch_size(), settings.methods.repeatable ? 1 : settings.thread_count());
  Search search(std::move(position), options, options_.player_options().rule);
  search.set_values(go::centered_on(options_.player.values, search.position(), first_look));
  return search;
}

void Adapter::rank(const Search& search, Report<Game>& report) const {
  if (!search.options().gumbel) go::prefer_lcb(report, options_.player_options().lcb);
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
