#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include "hornbeam/core/error.hpp"
#include "hornbeam/io/strings.hpp"

/// What the writers of notes into PGN and into SGF share.
namespace hornbeam::detail {

inline constexpr std::string_view remark_prefix = "Hornbeam: ";

/// Notes are ASCII without the formats' own signs, so they suit a file in any encoding.
inline void check_note_text(std::string_view text, std::string_view signs = "") {
  const auto is_unfit = [&](char c) {
    const bool is_printable = c >= ' ' && c <= '~';
    return !is_printable || std::string_view("{}[]\\").find(c) != text.npos ||
           signs.find(c) != text.npos;
  };
  if (std::ranges::none_of(text, is_unfit)) return;
  throw Error("the note " + quote(text) + " must be printable ASCII without any of {}[]\\" +
              std::string(signs));
}

/// One sentence with our name, so that it can be found again even if a user writes around it.
inline std::string signed_remark(const std::string& remark) {
  check_note_text(remark);
  if (remark.find(". ") != remark.npos)
    throw Error("the remark " + quote(remark) + " must be a single sentence");
  return std::string(remark_prefix) + remark + '.';
}

struct TextSpan {
  std::size_t begin = 0;
  std::size_t end = 0;

  [[nodiscard]] std::size_t size() const { return end - begin; }
  [[nodiscard]] std::string_view of(std::string_view text) const {
    return text.substr(begin, size());
  }
};

/// The first signed remark of a comment, with the space after it. Empty if there is none. Another
/// program may have broken its line.
inline TextSpan find_remark(std::string_view comment) {
  const std::size_t begin = comment.find(trim(remark_prefix));
  for (std::size_t at = begin; at < comment.size(); ++at) {
    if (comment[at] != '.') continue;
    const std::size_t end = std::min(comment.find_first_not_of(spaces, at + 1), comment.size());
    if (end > at + 1 || end == comment.size()) return {begin, end};
  }
  return {};
}

/// The one that the text uses.
inline std::string_view line_break_of(std::string_view text) {
  const std::size_t first = text.find('\n');
  return first != text.npos && text.substr(0, first).ends_with('\r') ? "\r\n" : "\n";
}

}  // namespace hornbeam::detail
