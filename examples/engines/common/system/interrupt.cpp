#include "engines/common/system/interrupt.hpp"

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdlib>

#include "engines/common/system/console.hpp"

namespace hornbeam::tools {
namespace {

std::atomic<int> noted_signal = 0;

void watch_output(const StopToken& stop) {
  // Two looks in a row, so that a program that was told to quit has time to do so by itself.
  for (int looks = 0; !stop.stop_requested(); looks = output_is_closed() ? looks + 1 : 0) {
    if (looks == 2) std::_Exit(1);
    wait_for_stop(stop, std::chrono::milliseconds(500));
  }
}

}  // namespace

void catch_interrupts() {
  for (const int number : {SIGINT, SIGTERM}) {
    std::signal(number, [](int caught) {
      noted_signal = caught;
      std::signal(caught, SIG_DFL);
    });
  }
#ifdef SIGPIPE
  std::signal(SIGPIPE, SIG_IGN);  // Ctrl-C also ends the program that reads our output.
#endif
}

int caught_interrupt() { return noted_signal; }

OutputWatch::OutputWatch() : thread_(watch_output) {}

}  // namespace hornbeam::tools
