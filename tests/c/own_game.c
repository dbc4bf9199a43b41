#include "check.h"

/* The players add 1 or 2 in turn, and whoever reaches 30 wins: so a multiple of 3 loses. */
typedef struct {
  int total, player;
} Race;

typedef struct {
  enum { none, in_play, in_evaluate, wild_value, no_move, wild_result, third_player } fault;
  size_t largest_batch;
} Control;

static int has(const void* user, unsigned fault) { return ((const Control*)user)->fault == fault; }

static int to_move(void* user, const void* state) {
  return has(user, third_player) ? 2 : ((const Race*)state)->player;
}

static int legal_moves(void* user, const void* state, int32_t* moves) {
  moves[0] = 1;
  moves[1] = 2;
  return has(user, no_move) ? 0 : ((const Race*)state)->total == 29 ? 1 : 2;
}

static int play(void* user, void* state, int32_t move) {
  Race* race = state;
  race->total += move;
  race->player ^= 1;
  return has(user, in_play) ? -7 : 0;
}

static int outcome(void* user, const void* state, float* result) {
  *result = has(user, wild_result) ? 50 : ((const Race*)state)->player == 1 ? 1 : -1;
  return has(user, wild_result) || ((const Race*)state)->total == 30;
}

static int evaluate(void* user, hornbeam_leaf* const* leaves, size_t count) {
  Control* control = user;
  if (count > control->largest_batch) control->largest_batch = count;
  for (size_t i = 0; i < count; ++i) {
    const int total = ((const Race*)leaves[i]->state)->total;
    leaves[i]->value = has(user, wild_value) ? 50 : total % 3 == 0 ? -0.9f : 0.9f;
    for (size_t m = 0; m < leaves[i]->move_count; ++m)
      leaves[i]->priors[m] = (total + leaves[i]->moves[m]) % 3 == 0 ? 0.75f : 0.25f;
  }
  return has(user, in_evaluate) ? -1 : 0;
}

static void bad_tables(hornbeam_game game) {
  const hornbeam_status bad = HORNBEAM_BAD_ARGUMENT;
  const Race start = {0, 0};
  hornbeam_search* search = NULL;
  CHECK_FAILS(hornbeam_search_create_for_game(&game, NULL, &search), bad, "`state` is null");
  game.play = NULL;
  CHECK_FAILS(hornbeam_search_create_for_game(&game, &start, &search), bad, "`play` is null");
  game.max_moves = 0;
  CHECK_FAILS(hornbeam_search_create_for_game(&game, &start, &search), bad, "`max_moves`");
  game.size = 0;
  CHECK_FAILS(hornbeam_search_create_for_game(&game, &start, &search), bad, "`size`");
}

static void faults_end_only_the_call(hornbeam_search* search, Control* control) {
  const char* const messages[] = {"",
                                  "`play` returned -7",
                                  "`evaluate` returned -1",
                                  "50",
                                  "neither a legal move",
                                  "`outcome` wrote 50",
                                  "`to_move` returned 2"};
  const hornbeam_report* report = NULL;
  const Race start = {2, 0};
  for (control->fault = in_play; control->fault <= third_player; ++control->fault) {
    CHECK_OK(hornbeam_search_set_state(search, &start));
    CHECK_FAILS(hornbeam_search_analyze(search, 50, 0, NULL, NULL, &report), HORNBEAM_FAILED,
                messages[control->fault]);
  }
  control->fault = in_play;
  CHECK_FAILS(hornbeam_search_play(search, "1"), HORNBEAM_FAILED, "`play` returned -7");
  control->fault = none;
  CHECK_OK(hornbeam_search_analyze(search, 50, 0, NULL, NULL, &report));
  CHECK(report->best_move->number == 1 && report->visits == 50);
}

static void whole_game(hornbeam_search* search) {
  const hornbeam_report* report = NULL;
  const hornbeam_position* position = NULL;
  CHECK_FAILS(hornbeam_search_play(search, "3"), HORNBEAM_ILLEGAL_MOVE, "'3'");
  CHECK_FAILS(hornbeam_search_set_position(search, "x"), HORNBEAM_BAD_ARGUMENT, "set_state");
  do {
    CHECK_OK(hornbeam_search_choose(search, 50, 0, NULL, NULL, &report));
    CHECK_OK(hornbeam_search_play(search, report->best_move->text));
    CHECK_OK(hornbeam_search_position(search, &position));
  } while (!position->is_over);
  CHECK(position->result == 1 && position->move_count == 19);
  CHECK(((const Race*)position->state)->total == 30);
  CHECK(hornbeam_search_play(search, "1") == HORNBEAM_ILLEGAL_MOVE);
  CHECK_OK(hornbeam_search_undo(search));
  CHECK_OK(hornbeam_search_position(search, &position));
  CHECK(!position->is_over && position->to_move == 0);
}

void test_own_game(void) {
  Control control = {none, 0};
  const hornbeam_game game = {sizeof game, sizeof(Race), 2,       &control, to_move,
                              legal_moves, play,         outcome, evaluate};
  const Race start = {1, 0};
  hornbeam_search* search = NULL;
  const hornbeam_report* report = NULL;
  bad_tables(game);
  CHECK_OK(hornbeam_search_create_for_game(&game, &start, &search));
  CHECK_OK(hornbeam_search_set(search, "batch", 4));
  CHECK_OK(hornbeam_search_analyze(search, 500, 0, NULL, NULL, &report));
  const hornbeam_candidate* best = report->candidates[0];
  CHECK(best->line[0]->number == 2 && best->line_length > 4 && best->value > 0.5f);
  CHECK(best->prior > 0.74f && best->prior < 0.76f && control.largest_batch == 4);
  faults_end_only_the_call(search, &control);
  whole_game(search);
  CHECK_OK(hornbeam_search_free(search));
}
