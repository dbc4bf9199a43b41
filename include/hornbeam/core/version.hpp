#pragma once

#include <string_view>

namespace hornbeam {

inline constexpr std::string_view library_version = "0.1.0";

}  // namespace hornbeam
