#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "hornbeam/core/seconds.hpp"

namespace hornbeam::tools {

/// A line on standard error that a terminal redraws.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  /// Without a terminal, nothing is drawn.
  [[nodiscard]] bool live() const { return columns_ > 0; }
  void draw(std::uint64_t done, std::uint64_t total, const std::string& rest) const;
  /// Before anything else is written there.
  void clear() const;

 private:
  std::size_t columns_;
};

/// Such as "12 min".
std::string duration_text(Seconds time);

}  // namespace hornbeam::tools
