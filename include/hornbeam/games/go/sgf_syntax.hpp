#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hornbeam/games/go/move.hpp"
#include "hornbeam/io/text.hpp"

namespace hornbeam::go::detail {

/// One value of a property, still escaped.
struct SgfValue {
  std::string name;
  std::string_view text;
  std::size_t node = 0;  ///< Counted along the main line.
  std::size_t line = 0;
};

/// A parenthesis, a semicolon or a whole property, by its offsets in the text.
struct SgfToken {
  std::string name{};
  std::size_t begin = 0;
  std::size_t end = 0;
  std::size_t values = 0;
  std::size_t value_begin = 0;  ///< Of the first value, within its brackets.
  std::size_t value_end = 0;
};

/// Finds the games of a collection and the values on each one's main line. That line takes the
/// first variation at every fork, so it is simply all that precedes the game's first `)`. The rest
/// is only counted through, and nesting costs neither stack nor memory.
class SgfScanner {
 public:
  static constexpr std::size_t max_values = 1'000'000;

  explicit SgfScanner(std::string_view text)
      : text_(text), rest_(text), is_utf8_(hornbeam::detail::is_utf8(text)) {}

  [[nodiscard]] std::size_t line() const { return line_; }
  [[nodiscard]] std::size_t offset() const { return text_.size() - rest_.size(); }

  /// Skips mail headers and the like. False at the end of the text.
  bool find_game() {
    for (; !rest_.empty(); advance(1)) {
      if (rest_.front() != '(') continue;
      if (at_node() || starts_property(skip(rest_.substr(1), spaces))) return true;
    }
    return false;
  }

  /// Whether the game that was found starts with `(;`, as it should.
  [[nodiscard]] bool at_node() const { return skip(rest_.substr(1), spaces).starts_with(';'); }

  /// Reads the game that `find_game` found. It is left behind even if this throws.
  std::vector<SgfValue> read_game() {
    values_.clear();
    fault_.clear();
    name_.clear();
    node_ = 0;
    on_main_line_ = true;
    std::size_t depth = 0;
    do {
      if (rest_.empty()) throw Error("the text ends before the game's closing ')'");
      if (rest_.front() == '(') ++depth;
      if (rest_.front() == ')') --depth;
      read_token();
    } while (depth > 0);
    if (!fault_.empty()) throw Error(fault_);
    return std::move(values_);
  }

  /// Of the game that starts there, with its variations.
  std::vector<SgfToken> tokens_at(std::size_t offset) {
    if (offset >= text_.size() || text_[offset] != '(')
      throw Error("no game of this SGF starts at the offset " + std::to_string(offset));
    rest_ = text_.substr(offset);
    tokens_.emplace();
    read_game();
    return *std::exchange(tokens_, std::nullopt);
  }

 private:
  /// With the bytes of a no-break space, which comes with records copied from a web page.
  static constexpr std::string_view spaces = " \t\r\n\v\f\xC2\xA0";

