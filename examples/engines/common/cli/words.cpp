#include "engines/common/cli/words.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/ranges.h>

#include "hornbeam/core/error.hpp"

namespace hornbeam::tools {
namespace {

std::string bare_name(std::string_view name) {
  std::string bare = lower_case(name);
  std::erase_if(bare, [](char c) { return c == '-' || c == '_'; });
  return bare;
}

/// The fewest letters to add, drop, change or swap with the next (optimal string alignment).
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::vector<std::size_t>> cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  std::iota(cost[0].begin(), cost[0].end(), std::size_t{0});
  for (std::size_t i = 1; i <= a.size(); ++i) {
    cost[i][0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t change = cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
      cost[i][j] = std::min({change, cost[i - 1][j] + 1, cost[i][j - 1] + 1});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
    }
  }
  return cost[a.size()][b.size()];
}

}  // namespace

std::vector<std::string_view> split_words(std::string_view text) {
  std::vector<std::string_view> words;
  while (!(text = trim(text)).empty()) {
    words.push_back(text.substr(0, text.find_first_of(spaces)));
    text.remove_prefix(words.back().size());
  }
  return words;
}

std::string join(const std::vector<std::string>& words, std::string_view separator) {
  return fmt::to_string(fmt::join(words, separator));
}

std::int64_t parse_integer(std::string_view text, std::int64_t least, std::int64_t most) {
  const std::optional number = parse_number<std::int64_t>(text);
  if (number && *number >= least && *number <= most) return *number;
  const std::string range = least == INT64_MIN  ? ""
                            : most == INT64_MAX ? fmt::format(" of at least {}", least)
                                                : fmt::format(" from {} to {}", least, most);
  throw Error("expected a whole number" + range + ", not " + quote(text));
}

double parse_real(std::string_view text, double least, double most) {
  const std::optional number = parse_number<double>(text);
  if (number && *number >= least && *number <= most) return *number;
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

std::optional<std::string> nearest_name(std::string_view word,
                                        const std::vector<std::string>& names) {
  constexpr std::size_t longest = 100;
  const std::string typed = bare_name(word.substr(0, longest));
  std::optional<std::string> nearest;
  std::size_t least = SIZE_MAX;
  for (const std::string& name : names) {
    const std::string bare = bare_name(name);
    const std::size_t distance = edit_distance(typed, bare);
    // Such as "bench" for "benchmark", or the other way round.
    const bool shares_start = std::min(typed.size(), bare.size()) >= 4 &&
                              (typed.starts_with(bare) || bare.starts_with(typed));
    if (distance >= least || (distance > typed.size() / 3 && !shares_start)) continue;
    nearest = name;
    least = distance;
  }
  return nearest;
}

std::string suggestion(std::string_view word, const std::vector<std::string>& names) {
  const std::optional<std::string> name = nearest_name(word, names);
  return name ? "; did you mean " + quote(*name) + "?" : "";
}

std::string percent(double share) { return fmt::format("{:.1f}%", 100 * share); }

std::string grouped(std::uint64_t number) { return fmt::to_string(fmt::group_digits(number)); }

}  // namespace hornbeam::tools
