#pragma once

#include <cstdint>
#include <functional>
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

inline Flag switch_flag(std::string name, std::string help, bool& target) {
  return {std::move(name), "", std::move(help),
          [&target](std::string_view text) { target = parse_switch(text); }};
}

inline Flag text_flag(std::string name, std::string value, std::string help, std::string& target) {
  return {std::move(name), std::move(value), std::move(help),
          [&target](std::string_view text) { target = text; }};
}

template <class Integer>
Flag integer_flag(std::string name, std::string value, std::string help, Integer& target,
                  std::int64_t least, std::int64_t most) {
  return {std::move(name), std::move(value), std::move(help), [=, &target](std::string_view text) {
            target = static_cast<Integer>(parse_integer(text, least, most));
          }};
}

template <class Real>
Flag real_flag(std::string name, std::string value, std::string help, Real& target, double least,
               double most) {
  return {std::move(name), std::move(value), std::move(help), [=, &target](std::string_view text) {
            target = static_cast<Real>(parse_real(text, least, most));
          }};
}

inline Flag choice_flag(std::string name, std::string help, std::string& target,
                        const std::vector<std::string>& choices) {
  return {std::move(name), join(choices, "|"), std::move(help),
          [=, &target](std::string_view text) { target = choices[parse_choice(text, choices)]; }};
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
