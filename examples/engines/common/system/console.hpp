#pragma once

#include <cstddef>
#include <string>
#include <vector>

/// The arguments and the standard streams, alike on every system.
namespace hornbeam::tools {

/// For `main` to call first. Returns the arguments after the program's name, in UTF-8. From then on
/// pipes and files carry the standard streams byte for byte.
std::vector<std::string> start_console(int argc, char** argv);

enum class Stream { output, errors };

struct Window {
  std::size_t columns = 0;  ///< 0 if the stream is no terminal that knows ANSI codes.
  std::size_t rows = 0;
};

Window window_of(Stream stream);

/// Whether standard output is a pipe or a socket whose reader has gone.
bool output_is_closed();

}  // namespace hornbeam::tools
