#include "engines/go/commands/training.hpp"

#include <algorithm>
#include <memory>

#include "hornbeam/play/go/selfplay.hpp"
#include "hornbeam/play/selfplay.hpp"

#include "engines/common/commands/selfplay.hpp"
#include "engines/common/commands/stored_games.hpp"
#include "engines/go/adapter.hpp"
#include "engines/go/commands/openings.hpp"

namespace hornbeam::go_engine {
namespace {

std::vector<int> parse_sizes(std::string_view text) {
  std::string list(text);
  std::ranges::replace(list, ',', ' ');
  std::vector<int> sizes;
  for (const std::string_view word : tools::split_words(list)) {
    sizes.push_back(static_cast<int>(tools::parse_integer(word, go::min_size, go::max_size)));
  }
  if (sizes.empty()) throw Error("expected sizes such as 9,13,19");
  return sizes;
}

std::function<Opening<go::Position>(std::uint64_t, Random&)> openings_for(
    const Options& options, const std::vector<int>& sizes, const tools::SelfplayPlan& plan) {
  if (!plan.book.empty()) {
    if (!sizes.empty()) throw Error("--sizes does not go with --book, whose games have their own");
    const tools::MatchPlan choice{.games = 0,
                                  .book = plan.book,
                                  .opening_plies = plan.opening_plies,
                                  .seed = plan.options.seed};
    return
        [book = Openings(choice, Adapter(options).read_positions(plan.book, plan.opening_plies))](
            std::uint64_t number, Random& /*random*/) {
          return go::opening_of(book.of_pair(number).position);
        };
  }
  std::vector<Opening<go::Position>> starts;
  for (const int size : sizes.empty() ? std::vector{options.size} : sizes) {
    go::Setup setup = options.setup();
    setup.width = setup.height = size;
    starts.push_back({katago::Encoder::start_text(setup)});
  }
  return
      [starts](std::uint64_t number, Random& /*random*/) { return starts[number % starts.size()]; };
}

SelfplayProgress play_self(Options options, const std::vector<int>& sizes,
                           tools::SelfplayPlan& plan, const tools::OpenStore& open_store) {
  const go::PlayerOptions player = options.player_options();
  SelfplayStyle<go::Position, go::KatagoPuct> style = go::selfplay_style(player.values);
  style.search = player.search;
  style.rule = player.rule;
  style.opening = openings_for(options, sizes, plan);
  // The network must see what training will show it.
  options.network.conservative_pass = options.network.passing_hacks = false;
  tools::NetworkWatch<go::Position> watch(plan, [&](const tools::Settings& settings) {
    options.common = settings;
    return Evaluators(options).model(options);
  });
  style.newer_network = [&] { return watch.newer(); };
  Store& store = open_store();
  return selfplay(katago::Encoder{}, watch.first(), store, plan.options, style);
}

tools::Command selfplay_command(const Options& options) {
  const auto sizes = std::make_shared<std::vector<int>>();
  return tools::selfplay_command(
      options.common, "go",
      {{"sizes", "N,N,...", "Of the boards, in turn (default: --size)",
        [sizes](std::string_view text) { *sizes = parse_sizes(text); }}},
      [&options, sizes](tools::SelfplayPlan& plan, const tools::OpenStore& open_store) {
        return play_self(options, *sizes, plan, open_store);
      });
}

std::string sgf_of(const Origin& origin, const GameRecord& record) {
  std::vector<std::string> comments(katago::Encoder::start(record.start).move_count());
  const auto comment = [&](const go::Position& /*position*/, go::Move /*move*/,
                           const MoveRecord& move) {
    comments.push_back(move.visits == 0
                           ? ""
                           : fmt::format("q={:.3f} score={:.1f} n={}", move.played.win_minus_loss,
                                         move.played.extra, move.visits));
  };
  const go::Position last = replay(katago::Encoder{}, record, comment);
  const char* adjudicated = record.result > 0 ? "B+R" : record.result < 0 ? "W+R" : "0";
  const std::string result = last.outcome() ? go::result_text(*last.outcome())
                             : record.finish == Finish::unfinished ? "?"
                                                                   : adjudicated;
  return go::to_sgf(last,
                    {{"EV", "Self-play, generation " + std::to_string(origin.generation)},
                     {"RO", std::to_string(record.number)},
                     {"PB", tools::without_folders(origin.network)},
                     {"PW", tools::without_folders(origin.network)},
                     {"RE", result}},
                    comments);
}

/// Leaves out the program's version and the spelling of the rules and the handicap.
std::string without_writers_details(std::string sgf) {
  for (const auto& [from, to] : {std::pair("AP[", "SZ["), std::pair("RU[", "EV[")}) {
    const std::size_t start = sgf.find(from);
    const std::size_t end = sgf.find(to, start);
    if (end != std::string::npos) sgf.erase(start, end - start);
  }
  return sgf;
}

tools::Command export_command(const tools::Settings& settings) {
  const auto source = std::make_shared<std::string>();
  const auto file = std::make_shared<std::string>("-");
  return {
      "export",
      "Write stored games as SGF",
      {tools::required(
           tools::positional(tools::text_flag("games", "DIR|FILE", "The stored games", *source))),
       tools::text_flag("sgf", "FILE", "Where to write SGF, in place of standard output", *file)},
      [&settings, source, file] {
        tools::export_games(*source, {"go", sgf_of, "(;", without_writers_details}, *file,
                            settings);
        return 0;
      }};
}

}  // namespace

std::vector<tools::Command> training_commands(const Options& options) {
  return {selfplay_command(options), export_command(options.common)};
}

}  // namespace hornbeam::go_engine
