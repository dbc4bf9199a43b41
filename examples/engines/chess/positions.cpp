#include "engines/chess/positions.hpp"

#include <algorithm>
#include <filesystem>
#include <iostream>

#include "hornbeam/games/chess/epd.hpp"
#include "hornbeam/games/chess/pgn.hpp"

#include "engines/common/io/files.hpp"

namespace hornbeam::chess_engine {
namespace {

void warn(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) std::cerr << warning << '\n';
}

/// Loosely, so that a mistyped FEN gets a FEN's message.
bool starts_like_fen(std::string_view text) {
  text = tools::trim(text);
  const std::string_view board = text.substr(0, text.find_first_of(" \t"));
  return std::count(board.begin(), board.end(), '/') >= 5 && !board.starts_with('/') &&
         board.find('.') == board.npos;
}

/// The first line that is a tag or a FEN decides. A file with neither may be bare moves.
bool is_position_list(std::string_view text) {
  for (std::string_view rest = tools::trim(text.substr(0, 1 << 16)); !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
    if (line.starts_with('[') && line.find('"') != line.npos) return false;
    if (starts_like_fen(line)) return true;
    rest = tools::trim(rest.substr(line.size()));
  }
  return false;
}

std::string name_of(const chess::PgnGame& game) {
  const auto player = [&](const char* colour) {
    return std::string(game.tag(colour).empty() ? "?" : game.tag(colour));
  };
  const std::string players = player("White") + " - " + player("Black");
  return players == "? - ?" ? "" : players;
}

using Sink = RecordSink<tools::NamedPosition<chess::Position>>;

void read_games(std::string_view text, const std::string& name, const Sink& take) {
  const auto on_game = [&](const chess::PgnGame& game) {
    warn(game.warnings);
    take.record({game.position(), name_of(game)});
  };
  chess::for_each_pgn_game(text, name, {on_game, take.skipped});
}

/// A line may go on with `moves`, as in UCI's `position`.
void read_list(std::string_view text, const std::string& name, bool chess960, const Sink& take) {
  const auto on_record = [&](chess::EpdRecord record) {
    warn(record.warnings);
    try {
      for (const std::string& move : record.operands("moves")) {
        record.position.play(chess::parse_move(record.position, move));
      }
    } catch (const Error& error) {
      return take.skipped(fmt::format("{}: line {}: {}", name, record.line, error.what()));
    }
    const auto id = record.operands("id");
    take.record({std::move(record.position), id.empty() ? "" : id.front()});
  };
  chess::for_each_epd_record(text, name, {chess960}, {on_record, take.skipped});
}

}  // namespace

chess::Position position_from_text(const std::string& text, bool chess960) {
  if (tools::lower_case(tools::trim(text)) == "startpos") return {};
  std::vector<std::string> warnings;
  chess::Position position = chess::parse_fen(text, {chess960}, &warnings);
  warn(warnings);
  return position;
}

void for_each_position(const std::string& argument, bool chess960,
                       const tools::PositionSink<chess::Position>& take) {
  const std::filesystem::path path = tools::to_path(argument);
  std::error_code ignored;
  if (!std::filesystem::exists(path, ignored) &&
      (argument == "startpos" || starts_like_fen(argument))) {
    return take({position_from_text(argument, chess960)});
  }
  const std::string text = tools::read_text(path, /*max_megabytes=*/256);
  tools::read_counting<chess::Position>(argument, take, [&](const Sink& sink) {
    is_position_list(text) ? read_list(text, argument, chess960, sink)
                           : read_games(text, argument, sink);
  });
}

NamedPositions read_positions(const std::string& argument, bool chess960,
                              std::optional<std::size_t> plies) {
  return tools::collect<chess::Position>(
      argument, [&](const auto& take) { for_each_position(argument, chess960, take); }, plies);
}

}  // namespace hornbeam::chess_engine
