#include "check.h"

/* The search outlives the network's handle. */
static hornbeam_search* search_of(const char* game) {
  hornbeam_network* network = NULL;
  hornbeam_search* search = NULL;
  const char* text = NULL;
  CHECK_OK(hornbeam_network_load(game, NULL, "fp32", NULL, &network));
  CHECK_OK(hornbeam_network_describe(network, &text));
  CHECK(strstr(text, "cpu (") != NULL);
  CHECK_OK(hornbeam_search_create(network, &search));
  hornbeam_network_free(network);
  return search;
}

static const hornbeam_position* position_of(hornbeam_search* search) {
  const hornbeam_position* position = NULL;
  CHECK_OK(hornbeam_search_position(search, &position));
  return position;
}

static void bad_networks(void) {
  const hornbeam_status bad = HORNBEAM_BAD_ARGUMENT;
  hornbeam_network* network = NULL;
  CHECK_FAILS(hornbeam_network_load("shogi", NULL, NULL, NULL, &network), bad, "chess go");
  CHECK_FAILS(hornbeam_network_load("go", NULL, "fp8", NULL, &network), bad, "'fp8'");
  CHECK_FAILS(hornbeam_network_load("go", NULL, NULL, "wasm", &network), bad, "has no WebAssembly");
  CHECK_FAILS(hornbeam_network_load("go", "absent.gz", NULL, NULL, &network), HORNBEAM_BAD_NETWORK,
              "absent.gz");
  CHECK_FAILS(hornbeam_network_load("chess", __FILE__, NULL, NULL, &network), HORNBEAM_BAD_NETWORK,
              "networks.c");
  CHECK(network == NULL);
}

static void chess_to_mate(hornbeam_search* search) {
  const hornbeam_report* report = NULL;
  CHECK(position_of(search)->legal_move_count == 20 && !position_of(search)->last_move);
  CHECK_OK(hornbeam_search_set_position(search, "6k1/5ppp/8/8/8/8/8/R3K3 w Q - 0 1"));
  CHECK_OK(hornbeam_search_choose(search, 200, 0, NULL, NULL, &report));
  CHECK_TEXT(report->best_move->text, "a1a8");
  CHECK_TEXT(report->best_move->label, "Ra8#");
  CHECK(report->candidates[0]->mate == 1 && report->candidates[0]->value == 1);
  CHECK_OK(hornbeam_search_play(search, report->best_move->label));
  const hornbeam_position* end = position_of(search);
  CHECK(end->is_over && end->result == 1 && end->to_move == 1 && end->legal_move_count == 0);
  CHECK(strncmp(end->board, "R.....k......ppp", 16) == 0 && strstr(end->record, "1. Ra8# 1-0"));
  CHECK_TEXT(end->last_move->label, "Ra8#");
  CHECK_OK(hornbeam_search_analyze(search, 10, 0, NULL, NULL, &report));
  CHECK(report->best_move == NULL && report->candidate_count == 0);
  CHECK_TEXT(report->stop_reason, "game_over");
}

static void bad_chess_changes_nothing(hornbeam_search* search) {
  const hornbeam_status bad = HORNBEAM_BAD_ARGUMENT;
  const hornbeam_report* report = NULL;
  const char utf16[] =
      "\xFF\xFE"
      "e\0"
      "4\0";
  CHECK_OK(hornbeam_search_read_position(search, "a.pgn", utf16, sizeof utf16 - 1));
  CHECK_TEXT(position_of(search)->last_move->text, "e2e4");
  CHECK_FAILS(hornbeam_search_read_position(search, "a.pgn", "PK\3\4", 4), HORNBEAM_BAD_POSITION,
              "a.pgn: is compressed");
  CHECK_OK(hornbeam_search_set_position(search, "1. e4 --"));
  CHECK(position_of(search)->move_count == 2 && position_of(search)->to_move == 0);
  CHECK_OK(
      hornbeam_search_set_position(search, "[White \"a/b/c/d/e/f\"]\n\n1. e4 e5 *\n\n1. e5 *"));
  CHECK_FAILS(hornbeam_search_play(search, "e4e5"), HORNBEAM_ILLEGAL_MOVE, "e4e5");
  CHECK_FAILS(hornbeam_search_play(search, NULL), bad, "`move` is null");
  CHECK_FAILS(hornbeam_search_set_position(search, "1. d4 d5 2. Ke3"), HORNBEAM_BAD_POSITION,
              "Ke3");
  CHECK_FAILS(hornbeam_search_set_position(search, "8/8/8/8/8/8/8/8 w"), HORNBEAM_BAD_POSITION,
              "king");
  CHECK(hornbeam_search_set_position(search, "") == HORNBEAM_BAD_POSITION);
  CHECK_FAILS(hornbeam_search_set_state(search, ""), bad, "set_position");
  CHECK_FAILS(hornbeam_search_set(search, "threads", 0), bad, "from 1 to 1024, not 0");
  CHECK_FAILS(hornbeam_search_set(search, "thread", 2), bad, "threads");
  CHECK_FAILS(hornbeam_search_analyze(search, 1, -1, NULL, NULL, &report), bad, "`seconds`");
  CHECK_FAILS(hornbeam_search_analyze(search, 1, 0, NULL, NULL, NULL), bad, "`report` is null");
  CHECK(position_of(search)->move_count == 2);
  CHECK_OK(hornbeam_search_undo(search));
  CHECK_OK(hornbeam_search_undo(search));
  CHECK_FAILS(hornbeam_search_undo(search), HORNBEAM_ILLEGAL_MOVE, "no move");
}

