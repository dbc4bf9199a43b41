#include "engines/common/system/progress_bar.hpp"

#include <algorithm>
#include <iostream>

#include "engines/common/cli/words.hpp"
#include "engines/common/system/console.hpp"
#include "engines/common/system/terminal.hpp"

namespace hornbeam::tools {

ProgressBar::ProgressBar() : columns_(window_of(Stream::errors).columns) {}

void ProgressBar::draw(std::uint64_t done, std::uint64_t total, const std::string& rest) const {
  if (!live()) return;
  constexpr std::uint64_t width = 12;
  const std::uint64_t full = total > 0 ? std::min(width * done / total, width) : width;
  const std::string line = "[" + std::string(full, '#') + std::string(width - full, '.') + "] " +
                           std::to_string(done) + "/" + std::to_string(total) + rest;
  std::cerr << "\r" + clip_line(line, columns_ - 1) + "\x1b[K";
}

void ProgressBar::clear() const {
  if (live()) std::cerr << "\r\x1b[K";
}

std::string duration_text(Seconds time) {
  if (time < Seconds(100)) return fmt::format("{:.0f} s", time.count());
  if (time < Seconds(6000)) return fmt::format("{:.0f} min", time.count() / 60);
  return fmt::format("{:.1f} h", time.count() / 3600);
}

}  // namespace hornbeam::tools
