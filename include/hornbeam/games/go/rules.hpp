#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "hornbeam/core/error.hpp"
#include "hornbeam/games/go/move.hpp"

namespace hornbeam::go {

enum class Ko : std::uint8_t { simple, positional, situational };
enum class Scoring : std::uint8_t { area, territory };
/// `seki`: points in seki belong to nobody. `all`: each living group also pays for two eyes.
enum class Tax : std::uint8_t { none, seki, all };
/// What White gets for N handicap stones.
enum class HandicapBonus : std::uint8_t { zero, n, n_minus_one };

/// KataGo's family of rules. The defaults are Tromp-Taylor's. Komi belongs to the position.
struct Rules {
  Ko ko = Ko::positional;
  Scoring scoring = Scoring::area;
  Tax tax = Tax::none;
  bool suicide = true;  ///< Of two or more stones; that of one stone is never legal.
  bool button = false;  ///< The first pass earns half a point. For area scoring only.
  HandicapBonus handicap_bonus = HandicapBonus::zero;
  bool friendly_pass = false;  ///< Players may pass before dead stones are captured.

  friend constexpr bool operator==(const Rules&, const Rules&) = default;
};

namespace detail {

struct Preset {
  std::string_view name;
  std::string_view aliases;  ///< As `squeezed` gives them, each between spaces.
  Rules rules;
  float komi;
};

constexpr Rules area_rules(Ko ko, bool suicide, HandicapBonus bonus, bool button = false) {
  return {ko, Scoring::area, Tax::none, suicide, button, bonus, true};
}

constexpr Rules taxed_rules(Scoring scoring, Tax tax) {
  return {Ko::simple, scoring, tax, false, false, HandicapBonus::zero, scoring == Scoring::area};
}

inline constexpr std::array<Preset, 10> presets{{
    {"tromp-taylor", " TT ", {}, 7.5f},
    {"chinese", " CN ", area_rules(Ko::simple, false, HandicapBonus::n), 7.5f},
    {"chinese-ogs", " CHINESEKGS ", area_rules(Ko::positional, false, HandicapBonus::n), 7.5f},
    {"japanese", " KOREAN JP JPN KR ", taxed_rules(Scoring::territory, Tax::seki), 6.5f},
    {"aga", " BGA FRENCH ", area_rules(Ko::situational, false, HandicapBonus::n_minus_one), 7.5f},
    {"aga-button", "", area_rules(Ko::situational, false, HandicapBonus::n_minus_one, true), 7},
    {"new-zealand", " NZ ", area_rules(Ko::situational, true, HandicapBonus::zero), 7},
    {"stone-scoring", " ANCIENTAREA ", taxed_rules(Scoring::area, Tax::all), 7.5f},
    {"ancient-territory", "", taxed_rules(Scoring::territory, Tax::all), 6.5f},
    {"ing", " GOE ", area_rules(Ko::positional, true, HandicapBonus::zero), 7.5f},
}};

inline constexpr std::array<std::string_view, 3> ko_words{"SIMPLE", "POSITIONAL", "SITUATIONAL"};
inline constexpr std::array<std::string_view, 2> scoring_words{"AREA", "TERRITORY"};
inline constexpr std::array<std::string_view, 3> tax_words{"NONE", "SEKI", "ALL"};
inline constexpr std::array<std::string_view, 3> bonus_words{"0", "N", "N-1"};
inline constexpr std::array<std::string_view, 4> truth_words{"false", "true", "0", "1"};

/// In capitals, without what people put between words.
inline std::string squeezed(std::string_view text) {
  std::string word = upper_case(text);
  std::erase_if(word, [](char c) {
    return std::string_view(" \t\r\n\"-_").find(c) != std::string_view::npos;
  });
  return word;
}

template <std::size_t N>
std::size_t choose(std::string_view key, std::string_view value,
                   const std::array<std::string_view, N>& words) {
  std::string list;
  for (std::size_t i = 0; i < N; ++i) {
    if (squeezed(words[i]) == squeezed(value)) return i;
    list.append(i == 0 ? "" : ", ").append(words[i]);
  }
  throw Error("the rule " + quote(key) + " cannot be " + quote(value) + "; use one of " + list);
}

inline void assign_rule(Rules& rules, std::string_view key, std::string_view value) {
  const std::string name = squeezed(key);
  if (name == "KO") {
    rules.ko = static_cast<Ko>(choose(key, value, ko_words));
  } else if (name == "SCORING" || name == "SCORE") {
    rules.scoring = static_cast<Scoring>(choose(key, value, scoring_words));
  } else if (name == "TAX") {
    rules.tax = static_cast<Tax>(choose(key, value, tax_words));
  } else if (name == "SUICIDE" || name == "SUI") {
    rules.suicide = choose(key, value, truth_words) % 2 == 1;
  } else if (name == "HASBUTTON" || name == "BUTTON") {
    rules.button = choose(key, value, truth_words) % 2 == 1;
  } else if (name == "WHITEHANDICAPBONUS" || name == "WHB") {
    rules.handicap_bonus = static_cast<HandicapBonus>(choose(key, value, bonus_words));
  } else if (name == "FRIENDLYPASSOK" || name == "FPOK") {
    rules.friendly_pass = choose(key, value, truth_words) % 2 == 1;
  } else {
    throw Error("there is no rule " + quote(key) +
                "; the rules are ko, scoring, tax, suicide, "
                "hasButton, whiteHandicapBonus and friendlyPassOk");
  }
}

inline Rules checked(Rules rules) {
  if (rules.button && rules.scoring != Scoring::area) throw Error("the button needs area scoring");
  return rules;
}

/// Rules that are given key by key, and the komi that may come with them.
struct WrittenRules {
  Rules rules{};
  std::optional<std::string_view> komi{};
  bool has_tax = false;

