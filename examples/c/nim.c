/* A game of your own through the C interface: take one to three stones, and win with the last. */
#include <hornbeam/hornbeam.h>
#include <stdio.h>

typedef struct {
  int stones, player;
} Nim;

static int to_move(void* user, const void* state) {
  (void)user;
  return ((const Nim*)state)->player;
}

static int legal_moves(void* user, const void* state, int32_t* moves) {
  (void)user;
  int count = 0;
  for (; count < 3 && count < ((const Nim*)state)->stones; ++count) moves[count] = count + 1;
  return count;
}

static int play(void* user, void* state, int32_t take) {
  (void)user;
  Nim* nim = state;
  nim->stones -= take;
  nim->player ^= 1;
  return 0;
}

static int outcome(void* user, const void* state, float* result) {
  (void)user;
  const Nim* nim = state;
  *result = nim->player == 1 ? 1 : -1;
  return nim->stones == 0;
}

int main(void) {
  const hornbeam_game game = {.size = sizeof game,
                              .state_bytes = sizeof(Nim),
                              .max_moves = 3,
                              .to_move = to_move,
                              .legal_moves = legal_moves,
                              .play = play,
                              .outcome = outcome};
  const Nim start = {.stones = 10};
  hornbeam_search* search = NULL;
  const hornbeam_report* report = NULL;
  if (hornbeam_search_create_for_game(&game, &start, &search) ||
      hornbeam_search_choose(search, 10000, 0, NULL, NULL, &report)) {
    fprintf(stderr, "%s\n", hornbeam_error());
    return 1;
  }
  printf("take %d\n", (int)report->best_move->number);
  return hornbeam_search_free(search);
}
