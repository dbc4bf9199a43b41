#pragma once

#include <array>
#include <charconv>
#include <string>

namespace hornbeam::detail {

/// The shortest text that reads back as `number`, in any locale.
inline std::string number_text(float number) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number).ptr};
}

}  // namespace hornbeam::detail
