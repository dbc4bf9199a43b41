#include "engines/chess/uci/parser.hpp"

#include <algorithm>
#include <utility>

#include "hornbeam/games/chess/fen.hpp"
#include "hornbeam/games/chess/notation.hpp"

#include "engines/common/cli/words.hpp"

namespace hornbeam::chess_engine {
namespace {

/// The text before and after the first word that is `keyword`. Without one, all is before.
std::pair<std::string_view, std::string_view> split_at(std::string_view text,
                                                       std::string_view keyword) {
  for (const std::string_view word : tools::split_words(text)) {
    if (tools::lower_case(word) != keyword) continue;
    const auto at = static_cast<std::size_t>(word.data() - text.data());
    return {tools::trim(text.substr(0, at)), tools::trim(text.substr(at + word.size()))};
  }
  return {tools::trim(text), {}};
}

bool is_go_keyword(const std::string& word) {
  constexpr std::array keywords{"wtime", "btime", "winc", "binc",     "movestogo", "movetime",
                                "nodes", "depth", "mate", "infinite", "ponder",    "searchmoves"};
  return std::find(keywords.begin(), keywords.end(), word) != keywords.end();
}

void set_number(Go& go, const std::string& keyword, std::string_view text) {
  const double number = tools::parse_real(text, -1e19, 1e19);
  const Seconds time(number / 1000);
  const int player = keyword.starts_with('w') ? chess::white : chess::black;
  const auto count = static_cast<int>(std::clamp(number, 1.0, 1e6));
  if (keyword == "wtime" || keyword == "btime") go.time[player] = time;
  if (keyword == "winc" || keyword == "binc") go.increment[player] = time;
  if (keyword == "movestogo" && number >= 1) go.moves_to_go = count;
  if (keyword == "movetime") go.move_time = time;
  if (keyword == "nodes") go.nodes = static_cast<std::uint64_t>(std::max(number, 1.0));
  if (keyword == "depth") go.depth = count;
  if (keyword == "mate") go.mate = count;
}

}  // namespace

chess::Position parse_position(std::string_view arguments, bool chess960, Warnings& warnings) {
  const auto [start, moves] = split_at(arguments, "moves");
  chess::Position position;
  if (tools::lower_case(start) != "startpos") {
    const auto [before, fen] = split_at(start, "fen");
    if (!before.empty() || start.empty()) {
      throw Error("expected `startpos` or `fen FEN`, and then perhaps `moves`, not " +
                  tools::quote(start));
    }
    position = chess::parse_fen(fen, {chess960}, &warnings);
  }
  for (const std::string_view move : tools::split_words(moves)) {
    chess::check_room_for_move(position);
    position.play(chess::parse_move(position, move));
  }
  return position;
}

Go parse_go(std::string_view arguments, const chess::Position& position, Warnings& warnings) {
  const std::vector<std::string_view> words = tools::split_words(arguments);
  const auto is_value = [&](std::size_t i) {
    return i < words.size() && !is_go_keyword(tools::lower_case(words[i]));
  };
  Go go;
  std::string keyword;
  Warnings faults;
  for (std::size_t i = 0; i < words.size() && faults.size() < 20; ++i) {
    try {
      if (is_value(i) && keyword == "searchmoves") {
        const chess::Move move = chess::parse_move(position, words[i]);
        if (std::count(go.search_moves.begin(), go.search_moves.end(), move) == 0) {
          go.search_moves.push_back(move);
        }
      } else if (is_value(i)) {
        faults.push_back("unknown word " + tools::quote(words[i]));
      } else if (keyword = tools::lower_case(words[i]); keyword == "infinite") {
        go.infinite = true;
      } else if (keyword == "ponder") {
        go.ponder = true;
      } else if (keyword != "searchmoves") {
        set_number(go, keyword, is_value(i + 1) ? words[++i] : "");
      }
    } catch (const Error& error) {
      faults.push_back(keyword + ": " + error.what());
    }
  }
  if (!faults.empty() && !go.has_limit() && !go.infinite && !go.ponder) throw Error(faults.front());
  for (const std::string& fault : faults) warnings.push_back("ignored: " + fault);
  return go;
}

SetOption parse_set_option(std::string_view arguments) {
  const auto [head, value] = split_at(arguments, "value");
  const auto [before, name] = split_at(head, "name");
  if (!before.empty() || name.empty()) throw Error("expected `name NAME value VALUE`");
  return {std::string(name), std::string(value)};
}

}  // namespace hornbeam::chess_engine
