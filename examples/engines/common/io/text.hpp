#pragma once

#include <string>
#include <string_view>

#include "hornbeam/core/number_text.hpp"
#include "hornbeam/io/json_limits.hpp"
#include "hornbeam/io/numbers.hpp"
#include "hornbeam/io/strings.hpp"
#include "hornbeam/io/text.hpp"

// The programs share the library's handling of text and files, so that both have the same limits
// and messages. It has nothing to do with search, so the library does not make it public. Only this
// folder names it, and an engine of your own would use whatever it has already.
namespace hornbeam::tools {

using hornbeam::detail::byte_order_mark;
using hornbeam::detail::check_json_limits;
using hornbeam::detail::decode_text;
using hornbeam::detail::lower_case;
using hornbeam::detail::number_text;
using hornbeam::detail::parse_number;
using hornbeam::detail::path_text;
using hornbeam::detail::quote;
using hornbeam::detail::replacement_character;
using hornbeam::detail::require_text;
using hornbeam::detail::spaces;
using hornbeam::detail::to_path;
using hornbeam::detail::trim;
using hornbeam::detail::valid_utf8;

/// For what is passed on to others, who need not learn the names of the user's folders.
inline std::string without_folders(std::string_view name) {
  return std::string(name.substr(name.find_last_of("/\\") + 1));
}

}  // namespace hornbeam::tools
