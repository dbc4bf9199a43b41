#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "hornbeam/games/chess/text.hpp"

namespace hornbeam::chess::detail {

/// Of a word, or a tag's name or value. The lexer keeps just enough of a longer one to show that.
inline constexpr std::size_t max_token_bytes = 1 << 16;

inline bool is_null_move(std::string_view word) {
  return word == "--" || word == "Z0" || word == "0000" || word == "@@@@" || word == "<>" ||
         word == "pass" || word == "null";
}

/// Such as !?, +/- or e.p., standing alone.
inline bool is_annotation(std::string_view word) {
  if (word == "e.p." || word == "ep" || word == "N" || word == "TN" || word == "0") return true;
  const auto alphanumeric = [](char c) { return is_letter(c) || is_digit(c); };
  return !is_null_move(word) && std::none_of(word.begin(), word.end(), alphanumeric);
}

struct PgnToken {
  enum class Kind {
    end,
    tag,
    word,
    open_variation,
    close_variation,
    unclosed_tag,
    unclosed_comment,
    comment,
    nag
  };

  Kind kind = Kind::end;
  std::string text{};   ///< The word, or the tag's name.
  std::string value{};  ///< Of a tag.
};

/// Splits PGN into tokens in one pass.
class PgnLexer {
 public:
  /// Comments in braces, and numeric annotations. Their tokens have no text.
  enum class Notes { skip, keep };

  explicit PgnLexer(std::string_view text, Notes notes = Notes::skip)
      : rest_(text), size_(text.size()), notes_(notes), is_utf8_(hornbeam::detail::is_utf8(text)) {}

  /// Where the latest token starts.
  [[nodiscard]] std::size_t line() const { return token_line_; }
  [[nodiscard]] std::size_t token_begin() const { return token_begin_; }
  [[nodiscard]] std::size_t token_end() const { return size_ - rest_.size(); }
  [[nodiscard]] bool after_empty_line() const { return breaks_before_token_ > 1; }

  PgnToken next() {
    using enum PgnToken::Kind;
    const std::size_t previous_line = line_;
    while (!rest_.empty()) {
      token_line_ = line_;
      token_begin_ = token_end();
      breaks_before_token_ = line_ - previous_line;
      const char c = rest_.front();
      if (c == ';' || (c == '%' && at_line_start_)) {
        skip_line();
      } else if (rest_.starts_with(hornbeam::detail::byte_order_mark)) {
        rest_.remove_prefix(3);  // Of a file that was joined to another.
      } else if (c == '{') {
        if (!skip_comment()) return {unclosed_comment};
        if (notes_ == Notes::keep) return {comment};
      } else if (c == '[') {
        return read_tag();
      } else if (c == '$') {
        take(std::min(rest_.find_first_not_of("0123456789", 1), rest_.size()));
        if (notes_ == Notes::keep) return {nag};
      } else if (c == '(' || c == ')') {
        return {take(1) == "(" ? open_variation : close_variation};
      } else if (const std::size_t length = word_length(); length > 0) {
        return {word, plain_text(take(length).substr(0, max_token_bytes + 1))};
      } else {
        skip_character();
      }
    }
    token_begin_ = size_;
    return {};
  }

  void skip_line() { take(std::min(rest_.find_first_of("\r\n"), rest_.size())); }

 private:
  /// The text taken holds no line break.
  std::string_view take(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    at_line_start_ = false;
    return taken;
  }

  void take_into(std::string& text) {
    const std::string_view byte = take(1);
    if (text.size() <= max_token_bytes) text += byte;
  }

  void skip_character() {
    const std::size_t length = line_break(rest_);
    take(length > 0 ? length : rest_.starts_with(no_break_space) ? 2 : 1);
    at_line_start_ = length > 0;
    if (at_line_start_) ++line_;
  }

  [[nodiscard]] std::size_t word_length() const {
    if (rest_.front() == '*') return 1;
    std::size_t length = 0;
    for (; length < rest_.size(); ++length) {
      const char c = rest_[length];
      if (is_letter(c) || is_digit(c)) continue;
      if (static_cast<unsigned char>(c) <= ' ' || one_of(c, "{()[;,$*")) break;
      if (rest_.substr(length).starts_with(no_break_space)) break;
      if (c == '\xA0' && !is_utf8_) break;  // The same in an 8-bit encoding.
    }
    return length;
  }

  /// An unclosed comment ends where the next game starts, so that it spoils only its own game.
  bool skip_comment() {
    while (!rest_.empty() && rest_.front() != '}') {
      if (at_line_start_ && rest_.starts_with("[Event \"")) return false;
      skip_character();
    }
    return take(1) == "}";
  }

  /// Whether a quote, of `length` bytes, is the one before the closing bracket. Many programs do
  /// not escape the quotes within a value.
  [[nodiscard]] bool closes_tag(std::size_t length) const {
    const std::size_t next = rest_.find_first_not_of(" \t", length);
    return next != std::string_view::npos && rest_[next] == ']';
  }

  [[nodiscard]] std::size_t quote_length() const {
    if (rest_.starts_with("\xE2\x80\x9C") || rest_.starts_with("\xE2\x80\x9D")) return 3;
    return rest_.starts_with('"') ? 1 : 0;
  }

  void skip_blanks() {
    while (!rest_.empty() &&
           (one_of(rest_.front(), " \t\xA0") || rest_.starts_with(no_break_space))) {
      skip_character();
    }
  }

  PgnToken read_tag() {
    take(1);
    skip_blanks();
    PgnToken tag{PgnToken::Kind::tag};
    while (!rest_.empty() && rest_.front() > ' ' && !one_of(rest_.front(), "\"]")) {
      if (is_beyond_ascii(rest_.front())) break;
      take_into(tag.text);
    }
    skip_blanks();
    const bool quoted = !take(quote_length()).empty();
    while (!rest_.empty() && line_break(rest_) == 0) {
      if (quoted ? quote_length() > 0 && closes_tag(quote_length()) : rest_.front() == ']') {
        take(rest_.find(']') + 1);
        return tag;
      }
      if (rest_.starts_with("\\\\") || (rest_.starts_with("\\\"") && !ends_line(2))) take(1);
      take_into(tag.value);
    }
    return {PgnToken::Kind::unclosed_tag, tag.text};
  }

  /// Whether only a bracket follows `offset`: a value may end in a backslash that is not escaped.
  [[nodiscard]] bool ends_line(std::size_t offset) const {
    const std::string_view after = rest_.substr(offset);
    return after == "]" || (after.starts_with(']') && line_break(after.substr(1)) > 0);
  }

  std::string_view rest_;
  std::size_t size_;
  Notes notes_;
  bool is_utf8_;
  std::size_t token_begin_ = 0;
  std::size_t line_ = 1;
  std::size_t token_line_ = 1;
  std::size_t breaks_before_token_ = 0;
  bool at_line_start_ = true;
};

}  // namespace hornbeam::chess::detail
