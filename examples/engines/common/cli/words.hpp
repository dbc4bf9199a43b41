#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "engines/common/io/text.hpp"

/// Words and numbers, as flags, configuration files and protocols write them.
namespace hornbeam::tools {

std::vector<std::string_view> split_words(std::string_view text);
std::string join(const std::vector<std::string>& words, std::string_view separator = " ");

// These throw an `Error` that says what was expected and what was found.
std::int64_t parse_integer(std::string_view text, std::int64_t least, std::int64_t most);
double parse_real(std::string_view text, double least, double most);
bool parse_switch(std::string_view text);
/// The index of `text` among the choices, whatever its case.
std::size_t parse_choice(std::string_view text, const std::vector<std::string>& choices);

/// The name that `word` is most likely a slip for, if any is close. Case, `-` and `_` do not count.
std::optional<std::string> nearest_name(std::string_view word,
                                        const std::vector<std::string>& names);
/// "; did you mean 'NAME'?" to end a message with, or nothing if no name is close.
std::string suggestion(std::string_view word, const std::vector<std::string>& names);

/// 0.123 as "12.3%".
std::string percent(double share);
/// 1234567 as "1,234,567".
std::string grouped(std::uint64_t number);

}  // namespace hornbeam::tools
