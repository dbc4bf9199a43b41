#include "chess/program.hpp"

#include <iostream>
#include <memory>
#include <utility>

#include "hornbeam/games/chess/perft.hpp"
#include "hornbeam/nets/lc0/export.hpp"

#include "chess/adapter.hpp"
#include "chess/match.hpp"
#include "chess/suite.hpp"
#include "chess/training.hpp"
#include "chess/uci.hpp"
#include "tools/commands.hpp"
#include "tools/export_onnx.hpp"
#include "tools/interrupt.hpp"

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
          {tools::text_flag("fen", "FEN", "The position (default: the start)", *fen),
           tools::required(tools::integer_flag("depth", "N", "In single moves", *depth, 0, 64))},
          [&options, fen, depth] {
            return print_perft(position_from_text(*fen, options.chess960), *depth,
                               options.chess960);
          }};
}

}  // namespace

int run_program(std::vector<std::string> arguments) {
  Options options;
  const Adapter adapter{options};
  tools::WorkbenchOf workbench(adapter);
  tools::Program program{
      .name = "hornbeam-chess",
      .help = "A chess engine for Lc0's networks. With no subcommand it speaks UCI.",
      .flags = all_flags(options),
      .commands = tools::common_commands(workbench, options.common),
      .run =
          [&] {
            tools::require_backend(options.common);
            run_uci(options, std::cin, std::cout);
            return 0;
          },
      .configs = &options.common.configs};
  program.commands.push_back(
      tools::match_command(program, options.common, match_rules(options.chess960)));
  program.commands.push_back(suite_command(program, options.chess960));
  program.commands.push_back(perft_command(options));
  for (auto& command : training_commands(options)) program.commands.push_back(std::move(command));
  program.commands.push_back(tools::export_onnx_command(
      options.common, [&] { return read_network(options.common, options.network); }));
  return tools::run_program(program, std::move(arguments));
}

}  // namespace hornbeam::chess_engine
