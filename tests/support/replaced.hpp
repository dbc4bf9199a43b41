#pragma once

#include <string>

#include "support/catch.hpp"

/// `text` with its first `part` changed. The test fails if there is none.
inline std::string replaced(std::string text, const std::string& part, const std::string& by) {
  REQUIRE(text.find(part) != text.npos);
  return text.replace(text.find(part), part.size(), by);
}
