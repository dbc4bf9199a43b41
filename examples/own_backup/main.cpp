// A back-up from outside the library.
#include <cmath>
#include <cstdio>
#include <exception>

#include "../own_game/connect_four.hpp"
#include "power_mean.hpp"

int main() try {
  for (const float p : {1.0f, 4.0f, INFINITY}) {
    hornbeam::Search search{ConnectFour{}, {.seed = 1}, PowerMean{.p = p}};
    const auto report = search.run(hornbeam::RolloutEvaluator{}, {.visits = 3000});
    std::printf("p = %g: column %d, value %+.2f\n", p, report.best_move + 1, report.value);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
