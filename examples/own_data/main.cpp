// A rule from outside the library that keeps data of its own in the tree.
#include <cstdio>
#include <exception>

#include "../own_game/connect_four.hpp"
#include "rave.hpp"

int main() try {
  hornbeam::Search search{ConnectFour{}, {.seed = 1, .payload_bytes = sizeof(MovesMade)}, Rave{}};
  const auto report = search.run(rave_rollout<ConnectFour>, {.visits = 3000});
  std::printf("best: column %d\n", report.best_move + 1);
  for (const auto& child : search.root().children()) {
    std::printf("column %d: %4d visits, AMAF value %+.2f\n", child.move() + 1,
                static_cast<int>(child.visits()), child.data().sum / child.data().count);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
