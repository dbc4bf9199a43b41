#pragma once

#include <cstddef>
#include <string>

#include "hornbeam/core/skipped.hpp"

// What the readers of PGN and of EPD share.
namespace hornbeam::chess::detail {

inline constexpr std::size_t max_records = 1'000'000;

inline std::string at_line(const std::string& name, std::size_t line) {
  return name + ": line " + std::to_string(line) + ": ";
}

}  // namespace hornbeam::chess::detail