  void assign(std::string_view key, std::string_view value) {
    if (squeezed(key) == "KOMI") {
      komi = value;
      return;
    }
    assign_rule(rules, key, value);
    has_tax |= squeezed(key) == "TAX";
    if (!has_tax) rules.tax = rules.scoring == Scoring::territory ? Tax::seki : Tax::none;
  }
};

/// The members of a JSON object that holds only words, numbers and truth values.
inline WrittenRules rules_from_members(std::string_view members) {
  constexpr std::string_view junk = " \t\r\n\"";
  WrittenRules written;
  while (!trim(members).empty()) {
    const std::string_view member = members.substr(0, members.find(','));
    const std::size_t colon = member.find(':');
    if (colon == member.npos) throw Error("the rule " + quote(trim(member)) + " has no value");
    written.assign(trim(member.substr(0, colon), junk), trim(member.substr(colon + 1), junk));
    members.remove_prefix(std::min(member.size() + 1, members.size()));
  }
  return written;
}

/// `koSIMPLEscoreAREAtaxNONEsui0`: keys in small letters, each followed by its value.
inline WrittenRules rules_from_compact(std::string_view text) {
  constexpr std::string_view lower_case_letters = "abcdefghijklmnopqrstuvwxyz";
  WrittenRules written;
  while (!text.empty()) {
    const std::size_t value = std::min(text.find_first_not_of(lower_case_letters), text.size());
    const std::size_t end = std::min(text.find_first_of(lower_case_letters, value), text.size());
    written.assign(text.substr(0, value), text.substr(value, end - value));
    text.remove_prefix(end);
  }
  return written;
}

inline WrittenRules read_rules(std::string_view text) {
  text = trim(text);
  if (text.starts_with('{') && text.ends_with('}')) {
    return rules_from_members(text.substr(1, text.size() - 2));
  }
  const std::string name = squeezed(text);
  std::string list;
  for (const Preset& preset : presets) {
    const bool is_alias = preset.aliases.find(" " + name + " ") != text.npos;
    if (is_alias || name == squeezed(preset.name)) return {preset.rules};
    list.append(list.empty() ? "" : ", ").append(preset.name);
  }
  if (text.starts_with("ko") && text.find("scor") != text.npos) return rules_from_compact(text);
  throw Error("unknown rules " + quote(text) + "; use one of " + list);
}

inline const Preset* preset_of(const Rules& rules) {
  for (const Preset& preset : presets) {
    if (preset.rules == rules) return &preset;
  }
  return nullptr;
}

template <class Enum, std::size_t N>
std::string word_of(Enum value, const std::array<std::string_view, N>& words) {
  return std::string(words[static_cast<std::size_t>(value)]);
}

}  // namespace detail

/// Reads a preset's name in any case and spacing (`New Zealand`, `stone_scoring`), KataGo's JSON
/// object, or the compact form that it writes into SGF files. Absent keys are as in Tromp-Taylor,
/// but territory scoring brings the seki tax. A komi among the keys is left to `komi_in_rules`.
inline Rules parse_rules(std::string_view text) {
  return detail::checked(detail::read_rules(text).rules);
}

/// `rules` with one key of KataGo's JSON object changed.
[[nodiscard]] inline Rules with_rule(Rules rules, std::string_view key, std::string_view value) {
  detail::assign_rule(rules, key, value);
  return detail::checked(rules);
}

/// KataGo's JSON object, on one line.
inline std::string rules_json(const Rules& rules) {
  using detail::word_of;
  return R"({"friendlyPassOk":)" + word_of(rules.friendly_pass, detail::truth_words) +
         R"(,"hasButton":)" + word_of(rules.button, detail::truth_words) +  //
         R"(,"ko":")" + word_of(rules.ko, detail::ko_words) +               //
         R"(","scoring":")" + word_of(rules.scoring, detail::scoring_words) + R"(","suicide":)" +
         word_of(rules.suicide, detail::truth_words) +            //
         R"(,"tax":")" + word_of(rules.tax, detail::tax_words) +  //
         R"(","whiteHandicapBonus":")" + word_of(rules.handicap_bonus, detail::bonus_words) + "\"}";
}

/// The preset's name, or else the compact form.
inline std::string rules_text(const Rules& rules) {
  using detail::word_of;
  if (const detail::Preset* preset = detail::preset_of(rules)) return std::string(preset->name);
  std::string text = "ko" + word_of(rules.ko, detail::ko_words) + "score" +
                     word_of(rules.scoring, detail::scoring_words) + "tax" +
                     word_of(rules.tax, detail::tax_words) + (rules.suicide ? "sui1" : "sui0");
  if (rules.button) text += "button1";
  if (rules.handicap_bonus != HandicapBonus::zero) {
    text += "whb" + word_of(rules.handicap_bonus, detail::bonus_words);
  }
  return rules.friendly_pass ? text + "fpok1" : text;
}

/// The komi of an even game under these rules.
inline float usual_komi(const Rules& rules) {
  if (const detail::Preset* preset = detail::preset_of(rules)) return preset->komi;
  return rules.scoring == Scoring::territory ? 6.5f : rules.button ? 7 : 7.5f;
}

}  // namespace hornbeam::go