  static bool is_letter(char c) { return (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z'); }
  static std::size_t word_length(std::string_view text) {
    return std::find_if_not(text.begin(), text.end(), is_letter) - text.begin();
  }
  static std::string_view skip(std::string_view text, std::string_view set) {
    return text.substr(std::min(text.find_first_not_of(set), text.size()));
  }
  static bool starts_property(std::string_view text) {
    const std::size_t length = word_length(text);
    return length > 0 && skip(text.substr(length), spaces).starts_with('[');
  }

  /// Old files spell `SZ` as `SiZe`, and people type `sz`.
  static std::string short_name(std::string_view word) {
    std::string name(word);
    std::erase_if(name, [](char c) { return c >= 'a'; });
    return (name.empty() ? upper_case(word) : name).substr(0, 15);
  }

  void advance(std::size_t count) {
    line_ += std::count(rest_.begin(), rest_.begin() + count, '\n');
    rest_.remove_prefix(count);
  }

  void fail(const std::string& cause) {
    if (on_main_line_) fault_ = "line " + std::to_string(line_) + ": " + cause;
    on_main_line_ = false;
  }

  void read_token() {
    const char c = rest_.front();
    if (c == '[') return read_value();
    if (is_letter(c)) {
      const std::string_view word = rest_.substr(0, word_length(rest_));
      name_ = short_name(word);
      name_begin_ = offset();
      const bool is_move = name_ == "B" || name_ == "W";
      if (is_move && !starts_property(rest_)) fail("the move " + quote(word) + " has no value");
      return advance(word.size());
    }
    if (c == ';' || c == '(' || c == ')') {
      name_.clear();
      if (tokens_) tokens_->push_back({std::string(1, c), offset(), offset() + 1});
    }
    if (c == ';' && !values_.empty()) ++node_;
    if (c == ')') on_main_line_ = false;
    advance(1);
  }

  void read_value() {
    const std::size_t end = value_end();
    if (end == std::string_view::npos) {
      const std::string place = "line " + std::to_string(line_);
      advance(rest_.size());
      throw Error(place + ": the text ends inside a value of " + quote(name_));
    }
    if (name_.empty()) fail("the value " + quote(rest_.substr(1, end - 1)) + " has no property");
    if (values_.size() == max_values) fail("the main line has more than a million values");
    if (on_main_line_) values_.push_back({name_, rest_.substr(1, end - 1), node_, line_});
    if (tokens_) add_value_to_tokens(offset() + 1, offset() + end);
    advance(end + 1);
  }

  void add_value_to_tokens(std::size_t begin, std::size_t end) {
    if (name_.empty() || tokens_->back().begin != name_begin_) {
      tokens_->push_back({.name = name_,
                          .begin = name_.empty() ? offset() : name_begin_,
                          .value_begin = begin,
                          .value_end = end});
    }
    ++tokens_->back().values;
    tokens_->back().end = end + 1;
  }

  /// In Shift JIS, GBK and Big5 the second byte of a character may look like `\` or `]`, and files
  /// often do not name their encoding. So after a byte that could start such a character, a bracket
  /// ends the value exactly if SGF goes on behind it, or no other bracket does.
  [[nodiscard]] std::size_t value_end() const {
    std::size_t end = rest_.find(']');
    for (; end != std::string_view::npos; end = rest_.find(']', end + 1)) {
      const std::size_t before = rest_.find_last_not_of('\\', end - 1);
      if (is_utf8_ || static_cast<unsigned char>(rest_[before]) < 0x80) {
        if ((end - before) % 2 == 1) break;
      } else {
        const std::string_view after = skip(rest_.substr(end + 1), " \t\r\n;()\x1A");
        if (after.empty() || after.starts_with('[') || starts_property(after)) break;
        if (after.find(']') == std::string_view::npos) break;  // Only a footer follows.
      }
    }
    return end;
  }

  std::string_view text_;
  std::string_view rest_;
  bool is_utf8_;
  std::size_t line_ = 1;
  std::vector<SgfValue> values_;
  std::optional<std::vector<SgfToken>> tokens_;  ///< Only if they are asked for.
  std::string name_;
  std::size_t name_begin_ = 0;
  std::string fault_;
  std::size_t node_ = 0;
  bool on_main_line_ = true;
};

/// The bytes of a value, with plain line ends and without escapes.
inline std::string sgf_unescaped(std::string_view value) {
  std::string text;
  bool escaped = false;
  for (std::size_t i = 0; i < value.size(); ++i) {
    if (value[i] == '\r' && value.substr(i).starts_with("\r\n")) continue;
    const char c = value[i] == '\r' ? '\n' : value[i];
    const bool is_soft_break = escaped && c == '\n';
    escaped = !escaped && c == '\\';
    if (!escaped && !is_soft_break) text += c;
  }
  return text;
}

inline std::string sgf_point_text(Move move) {
  if (move.is_pass()) return "[]";
  return {'[', static_cast<char>('a' + move.x), static_cast<char>('a' + move.y), ']'};
}

/// `[text]`, such that nothing in the text can end the value.
inline std::string sgf_escaped(std::string_view text) {
  std::string value = "[";
  for (const char c : hornbeam::detail::valid_utf8(text)) {
    if (c == ']' || c == '\\') value += '\\';
    value += c;
  }
  return value + ']';
}

}  // namespace hornbeam::go::detail
