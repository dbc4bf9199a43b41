#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hornbeam/games/chess/pgn_lexer.hpp"
#include "hornbeam/games/notes.hpp"

namespace hornbeam::chess::detail {

using hornbeam::detail::TextSpan;

/// The first `[%name argument]` of a comment, with the space after it. Empty if there is none.
inline TextSpan find_command(std::string_view comment, std::string_view name) {
  const std::string opening = "[%" + std::string(name);
  for (std::size_t at = 0; (at = comment.find(opening, at)) != comment.npos; ++at) {
    const std::size_t after = at + opening.size();
    if (!name.empty() && (after == comment.size() || !one_of(comment[after], spaces))) continue;
    const std::size_t close = comment.find_first_of("[]", after);
    if (close == comment.npos) break;
    if (comment[close] == ']')
      return {at, close + (comment.substr(close).starts_with("] ") ? 2 : 1)};
  }
  return {};
}

/// What follows one move in PGN, in pieces that can be changed and joined again byte for byte.
class PgnAnnotations {
 public:
  enum class Kind { sign, comment, variation };

  struct Piece {
    Kind kind = Kind::sign;
    std::string text{};  ///< With its brackets.
    std::string gap{};   ///< All that stands before it: spaces, commas and `;` comments.
    bool is_new = false;
  };

  /// `text` starts right after a move, and may go on beyond its annotations.
  explicit PgnAnnotations(std::string_view text) {
    PgnLexer lexer(text, PgnLexer::Notes::keep);
    std::size_t end = 0;
    for (std::optional<Kind> kind; (kind = kind_of(lexer.next())); end = lexer.token_end()) {
      const std::size_t begin = lexer.token_begin();
      if (kind == Kind::variation && !skip_variation(lexer)) break;
      pieces.push_back({*kind, std::string(TextSpan{begin, lexer.token_end()}.of(text)),
                        std::string(TextSpan{end, begin}.of(text))});
    }
    rest_ = text.substr(end);
  }

  /// Takes the first thing that `find(comment)` finds out of the comments, and returns it.
  template <class Find>
  std::string take_from_comments(Find find) {
    for (std::size_t i = 0; i < pieces.size(); ++i) {
      if (pieces[i].kind != Kind::comment) continue;
      const TextSpan span = find(inside(pieces[i]));
      if (span.size() == 0) continue;
      std::string found(span.of(inside(pieces[i])));
      pieces[i].text.erase(1 + span.begin, span.size());
      if (trim(inside(pieces[i])).empty()) erase(i);
      return found;
    }
    return {};
  }

  void rename_commands(std::string_view name, std::string_view new_name) {
    for (Piece& piece : pieces) {
      if (piece.kind != Kind::comment) continue;
      for (std::size_t from = 0;;) {
        const TextSpan span = find_command(std::string_view(piece.text).substr(from), name);
        if (span.size() == 0) break;
        from += span.begin + 2;
        piece.text.replace(from, name.size(), new_name);
      }
    }
  }

  void insert(std::size_t index, Kind kind, std::string text) {
    std::string& next = gap_before(index);
    if (next.empty() || !one_of(next.front(), spaces)) next.insert(0, " ");
    pieces.insert(pieces.begin() + index, {kind, std::move(text), " ", true});
  }

  void erase(std::size_t index) {
    const std::string gap = std::move(pieces[index].gap);
    pieces.erase(pieces.begin() + index);
    std::string& next = gap_before(index);
    const bool is_apart = !next.empty() && one_of(next.front(), spaces);
    // An empty comment stays where a line would become empty, which ends a game for many readers.
    if (!trim(gap).empty() || !is_apart) next.insert(0, gap + (is_apart ? "{}" : " "));
  }

  /// New comments and variations go on a new line where this one is full.
  void write(std::string& out, std::string_view line_break) const {
    for (const Piece& piece : pieces) {
      std::string_view text = piece.text;
      if (!piece.is_new || piece.kind == Kind::sign) {
        out.append(piece.gap).append(std::exchange(text, {}));
      }
      while (!text.empty()) {
        const bool is_comment = trim(text).starts_with('{');
        const std::string_view part = is_comment ? trim(std::exchange(text, {})) : take_word(text);
        const std::size_t column = out.size() - (out.find_last_of("\r\n") + 1);
        out.append(column + part.size() < 79 ? " " : line_break).append(part);
      }
    }
    out += rest_;
  }

  static std::string_view inside(const Piece& piece) {
    return std::string_view(piece.text).substr(1, piece.text.size() - 2);
  }

  std::vector<Piece> pieces;

 private:
  static std::optional<Kind> kind_of(const PgnToken& token) {
    if (token.kind == PgnToken::Kind::comment) return Kind::comment;
    if (token.kind == PgnToken::Kind::open_variation) return Kind::variation;
    const bool is_sign = token.kind == PgnToken::Kind::word && is_annotation(token.text);
    if (token.kind == PgnToken::Kind::nag || (is_sign && token.text != "*")) return Kind::sign;
    return std::nullopt;
  }

  static bool skip_variation(PgnLexer& lexer) {
    for (std::size_t depth = 1; depth > 0;) {
      const PgnToken::Kind kind = lexer.next().kind;
      if (kind == PgnToken::Kind::end) return false;
      if (kind == PgnToken::Kind::open_variation) ++depth;
      if (kind == PgnToken::Kind::close_variation) --depth;
    }
    return true;
  }

  std::string& gap_before(std::size_t index) {
    return index < pieces.size() ? pieces[index].gap : rest_;
  }

  std::string rest_;
};

}  // namespace hornbeam::chess::detail
