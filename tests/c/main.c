#include <stdio.h>
#include <stdlib.h>

#include "check.h"

void check(int holds, const char* what, const char* file, int line) {
  if (holds) return;
  fprintf(stderr, "%s:%d: failed: %s\nThe last message: %s\n", file, line, what, hornbeam_error());
  exit(1);
}

static void null_handles(void) {
  const hornbeam_status bad = HORNBEAM_BAD_ARGUMENT;
  hornbeam_search* search = NULL;
  hornbeam_network* network = NULL;
  const hornbeam_report* report = NULL;
  const hornbeam_position* position = NULL;
  const char* text = NULL;
  CHECK_FAILS(hornbeam_network_load(NULL, NULL, NULL, NULL, &network), bad, "`game` is null");
  CHECK_FAILS(hornbeam_network_load("go", NULL, NULL, NULL, NULL), bad, "`network` is null");
  CHECK_FAILS(hornbeam_network_describe(NULL, &text), bad, "describe: `network` is null");
  CHECK_FAILS(hornbeam_search_create(NULL, &search), bad, "create: `network` is null");
  CHECK_FAILS(hornbeam_search_create_for_game(NULL, "", &search), bad, "`game` is null");
  CHECK_FAILS(hornbeam_search_set(NULL, "threads", 1), bad, "set: `search` is null");
  CHECK_FAILS(hornbeam_search_set_position(NULL, ""), bad, "set_position: `search` is null");
  CHECK_FAILS(hornbeam_search_read_position(NULL, "", "", 0), bad, "read_position: `search`");
  CHECK_FAILS(hornbeam_search_set_state(NULL, ""), bad, "set_state: `search` is null");
  CHECK_FAILS(hornbeam_search_play(NULL, "e4"), bad, "play: `search` is null");
  CHECK_FAILS(hornbeam_search_undo(NULL), bad, "undo: `search` is null");
  CHECK_FAILS(hornbeam_search_position(NULL, &position), bad, "position: `search` is null");
  CHECK_FAILS(hornbeam_search_analyze(NULL, 1, 0, NULL, NULL, &report), bad, "analyze: `search`");
  CHECK_FAILS(hornbeam_search_choose(NULL, 1, 0, NULL, NULL, &report), bad, "choose: `search`");
  CHECK_FAILS(hornbeam_search_stop(NULL), bad, "stop: `search` is null");
  CHECK(!search && !network && !report && !position && !text);
  CHECK_OK(hornbeam_search_free(NULL));
  hornbeam_network_free(NULL);
}

int main(void) {
  CHECK_TEXT(hornbeam_error(), "");
  CHECK(strchr(hornbeam_version(), '.') != NULL);
  null_handles();
  test_networks();
  test_own_game();
  return 0;
}
