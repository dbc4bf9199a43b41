#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hornbeam/core/skipped.hpp"
#include "hornbeam/core/version.hpp"
#include "hornbeam/games/go/sgf_properties.hpp"
#include "hornbeam/io/input_file.hpp"

namespace hornbeam::go {

/// The games of one file.
struct SgfFile {
  std::vector<SgfGame> games{};  ///< At least one.
  Skipped skipped{};
};

namespace detail {

inline constexpr std::size_t max_sgf_megabytes = 128;
inline constexpr std::size_t max_sgf_games = 200'000;
inline constexpr std::size_t max_sgf_collection_items = 10'000'000;

inline bool is_blank(const SgfGame& game) {
  return game.moves.empty() && game.edits.empty() && !game.info.contains("SZ");
}

inline std::string sgf_root_text(const Position& position,
                                 const std::map<std::string, std::string>& info) {
  const auto is_ours = [](const std::string& name) {
    return is_board_property(name) || name == "FF" || name == "GM" || name == "CA" ||
           name == "AP" || name == "SZ" || name == "KM" || name == "RU" || name == "HA" ||
           name == "HD" || name == exact_rules_property;
  };
  std::string text = "FF[4]GM[1]CA[UTF-8]AP[Hornbeam:" + std::string(library_version) + "]SZ[" +
                     std::to_string(position.width());
  if (position.height() != position.width()) text += ":" + std::to_string(position.height());
  const std::string rules = sgf_rules_text(position.rules());
  text += "]KM[" + number_text(position.komi()) + "]RU[" + rules + "]";
  if (parse_rules(rules) != position.rules()) {
    text.append(exact_rules_property).append("[" + rules_text(position.rules()) + "]");
  }
  if (position.handicap() > 0 ||
      recorded_handicap(position.setup().stones, position.history()) > 0) {
    text += "HA[" + std::to_string(position.handicap()) + "]";
  }
  for (const auto& [name, value] : info) {
    if (name.empty() || name.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ") != std::string::npos) {
      throw Error(quote(name) + " is not the name of an SGF property");
    }
    if (!is_ours(name)) text += name + sgf_escaped(value);
  }
  for (const Color color : {Color::black, Color::white}) {
    std::string points;
    for (const Turn stone : position.setup().stones) {
      if (stone.color == color) points += sgf_point_text(stone.move);
    }
    if (!points.empty()) text += (color == Color::black ? "AB" : "AW") + points;
  }
  return text;
}

/// The name of another format of game records that `text` is in, or nothing.
inline std::string other_format(std::string_view text) {
  const std::string start = upper_case(trim(text).substr(0, 4096));
  if (start.starts_with("\\HS")) return "Tygem's GIB";
  if (start.starts_with("[HEADER]")) return "Pandanet's UGF (or UGI)";
  // Twelve lines of facts, and then a line for each move; the first is numbered AB.
  const bool is_ngf = start.find("\nPMAB") != std::string::npos;
  return is_ngf && start.find("(;") == std::string::npos ? "WBaduk's NGF" : "";
}

}  // namespace detail

struct SgfReading {
  /// A move that is no point of the board ends the game's main line, with a warning, unless it is
  /// the first. Otherwise the game is skipped.
  bool stops_at_bad_move = false;
};

/// Hands on the games one by one, for a collection that is too large to keep. `text` is not UTF-16.
/// Throws if it holds nothing like a game.
inline void for_each_sgf_game(std::string_view text, const std::string& name,
                              const RecordSink<SgfGame>& take, const SgfReading& reading = {}) {
  if (const std::string format = detail::other_format(text); !format.empty()) {
    throw Error(name + ": is in " + format +
                " format. Open it in an editor such as Sabaki, and save it as SGF.");
  }
  detail::SgfScanner scanner(text);
  std::size_t count = 0;
  while (scanner.find_game()) {
    const std::string source = count == 0 ? name : name + ", game " + std::to_string(count + 1);
    const bool is_doubtful = !scanner.at_node();
    const std::size_t offset = scanner.offset();
    SgfGame game;
    try {
      game = detail::sgf_game(scanner.read_game(), source, reading.stops_at_bad_move);
      game.offset = offset;
    } catch (const Error& error) {
      ++count;
      take.skipped(source + ": " + error.what());
      continue;
    }
    if (is_doubtful && detail::is_blank(game)) continue;  // A title, such as "(see [1])".
    ++count;
    take.record(std::move(game));
  }
  if (count == 0) throw Error(name + ": holds no SGF game, which would start with '(;'");
}

/// Reads the bytes of an SGF file, in UTF-8, UTF-16 or a legacy encoding. `name` is for messages.
/// Throws if no game can be read. Whether moves can be played is checked by `SgfGame::position`.
inline SgfFile parse_sgf(std::string_view bytes, const std::string& name = "SGF") {
  SgfFile file;
  std::size_t items = 0;  // What takes far more memory than text.
  const auto check_limits = [&] {
    if (file.games.size() + file.skipped.count >= detail::max_sgf_games ||
        items > detail::max_sgf_collection_items) {
      throw Error(
          name +
          ": is past the limit of 200000 games or ten million setup stones and root properties");
    }
  };
  const auto keep = [&](SgfGame game) {
    check_limits();
    items += game.edits.size() + game.info.size();
    file.games.push_back(std::move(game));
  };
  const auto skip = [&](const std::string& fault) {
    check_limits();
    file.skipped.add(fault);
  };
  for_each_sgf_game(hornbeam::detail::decode_text(std::string(bytes), name), name, {keep, skip});
  if (file.games.empty()) throw Error(file.skipped.messages.front());
  return file;
}

inline SgfFile read_sgf(const std::filesystem::path& path) {
  const std::string name = hornbeam::detail::path_text(path);
  const std::string bytes = hornbeam::detail::read_file(path, detail::max_sgf_megabytes);
  return hornbeam::detail::within_memory(name, [&] { return parse_sgf(bytes, name); });
}

/// As SGF's RE and GTP's `final_score` write it: `B+3.5`, `W+1`, `0` or `Void`.
inline std::string result_text(const Outcome& outcome) {
  if (outcome.no_result) return "Void";
  if (outcome.white_margin == 0) return "0";
  return (outcome.white_margin > 0 ? "W+" : "B+") +
         detail::number_text(std::abs(outcome.white_margin));
}

/// A record of the game, with more properties for its root, such as PB, PW and RE, and a comment
/// for each of the first moves. It has no empty line unless a text does.
inline std::string to_sgf(const Position& position,
                          const std::map<std::string, std::string>& info = {},
                          const std::vector<std::string>& comments = {}) {
  std::string text = "(;" + detail::sgf_root_text(position, info);
  const std::vector<Turn> turns = position.history();
  for (std::size_t i = 0; i < turns.size(); ++i) {
    if (i % 12 == 0) text += '\n';
    text += (turns[i].color == Color::black ? ";B" : ";W") + detail::sgf_point_text(turns[i].move);
    if (i < comments.size() && !comments[i].empty()) text += "C" + detail::sgf_escaped(comments[i]);
  }
  const Color next = position.color_to_move();
  if (turns.empty() || turns.back().color == next) {
    text.append(turns.empty() ? "" : ";").append(next == Color::black ? "PL[B]" : "PL[W]");
  }
  return text + ")\n";
}

}  // namespace hornbeam::go
