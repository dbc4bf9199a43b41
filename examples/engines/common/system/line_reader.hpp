#pragma once

#include <cstddef>
#include <istream>
#include <optional>
#include <sstream>
#include <string>

namespace hornbeam::tools {

/// Reads a stream line by line, with any kind of line end, without waiting for more than a line.
class LineReader {
 public:
  static constexpr std::size_t longest_line = std::size_t{16} << 20;

  explicit LineReader(std::istream& stream) : bytes_(stream.rdbuf()) {}

  /// Empty at the end of the stream. A line that is too long is skipped, and throws an `Error`.
  std::optional<std::string> next();
  /// Of the last line, from 1.
  [[nodiscard]] std::size_t number() const { return number_; }
  /// Whether more input is known to be there already.
  [[nodiscard]] bool ready();

 private:
  static bool ends_line(int byte) { return byte < 0 || byte == '\n' || byte == '\r'; }

  void decode_whole_stream(char first);
  void skip_rest_of_line();

  std::streambuf* bytes_;
  std::stringbuf decoded_;
  std::size_t number_ = 0;
  bool after_return_ = false;
  bool within_long_line_ = false;
};

}  // namespace hornbeam::tools
