#pragma once

#include <sstream>

#include "hornbeam/games/chess/epd.hpp"
#include "hornbeam/games/chess/notation.hpp"

#include "engines/chess/lc0/arguments.hpp"
#include "engines/chess/options/option.hpp"
#include "engines/chess/options/options.hpp"
#include "engines/chess/uci/parser.hpp"
#include "engines/common/system/line_reader.hpp"
#include "fuzz/games.hpp"
#include "fuzz/target.hpp"

/// FEN, EPD, moves, UCI commands, and Lc0's arguments and configuration files. The first byte
/// chooses the parser.
namespace fuzz::notation {

inline void check_move(const chess::Position& position, chess::Move move) {
  for (const std::string& text : {to_san(position, move), position.move_text(move)}) {
    require(surely([&] { return parse_move(position, text); }) == move, text + " reads back");
  }
}

inline void check_position(const chess::Position& position) {
  const std::string fen = to_fen(position);
  const auto again = surely([&] { return chess::parse_fen(fen); });
  require(to_fen(again) == fen, fen + " reads back");
  MoveList<chess::Move> moves;
  position.legal_moves(moves);
  if (!moves.empty()) check_move(position, moves[again.transposition_key() % moves.size()]);
}

inline void read_epd(std::string_view bytes, bool chess960) {
  for (const chess::EpdRecord& record : chess::parse_epd(bytes, "EPD", {chess960}).records) {
    check_position(record.position);
    for (const std::string& text : record.operands("bm")) {
      check_move(record.position, parse_move(record.position, text));
    }
  }
}

inline void read_commands(std::string_view bytes, bool chess960) {
  std::istringstream stream{std::string(bytes)};
  tools::LineReader lines(stream);
  chess::Position position;
  chess_engine::Warnings warnings;
  while (const std::optional<std::string> line = lines.next()) {
    std::string_view rest = *line;
    const std::string_view command = chess::detail::take_word(rest);
    if (command == "position") position = chess_engine::parse_position(rest, chess960, warnings);
    if (command == "go") chess_engine::parse_go(rest, position, warnings);
    if (command == "setoption") chess_engine::parse_set_option(rest);
  }
}

inline void read_lc0_settings(std::string_view bytes, bool are_arguments) {
  chess_engine::Options options;
  const tools::Program program{.flags = all_flags(options), .commands = {{.name = "bench"}}};
  if (are_arguments) {
    const std::vector<std::string_view> words = tools::split_words(bytes);
    chess_engine::translate_arguments({words.begin(), words.end()}, program);
  } else {
    tools::apply_config(tools::parse_config(bytes, "file"), program.flags);
    options.resolve();
  }
}

inline void run(std::string_view bytes) {
  if (bytes.empty()) return;
  const bool chess960 = chess::detail::is_upper(bytes[0]);
  const char parser = chess::detail::to_lower(bytes[0]);
  bytes.remove_prefix(1);
  if (parser == 'f') check_position(chess::parse_fen(bytes, {chess960}));
  if (parser == 'e') read_epd(bytes, chess960);
  if (parser == 'u') read_commands(bytes, chess960);
  if (parser == 'a' || parser == 'l') read_lc0_settings(bytes, parser == 'a');
}

inline Seeds seeds() {
  const std::string busy = busy_fen;
  return {"f" + to_fen(played_on(chess::Position{}, 40)),
          "F" + std::string(chess960_fen),
          "e" + busy + " bm O-O-O exd6 bxa8=Q+ Nce4 e1g1; id \"a;b\"; hmvc 3; fmvn 9;\r\n# note\n",
          "E" + std::string(chess960_fen) + " bm Nf3 \u2658b4;",
          "uposition startpos moves e2e4 e7e5\ngo wtime 1 btime 2 winc 3 binc 4 movestogo 5\n",
          "Uposition fen " + busy + " moves e1h1\rgo ponder nodes 9 mate 2 searchmoves a8a1\r\n",
          "fQQQQQQBk/Q5RB/Q6Q/Q6Q/Q6Q/Q6Q/Q6Q/KQQQQQQQ w",
          "a--show-hidden classic -w net --no-show-wdl -c file --config= --draw-score=-1 -- -t",
          "l# note\r\n--threads=2\nno-show-wdl\n-v\nbackend=demux\n",
          "l-b demux\n--backend-opts=backend=cudnn,a(gpu=0,fp16=true),(gpu=1),policy_head=soft",
          "usetoption name Move Overhead value 10\ngo infinite depth 3 movetime 1e3"};
}

}  // namespace fuzz::notation
