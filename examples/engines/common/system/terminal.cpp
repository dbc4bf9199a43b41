#include "engines/common/system/terminal.hpp"

#include <algorithm>
#include <cstdlib>
#include <iostream>

#include "engines/common/io/text.hpp"
#include "engines/common/system/console.hpp"

namespace hornbeam::tools {

std::vector<std::string> align_table(const std::vector<std::vector<std::string>>& rows,
                                     bool last_is_text) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::vector<std::string> lines;
  for (const auto& row : rows) {
    std::string& line = lines.emplace_back();
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::size_t padding = widths[i] - row[i].size();
      if (i > 0) line.append(last_is_text && i + 1 == widths.size() ? 2 : 2 + padding, ' ');
      line += row[i];
      if (i == 0) line.append(padding, ' ');
    }
  }
  return lines;
}

std::string clip_line(std::string_view line, std::size_t width) {
  std::size_t shown = 0;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line[at] == '\x1b') {
      at = std::min(line.find('m', at), line.size());
    } else if ((line[at] & 0xC0) != 0x80 && shown++ == width) {
      const bool coloured = line.find('\x1b') != line.npos;
      if (coloured) return std::string(line.substr(0, at)) + "\x1b[0m";
      return std::string(line.substr(0, std::min(line.rfind(' ', at), at)));
    }
  }
  return std::string(line);
}

std::string harmless_line(std::string_view text) {
  std::string line;
  for (const char c : valid_utf8(text)) {
    const auto byte = static_cast<unsigned char>(c);
    // U+0080 to U+009F are controls too.
    const bool is_high_control = line.ends_with('\xC2') && byte < 0xA0;
    if (is_high_control) line.pop_back();
    line += byte < ' ' || byte == 127 || is_high_control ? ' ' : c;
  }
  return line;
}

LiveBlock::LiveBlock()
    : live_(window_of(Stream::output).columns > 0),
      colour_(live_ && std::getenv("NO_COLOR") == nullptr) {}

void LiveBlock::update(const std::vector<std::string>& lines) {
  if (live_) draw(lines, false);
}

void LiveBlock::finish(const std::vector<std::string>& lines) {
  if (live_) return draw(lines, true);
  for (const std::string& line : lines) std::cout << line << '\n';
  std::cout.flush();
}

void LiveBlock::draw(const std::vector<std::string>& lines, bool last) {
  // The cursor cannot go back over lines that wrapped or scrolled away.
  const Window size = window_of(Stream::output);
  const std::size_t count = last ? lines.size() : std::min(lines.size(), size.rows - 1);
  std::string text = drawn_ > 0 ? "\r\x1b[" + std::to_string(drawn_) + "A" : "";
  for (std::size_t i = 0; i < count; ++i)
    text += clip_line(lines[i], size.columns - 1) + "\x1b[K\n";
  std::cout << text << "\x1b[J" << std::flush;
  drawn_ = last ? 0 : count;
}

}  // namespace hornbeam::tools
