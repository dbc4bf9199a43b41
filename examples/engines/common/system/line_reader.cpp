#include "engines/common/system/line_reader.hpp"

#include <utility>

#include "hornbeam/core/error.hpp"

#include "engines/common/io/files.hpp"

namespace hornbeam::tools {

/// Such a stream was saved as a file, so nobody waits for an answer between its lines.
void LineReader::decode_whole_stream(char first) {
  std::istream stream(bytes_);
  const std::string name = "the input";
  decoded_.str(decode_text(first + read_stream(stream, name, 256), name));
  bytes_ = &decoded_;
}

void LineReader::skip_rest_of_line() {
  int byte = bytes_->sbumpc();
  while (!ends_line(byte)) byte = bytes_->sbumpc();
  after_return_ = byte == '\r';
}

std::optional<std::string> LineReader::next() {
  if (std::exchange(within_long_line_, false)) skip_rest_of_line();
  int byte = bytes_->sbumpc();
  if (number_ == 0 && byte >= 0xFE && bytes_->sgetc() == (byte ^ 1)) {  // UTF-16's byte-order mark.
    decode_whole_stream(static_cast<char>(byte));
    byte = bytes_->sbumpc();
  }
  if (after_return_ && byte == '\n') byte = bytes_->sbumpc();
  if (byte < 0) return std::nullopt;
  ++number_;
  std::string line;
  for (; !ends_line(byte); byte = bytes_->sbumpc()) {
    // At once, since the line may never end.
    within_long_line_ = line.size() >= longest_line;
    if (within_long_line_) throw Error("the line is longer than the limit of 16 MB");
    line += static_cast<char>(byte);
  }
  after_return_ = byte == '\r';
  if (number_ == 1) require_text(line, "the input");
  if (line.starts_with(byte_order_mark)) line.erase(0, 3);
  return line;
}

bool LineReader::ready() {
  // What is waiting may be only the second half of a line end.
  return bytes_->in_avail() > (after_return_ ? 2 : 0);
}

}  // namespace hornbeam::tools
