// Plays 2048 with random rollouts, until that tile is there. Usage: twenty48 [GAMES [VISITS]]

#include <cstdio>
#include <exception>
#include <string>

#include "twenty48.hpp"

int main(int count, char** arguments) try {
  const unsigned long games = count > 1 ? std::stoul(arguments[1]) : 1;
  const unsigned long visits = count > 2 ? std::stoul(arguments[2]) : 500;
  unsigned long won = 0;
  for (unsigned long game = 0; game < games; ++game) {
    hornbeam::Search search{Twenty48{}, {.seed = game}};
    const Twenty48& board = search.position();
    while (!board.outcome() && board.best_tile() < 2048) {
      if (!board.is_chance()) search.run(hornbeam::RolloutEvaluator{}, {.visits = visits});
      search.advance(search.sample_move(0));  // The best slide, or a tile by its probability.
    }
    won += board.best_tile() == 2048 ? 1 : 0;
    std::printf("best tile %d; 2048 in %lu of %lu games\n", board.best_tile(), won, game + 1);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
