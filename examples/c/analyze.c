#include <hornbeam/hornbeam.h>
#include <stdio.h>

static int show(void* user, const hornbeam_report* report) {
  fprintf(user, "%s after %.1f s\n", report->best_move->label, report->seconds);
  return 0; /* Anything else stops the search. */
}

int main(int count, char** words) {
  hornbeam_network* network = NULL;
  hornbeam_search* search = NULL;
  const hornbeam_report* report = NULL;
  const int failed =
      hornbeam_network_load("chess", count > 1 ? words[1] : NULL, NULL, NULL, &network) ||
      hornbeam_search_create(network, &search) ||
      hornbeam_search_set_position(search, "1. f3 e5") || hornbeam_search_play(search, "g2g4") ||
      hornbeam_search_analyze(search, 2000, 5.0, show, stderr, &report);
  puts(failed ? hornbeam_error() : report->best_move->label);
  hornbeam_search_free(search);
  hornbeam_network_free(network);
  return failed;
}
