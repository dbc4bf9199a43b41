#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "hornbeam/games/go/setup.hpp"

/// Komi and rules, as servers and other programs write and read them in SGF.
namespace hornbeam::go::detail {

/// A private property, for rules that `RU` gives only roughly.
inline constexpr std::string_view exact_rules_property = "XRU";

/// Takes the words off a komi such as "kuro 6 moku han" (Black gives 6.5) in Japanese script.
/// The Nihon Ki-in's records have them in Shift JIS. The headers are ASCII, since MSVC reads them
/// in the system's code page.
inline std::string komi_digits(std::string_view text) {
  for (const std::string_view giver : {"\xE9\xBB\x92", "\x8D\x95"}) {
    if (text.starts_with(giver)) text.remove_prefix(giver.size());
  }
  constexpr std::array<std::pair<std::string_view, std::string_view>, 7> units{{
      {"\xE7\x9B\xAE\xE5\x8D\x8A", ".5"},  // Japanese: moku han.
      {"\xE7\x9B\xAE", ""},
      {"\x96\xDA\x94\xBC", ".5"},  // The same in Shift JIS.
      {"\x96\xDA", ""},
      {"\xEC\xA7\x91\xEB\xB0\x98", ".5"},  // Korean: jip ban.
      {"\xEC\xA7\x91", ""},
      {"points", ""},
  }};
  for (const auto& [unit, fraction] : units) {
    if (!text.ends_with(unit)) continue;
    return std::string(trim(text.substr(0, text.size() - unit.size()))).append(fraction);
  }
  return std::string(text);
}

/// Fox writes hundredths, and Chinese records count komi in stones, which are worth two points.
inline std::optional<float> sgf_komi(std::string_view text, std::string_view application) {
  std::string digits = komi_digits(text);
  std::replace(digits.begin(), digits.end(), ',', '.');
  const std::optional<float> number = parse_number<float>(digits);
  if (!number) return std::nullopt;
  float komi = *number;
  const bool is_fox = application.find("fox") != std::string_view::npos;
  const bool is_ours = application.starts_with("Hornbeam");
  if (std::fmod(komi, 25.0f) == 0 && !is_ours && (is_fox || std::abs(komi) >= 275)) {
    komi = komi == 350 ? 7 : komi / 100;
  }
  if (std::fmod(std::abs(komi), 0.5f) == 0.25f && std::abs(komi) < 4.5f) komi *= 2;
  if (!(std::abs(komi) <= max_komi)) return std::nullopt;
  return std::round(2 * komi) / 2;
}

inline std::optional<Rules> known_rules(std::string_view text) {
  try {
    return parse_rules(text);
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// Beside what `parse_rules` takes: a name with a remark, as in "Chinese, Pair Go" or "Japanese
/// rules", and the names that only records have.
inline std::optional<Rules> sgf_rules(std::string_view text) {
  if (const std::optional<Rules> rules = known_rules(text)) return rules;
  std::string name = squeezed(text.substr(0, text.find_first_of(",(")));
  if (name.ends_with("RULES") || name.ends_with("RULE")) name.erase(name.rfind("RULE"));
  constexpr std::array<std::pair<std::string_view, std::string_view>, 7> names{{
      {"KO", "korean"},
      {"INGGOE", "ing"},
      {"\xE6\x97\xA5\xE6\x9C\xAC", "japanese"},  // Nihon.
      {"\xE4\xB8\xAD\xE5\x9B\xBD", "chinese"},   // Zhongguo.
      {"\xE4\xB8\xAD\xE5\x9C\x8B", "chinese"},   // The same in traditional characters.
      {"\xE9\x9F\xA9\xE5\x9B\xBD", "korean"},    // Hanguo.
      {"\xED\x95\x9C\xEA\xB5\xAD", "korean"},    // Hanguk.
  }};
  for (const auto& [written, preset] : names) {
    const bool is_word = static_cast<unsigned char>(written.front()) < 0x80;
    if (is_word ? name == written : name.starts_with(written)) return parse_rules(preset);
  }
  return known_rules(name);
}

/// The value of `RU`. KaTrain takes a name that it does not know for Japanese, so rules that have
/// no name in common use are written as KataGo's JSON object, which it and KataGo both read.
inline std::string sgf_rules_text(const Rules& rules) {
  // Servers call their Chinese rules with superko just that.
  if (rules == parse_rules("chinese-ogs")) return "Chinese";
  for (const char* name : {"Tromp-Taylor", "Chinese", "Japanese", "AGA", "NZ", "stone_scoring"}) {
    if (rules == parse_rules(name)) return name;
  }
  return rules_json(rules);
}

}  // namespace hornbeam::go::detail
