#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace hornbeam::tools {

/// Aligns rows of cells: the first and, if `last_is_text`, the last column to the left, and the
/// others to the right.
std::vector<std::string> align_table(const std::vector<std::vector<std::string>>& rows,
                                     bool last_is_text = false);

/// Cuts a line of UTF-8 to so many characters, between words where it can. ANSI colours count for
/// nothing.
std::string clip_line(std::string_view line, std::size_t width);

/// A user's text on one line, with nothing in it that could steer a terminal.
std::string harmless_line(std::string_view text);

/// A block of standard output that a terminal redraws in place. Elsewhere only its last state
/// shows.
class LiveBlock {
 public:
  LiveBlock();

  [[nodiscard]] bool live() const { return live_; }
  [[nodiscard]] bool colour() const { return colour_; }

  void update(const std::vector<std::string>& lines);
  /// Prints the lines for good; a new block starts below them.
  void finish(const std::vector<std::string>& lines);

 private:
  void draw(const std::vector<std::string>& lines, bool last);

  bool live_ = false;
  bool colour_ = false;
  std::size_t drawn_ = 0;
};

}  // namespace hornbeam::tools