static int stop_at_100(void* search, const hornbeam_report* report) {
  CHECK_TEXT(report->stop_reason, "none");
  CHECK_FAILS(hornbeam_search_play(search, "e4"), HORNBEAM_BUSY, "has not returned");
  CHECK(hornbeam_search_free(search) == HORNBEAM_BUSY);
  return report->visits >= 100;
}

static void stopping_and_the_kept_tree(hornbeam_search* search) {
  const hornbeam_report* report = NULL;
  CHECK_OK(hornbeam_search_set(search, "threads", 2));
  CHECK_OK(hornbeam_search_set(search, "progress_ms", 0));
  CHECK_OK(hornbeam_search_analyze(search, 0, 0, stop_at_100, search, &report));
  CHECK(report->visits >= 100 && report->candidate_count == 20);
  CHECK_TEXT(report->stop_reason, "requested");
  const uint64_t kept = report->candidates[0]->visits;

  CHECK_OK(hornbeam_search_stop(search)); /* Too late, so it must not reach the next position. */
  CHECK_OK(hornbeam_search_play(search, report->best_move->text));
  CHECK_OK(hornbeam_search_analyze(search, 1, 0, NULL, NULL, &report));
  CHECK(report->visits == kept && kept > 1);
  CHECK_OK(hornbeam_search_stop(search)); /* Early, so it must not be lost. */
  CHECK_OK(hornbeam_search_analyze(search, 0, 0, NULL, NULL, &report));
  CHECK_TEXT(report->stop_reason, "requested");
  CHECK_OK(hornbeam_search_analyze(search, 0, 0.01, NULL, NULL, &report));
  CHECK_TEXT(report->stop_reason, "time");

  CHECK_OK(hornbeam_search_stop(search));
  CHECK_OK(hornbeam_search_undo(search));
  CHECK_OK(hornbeam_search_set(search, "cache_mb", 1));
  CHECK_OK(hornbeam_search_analyze(search, 10, 0, NULL, NULL, &report));
  CHECK(report->visits == 10);
}

static void go_to_the_count(hornbeam_search* search) {
  const hornbeam_report* report = NULL;
  CHECK(position_of(search)->width == 19 && position_of(search)->legal_move_count == 362);
  CHECK_OK(hornbeam_search_set_position(
      search,
      "(;SZ[9]KM[5.5]AB[fa:fi][ba:bi][da:di]AW[ga:gi][hb][ib][he][ie][hh][ih][ce])(;SZ[99])"));
  CHECK_FAILS(hornbeam_search_play(search, "F5"), HORNBEAM_ILLEGAL_MOVE, "F5");
  CHECK_FAILS(hornbeam_search_set_position(search, "(;B[aa];W[aa])"), HORNBEAM_BAD_POSITION, "A19");
  CHECK_FAILS(hornbeam_search_set_position(search, "(;SZ[99])(;SZ[9])"), HORNBEAM_BAD_POSITION,
              "99");
  CHECK_OK(hornbeam_search_set(search, "ownership", 1));
  CHECK_OK(hornbeam_search_analyze(search, 30, 0, NULL, NULL, &report));
  CHECK(report->ownership_count == 81 && report->ownership[36] > 0 && report->ownership[35] < 0);
  CHECK_OK(hornbeam_search_play(search, "pass"));
  CHECK(!position_of(search)->is_over);
  CHECK_OK(hornbeam_search_play(search, "pass"));
  const hornbeam_position* end = position_of(search);
  CHECK(end->is_over && end->result == 1 && strncmp(end->board + 36, ".XoX.XOOO", 9) == 0);
  CHECK_TEXT(end->result_text, "B+21.5");
  CHECK(strstr(end->record, "RE[B+21.5]") != NULL);
}

void test_networks(void) {
  bad_networks();
  hornbeam_search* search = search_of("chess");
  chess_to_mate(search);
  bad_chess_changes_nothing(search);
  stopping_and_the_kept_tree(search);
  CHECK_OK(hornbeam_search_free(search));
  search = search_of("go");
  go_to_the_count(search);
  CHECK_OK(hornbeam_search_free(search));
}
