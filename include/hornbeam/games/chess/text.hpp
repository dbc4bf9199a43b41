#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "hornbeam/io/strings.hpp"

/// What the readers of FEN, EPD, moves and PGN share. None of it depends on the locale.
namespace hornbeam::chess::detail {

using hornbeam::detail::quote;
using hornbeam::detail::spaces;
using hornbeam::detail::to_lower;
using hornbeam::detail::to_upper;
using hornbeam::detail::trim;

inline constexpr std::string_view piece_letters = "PNBRQK";
inline constexpr std::string_view no_break_space = "\xC2\xA0";
inline constexpr std::size_t max_text_megabytes = 256;

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
constexpr bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool is_letter(char c) { return is_lower(c) || is_upper(c); }
constexpr bool is_beyond_ascii(char c) { return static_cast<unsigned char>(c) >= 0x80; }
constexpr bool is_file(char c) { return c >= 'a' && c <= 'h'; }
constexpr bool is_rank(char c) { return c >= '1' && c <= '8'; }
constexpr bool one_of(char c, std::string_view set) {
  return std::find(set.begin(), set.end(), c) != set.end();
}

constexpr bool same_but_for_case(std::string_view a, std::string_view b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](char x, char y) { return to_lower(x) == to_lower(y); });
}

/// Removes and returns the first word of `text`; empty if there is none.
constexpr std::string_view take_word(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
  const std::string_view word = text.substr(0, text.find_first_of(spaces));
  text.remove_prefix(word.size());
  return word;
}

/// The length of the line break that starts `text`: LF, CRLF or a lone CR. Otherwise 0.
constexpr std::size_t line_break(std::string_view text) {
  if (text.starts_with("\r\n")) return 2;
  return text.starts_with('\n') || text.starts_with('\r') ? 1 : 0;
}

inline std::optional<int> to_count(std::string_view word) {
  int value = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error != std::errc{} || end != word.data() + word.size() || value < 0) return std::nullopt;
  return value;
}

/// Undoes what word processors and typesetters do to notation. Windows' 8-bit encodings agree on
/// most of these signs, so the moves of a file in any of them can be read without knowing which.
inline std::string plain_text(std::string_view text) {
  struct Spelling {
    std::u8string_view utf8;
    std::string_view plain;
    std::string_view eight_bit{};
  };
  constexpr Spelling spellings[] = {{u8"\u00A0", " ", "\xA0"},
                                    {u8"\u2010", "-"},
                                    {u8"\u2011", "-"},
                                    {u8"\u2013", "-", "\x96"},
                                    {u8"\u2014", "-", "\x97"},
                                    {u8"\u2212", "-"},
                                    {u8"\u2026", "...", "\x85"},
                                    {u8"\u00BD", "1/2", "\xBD"},
                                    {u8"\u00D7", "x", "\xD7"},
                                    {u8"\u2020", "+", "\x86"},
                                    {u8"\u2021", "#", "\x87"},
                                    {u8"\u201C", "\"", "\x93"},
                                    {u8"\u201D", "\"", "\x94"},
                                    {u8"\uFEFF", ""},
                                    {u8"\u200B", ""}};
  if (std::ranges::none_of(text, is_beyond_ascii)) return std::string(text);
  const bool is_utf8 = hornbeam::detail::is_utf8(text);
  std::string plain;
  while (!text.empty()) {
    std::string_view from = text.substr(0, 1);
    std::string_view to = from;
    for (const auto& [utf8, simple, eight_bit] : spellings) {
      const std::string_view bytes =
          is_utf8 ? std::string_view(reinterpret_cast<const char*>(utf8.data()), utf8.size())
                  : eight_bit;
      if (!bytes.empty() && text.starts_with(bytes)) from = bytes, to = simple;
    }
    plain += to;
    text.remove_prefix(from.size());
  }
  return plain;
}

}  // namespace hornbeam::chess::detail
