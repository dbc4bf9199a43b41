#pragma once

#include "hornbeam/core/threads.hpp"

/// How the world outside ends a command.
namespace hornbeam::tools {

/// From now on the first Ctrl-C or SIGTERM is only noted, so that the work so far can be saved. A
/// second one ends the process.
void catch_interrupts();
/// The number of the signal that was noted, or 0.
int caught_interrupt();

/// For work whose only result is what it prints. While this lives, the process ends soon after
/// nobody is left to read standard output.
class OutputWatch {
 public:
  OutputWatch();

 private:
  JoiningThread thread_;
};

}  // namespace hornbeam::tools
