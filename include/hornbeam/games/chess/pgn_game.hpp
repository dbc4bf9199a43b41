#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hornbeam/games/chess/fen.hpp"
#include "hornbeam/games/chess/notation.hpp"
#include "hornbeam/games/chess/position.hpp"
#include "hornbeam/games/chess/text.hpp"

namespace hornbeam::chess {

struct PgnTag {
  std::string name{};
  std::string value{};

  friend bool operator==(const PgnTag&, const PgnTag&) = default;
};

/// The main line of a game.
struct PgnGame {
  std::vector<PgnTag> tags{};
  Position start{};
  std::vector<Move> moves{};
  std::string result = "*";  ///< Or 1-0, 0-1 or 1/2-1/2.
  std::size_t line = 0;      ///< Where it starts in its file.
  std::vector<std::string> warnings{};
  /// From `for_each_pgn_game` only: where in the text its tags, each move and the game itself end.
  std::vector<std::size_t> offsets{};
  std::string bad_move{};  ///< The place and fault of a move that has cut the main line short.

  /// The value of a tag, named in any case. Empty if there is none.
  [[nodiscard]] std::string_view tag(std::string_view name) const {
    for (const PgnTag& candidate : tags) {
      if (detail::same_but_for_case(candidate.name, name)) return candidate.value;
    }
    return {};
  }

  /// After the last move, with the whole game as its history.
  [[nodiscard]] Position position() const {
    Position position = start;
    for (const Move move : moves) position.play(move);
    return position;
  }
};

/// The game that led to `position`, with its result if it is over, and no tags.
inline PgnGame to_pgn_game(const Position& position) {
  PgnGame game{.start = position.start(), .moves = position.moves()};
  if (const std::optional<Outcome> outcome = position.outcome()) {
    const float value = outcome->value_for(white);
    game.result = value > 0 ? "1-0" : value < 0 ? "0-1" : "1/2-1/2";
  }
  return game;
}

namespace detail {

/// One of the four results that PGN allows, or nothing.
inline std::string_view result_named(std::string_view word) {
  if (word == "1-0" || word == "1:0") return "1-0";
  if (word == "0-1" || word == "0:1") return "0-1";
  if (word == "1/2-1/2" || word == "1/2:1/2" || word == "1/2" || word == "0.5-0.5")
    return "1/2-1/2";
  return word == "*" ? "*" : "";
}

inline void write_tag(std::string& out, std::string_view name, std::string_view value) {
  out += '[';
  for (const char c : name) out += is_letter(c) || is_digit(c) ? c : '_';
  out += " \"";
  for (const char c : value) {
    if (c == '"' || c == '\\') out += '\\';
    out += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
  }
  out += "\"]\n";
}

/// The seven that PGN requires come first. Those that describe the start follow from the game.
inline void write_tags(std::string& out, const PgnGame& game, std::string_view result) {
  std::vector<std::string_view> written{"Result", "Variant", "SetUp", "FEN", ""};
  for (const std::string_view name : {"Event", "Site", "Date", "Round", "White", "Black"}) {
    const std::string_view unknown = name == "Date" ? "????.??.??" : "?";
    write_tag(out, name, game.tag(name).empty() ? unknown : game.tag(name));
    written.push_back(name);
  }
  write_tag(out, "Result", result);
  if (game.start.chess960()) write_tag(out, "Variant", "Chess960");
  if (const std::string fen = to_fen(game.start); fen != start_fen || game.start.chess960()) {
    write_tag(out, "SetUp", "1");
    write_tag(out, "FEN", fen);
  }
  for (const PgnTag& tag : game.tags) {
    const auto same = [&](std::string_view name) { return same_but_for_case(name, tag.name); };
    if (std::none_of(written.begin(), written.end(), same)) write_tag(out, tag.name, tag.value);
  }
}

/// Appends words, in lines of fewer than 80 bytes where it can.
class LineWrapper {
 public:
  explicit LineWrapper(std::string& out) : out_(out), line_start_(out.size()) {}

  void add(std::string_view word) {
    if (out_.size() > line_start_) {
      // At the start of a line, other readers would take these for an escape or a tag.
      const bool wrap = out_.size() - line_start_ + word.size() >= 79 && !one_of(word[0], "%[");
      out_ += wrap ? '\n' : ' ';
      if (wrap) line_start_ = out_.size();
    }
    out_ += word;
  }

  /// PGN has no way to escape a brace.
  void add_comment(std::string comment) {
    std::replace(comment.begin(), comment.end(), '{', '(');
    std::replace(comment.begin(), comment.end(), '}', ')');
    comment = '{' + std::string(trim(comment)) + '}';
    for (std::string_view rest = comment; !rest.empty();) add(take_word(rest));
  }

 private:
  std::string& out_;
  std::size_t line_start_;
};

}  // namespace detail

/// The game in PGN's export format, ending with an empty line, so that games can be joined.
/// `comments[i]`, if there and not empty, follows move i.
inline std::string to_pgn(const PgnGame& game, std::span<const std::string> comments = {}) {
  const std::string_view named = detail::result_named(game.result);
  const std::string_view result = named.empty() ? "*" : named;
  std::string out;
  detail::write_tags(out, game, result);
  out += '\n';
  detail::LineWrapper text(out);
  Position position = game.start;
  bool interrupted = true;
  for (std::size_t i = 0; i < game.moves.size(); ++i) {
    const bool by_white = position.to_move() == white;
    const std::string number = std::to_string(position.move_number()) + (by_white ? ". " : "... ");
    text.add((by_white || interrupted ? number : "") + to_san(position, game.moves[i]));
    position.play(game.moves[i]);
    interrupted = i < comments.size() && !comments[i].empty();
    if (interrupted) text.add_comment(comments[i]);
  }
  text.add(result);
  return out + "\n\n";
}

}  // namespace hornbeam::chess
