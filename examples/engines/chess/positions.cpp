#include "engines/chess/positions.hpp"

#include <algorithm>
#include <cstdint>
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

/// Takes moves back, up to the one that is selected. Returns why it cannot, or nothing.
std::string go_back(chess::Position& position, const tools::Selection& selection) {
  if (selection.move == 0) return {};
  const auto ply_of = [](int number, bool is_blacks) {
    return 2 * std::int64_t{number} + is_blacks;
  };
  const std::int64_t last = ply_of(position.move_number(), position.to_move() == chess::black);
  const std::int64_t first = last - static_cast<std::int64_t>(position.move_count());
  std::int64_t wanted = ply_of(selection.move, selection.is_blacks);
  if (wanted + 1 == first && !selection.is_blacks) ++wanted;  // The game starts with Black's half.
  if (wanted < first || wanted > last) {
    const auto text = [](std::int64_t ply) {
      return std::to_string(ply / 2) + (ply % 2 == 1 ? "b" : "");
    };
    return "has no move " + text(wanted) + "; --move may be from " + text(first) + " to " +
           text(last);
  }
  for (std::int64_t ply = last; ply > wanted; --ply) position.undo();
  return {};
}

/// Hands on what is selected of a file's games, or of a list's positions.
class Selector {
 public:
  Selector(const std::string& file, const tools::Selection& selection,
           const RecordSink<tools::NamedPosition<chess::Position>>& take)
      : file_(file), selection_(selection), take_(take), counter_(selection.game) {}

  void read(std::string_view text, bool chess960) {
    const auto on_fault = [this](const std::string& cause) {
      if (counter_.wants_next()) take_.skipped(cause);
    };
    if (is_position_list(text)) {
      chess::for_each_epd_record(
          text, file_, {chess960},
          {[this](chess::EpdRecord record) { on_record(std::move(record)); }, on_fault});
    } else {
      chess::for_each_pgn_game(text, file_,
                               {[this](const chess::PgnGame& game) { on_game(game); }, on_fault});
    }
    counter_.require_found(file_);
  }

 private:
  void on_game(const chess::PgnGame& game) {
    if (!counter_.wants_next()) return;
    warn(game.warnings);
    hand_on({game.position(), name_of(game)}, game.line);
  }

  /// A line may go on with `moves`, as in UCI's `position`.
  void on_record(chess::EpdRecord record) {
    if (!counter_.wants_next()) return;
    warn(record.warnings);
    try {
      for (const std::string& move : record.operands("moves")) {
        record.position.play(chess::parse_move(record.position, move));
      }
    } catch (const Error& error) {
      return skip(record.line, error.what());
    }
    const auto id = record.operands("id");
    hand_on({std::move(record.position), id.empty() ? "" : id.front()}, record.line);
  }

  void hand_on(tools::NamedPosition<chess::Position> named, std::size_t line) {
    const std::string fault = go_back(named.position, selection_);
    fault.empty() ? take_.record(std::move(named)) : skip(line, fault);
  }

  void skip(std::size_t line, const std::string& cause) {
    take_.skipped(fmt::format("{}: line {}: {}", file_, line, cause));
  }

  const std::string& file_;
  const tools::Selection& selection_;
  const RecordSink<tools::NamedPosition<chess::Position>>& take_;
  tools::GameCounter counter_;
};

}  // namespace

chess::Position position_from_text(const std::string& text, bool chess960) {
  if (tools::lower_case(tools::trim(text)) == "startpos") return {};
  std::vector<std::string> warnings;
  chess::Position position = chess::parse_fen(text, {chess960}, &warnings);
  warn(warnings);
  return position;
}

void for_each_position(const std::string& argument, bool chess960,
                       const tools::Selection& selection,
                       const tools::PositionSink<chess::Position>& take) {
  const std::filesystem::path path = tools::to_path(argument);
  std::error_code ignored;
  if (!std::filesystem::exists(path, ignored) &&
      (argument == "startpos" || starts_like_fen(argument))) {
    if (selection.game > 0 || selection.move > 0)
      throw Error("--game and --move choose from a file, but " + tools::quote(argument) +
                  " is a position");
    return take({position_from_text(argument, chess960)});
  }
  const std::string text = tools::read_text(path, /*max_megabytes=*/256);
  tools::read_counting<chess::Position>(argument, take, [&](const auto& sink) {
    Selector(argument, selection, sink).read(text, chess960);
  });
}

NamedPositions read_positions(const std::string& argument, bool chess960,
                              std::optional<std::size_t> plies) {
  return tools::collect<chess::Position>(
      argument, [&](const auto& take) { for_each_position(argument, chess960, {}, take); }, plies);
}

}  // namespace hornbeam::chess_engine
