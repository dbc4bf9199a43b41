#pragma once

#include <iostream>
#include <string>

namespace hornbeam::go_engine {

/// To standard error, in one piece. Lizzie reads it mixed with the replies, so a line must not
/// begin as one of those does: with `=`, `?`, `info` or `play`.
inline void log_line(const std::string& line) { std::cerr << line + '\n'; }

}  // namespace hornbeam::go_engine
