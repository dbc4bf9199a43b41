#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "hornbeam/core/error.hpp"

namespace hornbeam::detail {

inline constexpr std::size_t max_json_depth = 32;

/// To be called before a parser, to which it leaves all other faults. A parser's callback could do
/// the same, but makes that of nlohmann::json quadratic in the length of a list.
inline void check_json_limits(std::string_view text, std::size_t max_members = SIZE_MAX) {
  std::array<std::size_t, max_json_depth + 1> members{};
  std::size_t depth = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') {
      in_string = !in_string;
    } else if (in_string) {
      at += c == '\\' ? 1 : 0;
    } else if (c == '[' || c == '{') {
      if (depth == max_json_depth) throw Error("the JSON is nested more than 32 deep");
      members[++depth] = 0;
    } else if ((c == ']' || c == '}') && depth > 0) {
      --depth;
    } else if (c == ':' && ++members[depth] > max_members) {
      throw Error("a JSON object has more than the limit of " + std::to_string(max_members) +
                  " fields");
    }
  }
}

}  // namespace hornbeam::detail
