#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "hornbeam/core/error.hpp"
#include "hornbeam/core/random.hpp"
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

/// With our name, so that it can be found again even if a user writes around it.
inline std::string signed_remark(const std::string& remark) {
  check_note_text(remark);
  return std::string(remark_prefix) + remark + '.';
}

/// Stands beside a note, which is ours to remove only while it still has this checksum. It leaves
/// out spaces and SGF's soft line breaks, since other programs break lines anew.
class NoteChecksum {
 public:
  explicit NoteChecksum(std::string_view text = {}) { add(text); }

  void add(std::string_view text) {
    for (const unsigned char c : text) {
      if (c > ' ' && c != '\\') hash_ = combine(hash_, c);
    }
  }

  [[nodiscard]] std::string text() const { return std::to_string(hash_ % 1'000'000); }

 private:
  std::uint64_t hash_ = 0;
};

struct TextSpan {
  std::size_t begin = 0;
  std::size_t end = 0;

  [[nodiscard]] std::size_t size() const { return end - begin; }
  [[nodiscard]] std::string_view of(std::string_view text) const {
    return text.substr(begin, size());
  }
};

/// The first signed remark of a comment, with a space after it. Empty unless it has this checksum.
inline TextSpan find_remark(std::string_view comment, std::string_view checksum) {
  const std::size_t begin = comment.find(trim(remark_prefix));
  NoteChecksum found;
  for (std::size_t at = begin; at < comment.size(); ++at) {
    found.add(comment.substr(at, 1));
    if (comment[at] == '.' && found.text() == checksum)
      return {begin, at + (comment.substr(at).starts_with(". ") ? 2 : 1)};
  }
  return {};
}

/// The one that the text uses.
inline std::string_view line_break_of(std::string_view text) {
  const std::size_t first = text.find('\n');
  if (first == text.npos) return text.find('\r') == text.npos ? "\n" : "\r";
  return text.substr(0, first).ends_with('\r') ? "\r\n" : "\n";
}

}  // namespace hornbeam::detail
