#include "tools/words.hpp"

#include <charconv>

#include <fmt/ranges.h>

#include "hornbeam/core/error.hpp"

namespace hornbeam::tools {
namespace {

template <class Number>
bool read_number(std::string_view text, Number& number) {
  text = trim(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size();
}

}  // namespace

std::vector<std::string_view> split_words(std::string_view text) {
  std::vector<std::string_view> words;
  while (!(text = trim(text)).empty()) {
    words.push_back(text.substr(0, text.find_first_of(hornbeam::detail::spaces)));
    text.remove_prefix(words.back().size());
  }
  return words;
}

std::string join(const std::vector<std::string>& words, std::string_view separator) {
  return fmt::to_string(fmt::join(words, separator));
}

std::int64_t parse_integer(std::string_view text, std::int64_t least, std::int64_t most) {
  std::int64_t number = 0;
  if (read_number(text, number) && number >= least && number <= most) return number;
  const std::string range = least == INT64_MIN  ? ""
                            : most == INT64_MAX ? fmt::format(" of at least {}", least)
                                                : fmt::format(" from {} to {}", least, most);
  throw Error("expected a whole number" + range + ", not " + quote(text));
}

double parse_real(std::string_view text, double least, double most) {
  double number = 0;
  if (read_number(text, number) && number >= least && number <= most) return number;
  throw Error(
      fmt::format("expected a number from {:.7g} to {:.7g}, not {}", least, most, quote(text)));
}

bool parse_switch(std::string_view text) {
  const std::string word = lower_case(trim(text));
  if (word == "true" || word == "on" || word == "yes" || word == "1") return true;
  if (word == "false" || word == "off" || word == "no" || word == "0") return false;
  throw Error("expected true or false, not " + quote(text));
}

std::size_t parse_choice(std::string_view text, const std::vector<std::string>& choices) {
  for (std::size_t i = 0; i < choices.size(); ++i) {
    if (lower_case(choices[i]) == lower_case(trim(text))) return i;
  }
  throw Error("expected one of " + join(choices, ", ") + ", not " + quote(text));
}

std::string percent(double share) { return fmt::format("{:.1f}%", 100 * share); }

std::string grouped(std::uint64_t number) { return fmt::to_string(fmt::group_digits(number)); }

}  // namespace hornbeam::tools
