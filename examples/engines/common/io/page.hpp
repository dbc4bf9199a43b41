#pragma once

#include "hornbeam/search/picture/page.hpp"
#include "hornbeam/search/picture/script.hpp"
#include "hornbeam/search/picture/text.hpp"

// A review's page has the look and the boards of the library's picture of a search.
namespace hornbeam::tools {

using hornbeam::detail::page_opening;
using hornbeam::detail::page_style;
using hornbeam::detail::picture_board_script;
using hornbeam::detail::printable;

}  // namespace hornbeam::tools
