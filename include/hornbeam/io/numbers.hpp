#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>

#include "hornbeam/io/strings.hpp"

/// `parse_number` reads a whole text as a finite decimal number, in any locale. Spaces may surround
/// it, and it may have a plus sign.
namespace hornbeam::detail {

constexpr std::string_view without_plus(std::string_view text) {
  return text.substr(text.starts_with('+') && !text.starts_with("+-") ? 1 : 0);
}

template <std::integral Number>
std::optional<Number> parse_integer(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return number;
}

template <std::integral Number>
std::optional<Number> parse_number(std::string_view text) {
  return parse_integer<Number>(without_plus(trim(text)));
}

/// libc++ has no `from_chars` for these, and `strtod` takes its decimal point from the locale. So
/// the point is left out: 1.25e3 is read as 125e1.
template <std::floating_point Number>
std::optional<Number> parse_number(std::string_view text) {
  text = without_plus(trim(text));
  const auto mark = std::ranges::find_if(text, [](char c) { return to_lower(c) == 'e'; });
  std::string digits(text.begin(), mark);
  std::optional<std::int64_t> exponent = 0;
  if (mark != text.end())
    exponent = parse_integer<int>(without_plus(text.substr(digits.size() + 1)));
  if (!exponent) return std::nullopt;
  if (const std::size_t point = digits.find('.'); point != std::string::npos)
    *exponent -= static_cast<std::int64_t>(digits.erase(point, 1).size() - point);

  const auto first = digits.begin() + (text.starts_with('-') ? 1 : 0);
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  if (first == digits.end() || !std::all_of(first, digits.end(), is_digit)) return std::nullopt;
  digits.append(1, 'e').append(std::to_string(*exponent));
  const Number number = std::same_as<Number, float> ? std::strtof(digits.c_str(), nullptr)
                                                    : std::strtod(digits.c_str(), nullptr);
  return std::isfinite(number) ? std::optional(number) : std::nullopt;
}

}  // namespace hornbeam::detail
