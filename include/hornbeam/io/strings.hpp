#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include "hornbeam/io/text.hpp"

/// None of this depends on the locale.
namespace hornbeam::detail {

inline constexpr std::string_view spaces = " \t\r\n\v\f";

constexpr std::string_view trim(std::string_view text, std::string_view unwanted = spaces) {
  text.remove_prefix(std::min(text.find_first_not_of(unwanted), text.size()));
  return text.substr(0, text.find_last_not_of(unwanted) + 1);
}

constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }
constexpr char to_upper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 32) : c; }

inline std::string lower_case(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), to_lower);
  return lower;
}

inline std::string upper_case(std::string_view text) {
  std::string upper(text);
  std::ranges::transform(upper, upper.begin(), to_upper);
  return upper;
}

/// A user's text for a message: in quotes, on one line, valid UTF-8 and not too long.
inline std::string quote(std::string_view text) {
  constexpr std::size_t longest = 100;
  std::string shown = '\'' + valid_utf8(text.substr(0, longest));
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' ' || c == 127; }, '?');
  return shown + (text.size() > longest ? "...'" : "'");
}

}  // namespace hornbeam::detail
