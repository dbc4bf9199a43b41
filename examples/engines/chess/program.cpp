#include "engines/chess/program.hpp"

#include <iostream>
#include <memory>
#include <utility>

#include "hornbeam/games/chess/perft.hpp"
#include "hornbeam/nets/lc0/export.hpp"

#include "engines/chess/adapter.hpp"
#include "engines/chess/commands/match.hpp"
#include "engines/chess/commands/suite.hpp"
#include "engines/chess/commands/training.hpp"
#include "engines/chess/lc0/arguments.hpp"
#include "engines/chess/options/option.hpp"
#include "engines/chess/reviewer.hpp"
#include "engines/chess/uci/uci.hpp"
#include "engines/common/commands/commands.hpp"
#include "engines/common/commands/export_onnx.hpp"
#include "engines/common/commands/tune_strength.hpp"
#include "engines/common/system/interrupt.hpp"

namespace hornbeam::chess_engine {
namespace {

/// The count under each move helps to find a fault; the total is the last line.
int print_perft(Position position, int depth, bool chess960) {
  const tools::OutputWatch watch;
  MoveList<Move> moves;
  if (depth > 0) position.legal_moves(moves);
  std::uint64_t total = depth > 0 ? 0 : 1;
  for (const Move move : moves) {
    position.play(move);
    const std::uint64_t count = chess::perft(position, depth - 1);
    position.undo();
    std::cout << to_uci(move, chess960) << ": " << count << '\n' << std::flush;
    total += count;
  }
  std::cout << total << '\n';
  return 0;
}

tools::Command perft_command(const Options& options) {
  const auto fen = std::make_shared<std::string>("startpos");
  const auto depth = std::make_shared<int>();
  return {"perft",
          "Count the lines of legal moves to a depth",
          {tools::text_flag("fen", "FEN", "The position", *fen),
           tools::required(tools::integer_flag("depth", "N", "The depth in plies", *depth, 0, 64))},
          [&options, fen, depth] {
            return print_perft(position_from_text(*fen, options.chess960), *depth,
                               options.chess960);
          }};
}

tools::Command options_command() {
  return {"options", "Print the reference page of the options, as Markdown", {}, [] {
            std::cout << reference_page();
            return 0;
          }};
}

void discover_unless_named(Options& options) {
  if (options.net_is_given || options.common.isolated) return;
  options.common.net = discover_network(options.program_folders, false);
}

void resolve_before(tools::Command& command, Options& options) {
  command.run = [&options, command] {
    const std::string& name = command.name;
    // These tell of the network that would play.
    if (tools::searches_as_in_play(name)) discover_unless_named(options);
    // These hand the settings on to UCI engines, in which they all count.
    const bool starts_engines =
        name == "match" || name == "suite" || tools::tunes_strength(command);
    for (const auto& remarks :
         {settings_without_effect(options, starts_engines ? "" : name), options.resolve()}) {
      for (const std::string& remark : remarks) std::cerr << "warning: " << remark << '\n';
    }
    return command.run();
  };
}

int start_uci(Options& options) {
  options.common.draw_seed();
  discover_unless_named(options);
  if (options.common.isolated) options.config_file.clear();
  run_uci(options, std::cin, std::cout);
  return 0;
}

}  // namespace

int run_program(const std::vector<std::string>& arguments,
                const std::filesystem::path& started_as) {
  Options options;
  options.program_folders = find_program_folders(started_as);
  const Adapter adapter{options};
  tools::WorkbenchOf workbench(adapter);
  const auto reviewer = make_reviewer(adapter);
  tools::Program program{
      .name = "hornbeam-chess",
      .help = "A chess engine for Lc0's networks and flags. With no subcommand it speaks UCI.",
      .examples = {{"--net maia-1900.pb.gz", "Be the UCI engine of a GUI or a bot"},
                   {"review game.pgn --net maia-1900.pb.gz --picture review.html",
                    "Find the mistakes of a game"},
                   {"match --net maia-1900.pb.gz --second stockfish --clock 10+0.1",
                    "Play a match against another engine"}},
      .flags = all_flags(options),
      .commands = tools::common_commands(workbench, *reviewer, options.common),
      .run = [&] { return start_uci(options); },
      .configs = &options.common.configs};
  tools::add_strength_tuning(program, options.common, match_rules(options));
  program.commands.push_back(tools::match_command(program, options.common, match_rules(options)));
  program.commands.push_back(suite_command(program, options.chess960));
  program.commands.push_back(perft_command(options));
  for (auto& command : training_commands(options)) program.commands.push_back(std::move(command));
  program.commands.push_back(tools::export_onnx_command(
      options.common, [&] { return read_network(options.common, options.network); }));
  for (tools::Command& command : program.commands) resolve_before(command, options);
  program.commands.push_back(options_command());
  try {
    return tools::run_program(program,
                              take_lc0_arguments(arguments, program, options.program_folders));
  } catch (const std::exception& error) {
    std::cerr << program.name << ": " << error.what() << '\n';
    return 1;
  }
}

}  // namespace hornbeam::chess_engine
