#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hornbeam/games/go/sgf_game.hpp"
#include "hornbeam/games/go/sgf_info.hpp"
#include "hornbeam/games/go/sgf_syntax.hpp"

/// What the properties of a record mean.
namespace hornbeam::go::detail {

inline constexpr std::size_t max_sgf_moves = 20'000;
inline constexpr std::size_t max_sgf_edits = 100'000;

inline Move sgf_point(std::string_view text, const SgfGame& game) {
  const std::string letters = upper_case(trim(text));
  if (letters.size() != 2 || letters[0] < 'A' || letters[0] >= 'A' + game.width ||
      letters[1] < 'A' || letters[1] >= 'A' + game.height) {
    throw Error("not a point of the " + size_text(game.width, game.height) + " board");
  }
  return Move::at(letters[0] - 'A', letters[1] - 'A');
}

inline void read_move(SgfGame& game, Color color, std::string_view text) {
  if (game.moves.size() == max_sgf_moves) throw Error("the limit is 20000 moves");
  const std::string word = upper_case(trim(text));
  const bool is_pass = word.empty() || word == "TT" || word == "PASS";
  game.moves.push_back({color, is_pass ? Move::pass() : sgf_point(word, game)});
  game.to_move.reset();
}

/// One point, or a rectangle between two corners.
inline void read_stones(SgfGame& game, Color color, std::string_view text, std::size_t moves) {
  if (trim(text).empty()) return;
  const std::size_t colon = text.find(':');
  const Move a = sgf_point(text.substr(0, colon), game);
  const Move b = colon == std::string_view::npos ? a : sgf_point(text.substr(colon + 1), game);
  for (int y = std::min(a.y, b.y); y <= std::max(a.y, b.y); ++y) {
    for (int x = std::min(a.x, b.x); x <= std::max(a.x, b.x); ++x) {
      game.edits.push_back({moves, {color, Move::at(x, y)}});
    }
  }
  if (game.edits.size() > max_sgf_edits) throw Error("the limit is 100000 setup stones");
}

inline void read_size(SgfGame& game, std::string_view text) {
  if (trim(text).empty()) return;
  const std::size_t colon = text.find_first_of(":xX*");
  const std::optional<int> width = parse_number<int>(text.substr(0, colon));
  const auto height =
      colon == std::string_view::npos ? width : parse_number<int>(text.substr(colon + 1));
  if (!width || !height) throw Error("not a board size");
  check_size(*width, *height);
  game.width = *width;
  game.height = *height;
}

inline bool is_board_property(std::string_view name) {
  return name == "B" || name == "W" || name == "AB" || name == "AW" || name == "AE" || name == "PL";
}

/// Game information may come in any node, though seldom anywhere but the root.
inline void read_info(SgfGame& game, const SgfValue& value) {
  const bool is_needed =
      value.name == "SZ" || value.name == "KM" || value.name == "RU" || value.name == "HA";
  if (is_board_property(value.name) || (value.node > 0 && !is_needed)) return;
  const std::string bytes = sgf_unescaped(value.text);
  const std::string text = hornbeam::detail::valid_utf8(bytes);
  if (text != bytes && game.encoding_warning.empty()) {
    game.encoding_warning = game.source + ": line " + std::to_string(value.line) + ": " +
                            value.name + ' ' + std::string(hornbeam::detail::not_utf8);
  }
  const auto [entry, is_new] = game.info.try_emplace(value.name, text);
  if (!is_new && value.name == "AP") entry->second += " " + text;
  if (is_new && value.name == "SZ") read_size(game, text);
  if (value.name == "GM" && parse_number<int>(text).value_or(1) != 1)
    throw Error("not a game of Go");
}

inline std::string info_of(const SgfGame& game, const std::string& name) {
  const auto entry = game.info.find(name);
  return entry == game.info.end() ? "" : std::string(trim(entry->second));
}

inline void read_rules(SgfGame& game) {
  const std::string text = info_of(game, "RU");
  if (text.empty()) return;
  game.rules = sgf_rules(text);
  if (!game.rules)
    game.warnings.push_back(game.source + ": ignoring the unknown rules " + quote(text));
  // An editor that changes RU leaves the private property as it was.
  const auto exact = known_rules(info_of(game, std::string(exact_rules_property)));
  if (exact && game.rules == known_rules(sgf_rules_text(*exact))) game.rules = exact;
}

/// The first value of a property, in the file's own encoding.
inline std::string bytes_of(const std::vector<SgfValue>& values, std::string_view name) {
  const auto value = std::ranges::find(values, name, &SgfValue::name);
  return value == values.end() ? "" : std::string(trim(sgf_unescaped(value->text)));
}

/// Cyberoro and the Nihon Ki-in write the komi as KO, which in the standard has no value.
inline void read_komi(SgfGame& game, const std::vector<SgfValue>& values) {
  for (const char* name : {"KM", "KO"}) {
    if (game.komi || info_of(game, name).empty()) continue;
    const std::string text = bytes_of(values, name);
    game.komi = sgf_komi(text, info_of(game, "AP"));
    if (!game.komi) game.warnings.push_back(game.source + ": ignoring the komi " + quote(text));
  }
  if (game.komi || !known_rules(info_of(game, "RU"))) return;
  try {
    game.komi = komi_in_rules(info_of(game, "RU"));
  } catch (const Error& error) {
    game.warnings.push_back(game.source + ": ignoring part of the rules: " + error.what());
  }
}

/// Some servers give the number of handicap stones and leave their places to be understood. Where
/// there are stones, they are counted: only in our own records is the number always right.
inline void read_handicap(SgfGame& game) {
  const std::string text = info_of(game, game.info.contains("HA") ? "HA" : "HD");
  const std::optional<int> number = parse_number<int>(text);
  if (number >= 0 && info_of(game, "AP").starts_with("Hornbeam")) {
    game.handicap = number;
    return;
  }
  if (!number && !text.empty() && game.edits.empty()) {
    game.warnings.push_back(game.source + ": ignoring the handicap " + quote(text));
  }
  const int stones = number.value_or(0);
  if (stones < 2 || !game.edits.empty() || recorded_handicap({}, game.moves) > 0) return;
  if (!game.moves.empty() && game.moves.front().color == Color::black) return;
  for (const Turn stone : fixed_handicap(stones, game.width, game.height)) {
    game.edits.push_back({0, stone});
  }
}

template <class Read>
void read_each(const std::vector<SgfValue>& values, Read read) {
  for (const SgfValue& value : values) {
    try {
      read(value);
    } catch (const Error& error) {
      throw Error("line " + std::to_string(value.line) + ": " + value.name + " " +
                  quote(value.text) + ": " + error.what());
    }
  }
}

/// `is_at_move` tells, if this throws, whether the fault lies in a move.
inline void read_board(SgfGame& game, const std::vector<SgfValue>& values, bool& is_at_move) {
  std::size_t node = 0;
  std::size_t earlier_moves = 0;  // Within a node, setup comes before the move.
  read_each(values, [&](const SgfValue& value) {
    if (std::exchange(node, value.node) != value.node) earlier_moves = game.moves.size();
    const std::string& name = value.name;
    const std::string_view text = trim(value.text);
    is_at_move = name == "B" || name == "W";
    if (is_at_move) read_move(game, parse_color(name), text);
    if (name == "AB" || name == "AW")
      read_stones(game, parse_color(name.substr(1)), text, earlier_moves);
    if (name == "AE") read_stones(game, Color::none, text, earlier_moves);
    if (name == "PL" && !text.empty() && earlier_moves == game.moves.size()) {
      game.to_move = parse_color(text == "1" ? "B" : text == "2" ? "W" : text);
    }
  });
}

inline SgfGame sgf_game(const std::vector<SgfValue>& values, const std::string& source,
                        bool stops_at_bad_move) {
  SgfGame game{.source = source};
  read_each(values, [&](const SgfValue& value) { read_info(game, value); });
  bool is_at_move = false;
  try {
    read_board(game, values, is_at_move);
  } catch (const Error& error) {
    if (!stops_at_bad_move || !is_at_move || game.moves.empty()) throw;
    game.warnings.push_back(source + ": move " + std::to_string(game.moves.size() + 1) + ": " +
                            error.what() + "; only the moves before it are read");
  }
  read_komi(game, values);
  read_rules(game);
  read_handicap(game);
  return game;
}

}  // namespace hornbeam::go::detail
