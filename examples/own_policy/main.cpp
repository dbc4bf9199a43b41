// Selection, the move to play and the training target from outside the library.
#include <cstdio>
#include <exception>

#include "../own_game/connect_four.hpp"
#include "regularised_policy.hpp"

int main() try {
  hornbeam::Search search{ConnectFour{}, {.seed = 1}, RegularisedPolicy{}};
  for (const auto& move : search.run(hornbeam::RolloutEvaluator{}, {.visits = 1000}).moves) {
    std::printf("column %d: policy %.3f, %3d visits\n", move.move + 1, move.policy,
                static_cast<int>(move.visits));
  }
  std::printf("drawn from that policy: column %d\n", search.sample_move(1) + 1);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
