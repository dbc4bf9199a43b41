#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <string_view>

#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "engines/common/system/console.hpp"

namespace hornbeam::tools {

std::vector<std::string> start_console(int argc, char** argv) {
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on files is then an error, like a full disk.
  return {argv + 1, argv + argc};
}

bool output_is_closed() {
  pollfd output{STDOUT_FILENO, POLLOUT, 0};
  return poll(&output, 1, 0) > 0 && (output.revents & (POLLERR | POLLHUP)) != 0;
}

Window window_of(Stream stream) {
  const int file = stream == Stream::output ? STDOUT_FILENO : STDERR_FILENO;
  const char* kind = std::getenv("TERM");
  if (isatty(file) == 0 || (kind != nullptr && std::string_view(kind) == "dumb")) return {};
  winsize size{};
  if (ioctl(file, TIOCGWINSZ, &size) != 0 || size.ws_col == 0) return {80, 24};
  return {size.ws_col, std::max<std::size_t>(size.ws_row, 2)};
}

}  // namespace hornbeam::tools
