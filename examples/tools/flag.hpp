#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tools/words.hpp"

namespace hornbeam::tools {

/// One setting: `--name VALUE` on the command line, `name = VALUE` in a configuration file.
/// The functions below make flags that write to a variable, which must outlive them.
struct Flag {
  std::string name{};
  std::string value{};  ///< What the help calls the value, such as "FILE". Empty for a switch.
  std::string help{};
  std::function<void(std::string_view)> set{};  ///< Throws an `Error` and changes nothing if bad.
  bool positional = false;                      ///< Given bare, as in `analyze FILE`.
  bool required = false;
  std::function<std::string()> get{};  ///< The value as it stands: in the help, the default.
  std::string group{};                 ///< The heading that it has in the help.
  bool hidden = false;                 ///< Listed only by `--help --show-hidden`.
};

template <class Number>
std::string default_text(Number number) {
  return fmt::to_string(number);
}

template <class Number>
std::string default_text(const std::optional<Number>& number) {
  return number ? fmt::to_string(*number) : "";
}

inline Flag switch_flag(std::string name, std::string help, bool& target) {
  return {.name = std::move(name),
          .help = std::move(help),
          .set = [&target](std::string_view text) { target = parse_switch(text); },
          .get = [&target] { return fmt::to_string(target); }};
}

inline Flag text_flag(std::string name, std::string value, std::string help, std::string& target) {
  return {.name = std::move(name),
          .value = std::move(value),
          .help = std::move(help),
          .set = [&target](std::string_view text) { target = text; },
          .get = [&target] { return target; }};
}

/// The target may be a `std::optional`, as may that of `real_flag`.
template <class Integer>
Flag integer_flag(std::string name, std::string value, std::string help, Integer& target,
                  std::int64_t least, std::int64_t most) {
  const auto set = [=, &target](std::string_view text) {
    target = static_cast<Integer>(parse_integer(text, least, most));
  };
  return {.name = std::move(name),
          .value = std::move(value),
          .help = std::move(help),
          .set = set,
          .get = [&target] { return default_text(target); }};
}

template <class Real>
Flag real_flag(std::string name, std::string value, std::string help, Real& target, double least,
               double most) {
  const auto set = [=, &target](std::string_view text) {
    target = static_cast<Real>(parse_real(text, least, most));
  };
  return {.name = std::move(name),
          .value = std::move(value),
          .help = std::move(help),
          .set = set,
          .get = [&target] { return default_text(target); }};
}

inline Flag choice_flag(std::string name, std::string help, std::string& target,
                        const std::vector<std::string>& choices) {
  Flag flag = text_flag(std::move(name), join(choices, "|"), std::move(help), target);
  flag.set = [=, &target](std::string_view text) { target = choices[parse_choice(text, choices)]; };
  return flag;
}

/// Appends `flags` to `list`, under a heading of the help. One heading may be used again and again.
inline void add_group(std::vector<Flag>& list, const std::string& group, std::vector<Flag> flags) {
  for (Flag& flag : flags) list.emplace_back(std::move(flag)).group = group;
}

inline Flag positional(Flag flag) {
  flag.positional = true;
  return flag;
}

inline Flag required(Flag flag) {
  flag.required = true;
  return flag;
}

}  // namespace hornbeam::tools
