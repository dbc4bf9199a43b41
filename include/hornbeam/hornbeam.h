/* Hornbeam's C interface, for the shared library `hornbeam`; see docs/reference/c.md.
 *
 * Text is UTF-8. A function that fails returns the cause, leaves a message for `hornbeam_error`,
 * and changes nothing. No exception leaves any of them. Structs grow only at their end. */
#ifndef HORNBEAM_H
#define HORNBEAM_H

/* NOLINTBEGIN(modernize-use-using, readability-identifier-naming): this is C. */

#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(HORNBEAM_C_EXPORTS)
#define HORNBEAM_API __declspec(dllexport)
#elif defined(__GNUC__)
#define HORNBEAM_API __attribute__((visibility("default")))
#else
#define HORNBEAM_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum hornbeam_status {
  HORNBEAM_OK = 0,
  HORNBEAM_BAD_ARGUMENT = 1, /* A null pointer, an unknown name, or a number out of range. */
  HORNBEAM_BAD_NETWORK = 2,
  HORNBEAM_BAD_POSITION = 3,
  HORNBEAM_ILLEGAL_MOVE = 4,
  HORNBEAM_BUSY = 5, /* Another call on this search has not returned. */
  HORNBEAM_OUT_OF_MEMORY = 6,
  HORNBEAM_FAILED = 7 /* The network, or a function of your own game, gave no usable answer. */
} hornbeam_status;

/* The message of this thread's last failure, until its next one. Never null. */
HORNBEAM_API const char* hornbeam_error(void);
HORNBEAM_API const char* hornbeam_version(void);

/* ---- Networks. Any number of searches and threads may share one. ---- */

typedef struct hornbeam_network hornbeam_network;

/* `game` is "chess" or "go". A null `path` gives the bundled network. `precision` is "auto", "fp32"
 * or "int16", and `kernels` is "best" or an instruction set such as "avx2"; both may be null. */
HORNBEAM_API hornbeam_status hornbeam_network_load(const char* game, const char* path,
                                                   const char* precision, const char* kernels,
                                                   hornbeam_network** network);
/* The text lasts as long as the handle. */
HORNBEAM_API hornbeam_status hornbeam_network_describe(const hornbeam_network* network,
                                                       const char** text);
/* Searches that use it go on working. Null is ignored. */
HORNBEAM_API void hornbeam_network_free(hornbeam_network* network);

/* ---- A game of your own, for players 0 and 1 ---- */

/* A position that awaits its evaluation. */
typedef struct hornbeam_leaf {
  const void* state;
  const int32_t* moves; /* The legal ones. */
  float* priors;        /* To fill: a probability for each move. They start equal. */
  size_t move_count;
  float value; /* To fill: from -1 to 1, for the player to move. */
} hornbeam_leaf;

/* A state is `state_bytes` of plain data, which the search copies with memcpy. With several threads
 * the functions are called from all of them. A negative result ends the call with HORNBEAM_FAILED.
 */
typedef struct hornbeam_game {
  size_t size; /* sizeof(hornbeam_game) */
  size_t state_bytes;
  size_t max_moves; /* The most legal moves in any state. */
  void* user;
  /* Returns 0 or 1, also in a finished game. */
  int (*to_move)(void* user, const void* state);
  /* Writes the moves, always in the same order, and returns their number. */
  int (*legal_moves)(void* user, const void* state, int32_t* moves);
  /* Is given only legal moves. Returns 0. */
  int (*play)(void* user, void* state, int32_t move);
  /* Returns 0 while the game goes on. Then returns 1, and writes player 0's result from -1 to 1. */
  int (*outcome)(void* user, const void* state, float* result);
  /* Fills a batch of leaves, and returns 0. If it is null, random games value the leaves. */
  int (*evaluate)(void* user, hornbeam_leaf* const* leaves, size_t count);
} hornbeam_game;

/* ---- Searches. One holds a game so far, and keeps its tree from move to move. ---- */

typedef struct hornbeam_search hornbeam_search;

typedef struct hornbeam_move {
  const char* text;  /* As "e2e4" or "D4"; in your own game, the number in decimal. */
  const char* label; /* For people: SAN in chess, and otherwise the same. */
  int32_t number;    /* In your own game. */
} hornbeam_move;

typedef struct hornbeam_position {
  int to_move;       /* Player 0 is White in chess, and Black in Go. */
  size_t move_count; /* That `hornbeam_search_undo` can take back. */
  int is_over;
  float result;            /* Once it is over: player 0's, from -1 to 1. */
  const char* result_text; /* As "1-0" or "B+3.5". Empty until the end, and in your own game. */
  const hornbeam_move* const* legal_moves;
  size_t legal_move_count;
  const hornbeam_move* last_move; /* Null if there is none. */
  const char* record;             /* The game in PGN or SGF. */
  /* A letter for each point, row by row from the top left: a FEN's, or X for Black and O for White,
   * which are x and o once they are counted as dead. '.' is empty. */
  const char* board;
  int width, height;
  const void* state; /* In your own game, which has no record and no board. */
} hornbeam_position;

/* Values are from -1 to 1, for the player to move at the root. */
typedef struct hornbeam_candidate {
  const hornbeam_move* const* line; /* The best play. line[0] is the move itself. */
  size_t line_length;
  uint64_t visits;
  float prior;
  float value;
  float score; /* Pawns in chess, points in Go, and otherwise 0. */
  int mate;    /* In chess, the moves to a proven mate; negative if mated; otherwise 0. */
} hornbeam_candidate;

typedef struct hornbeam_report {
  const hornbeam_move* best_move;              /* Null only if the game is over. */
  const hornbeam_candidate* const* candidates; /* Best first. */
  size_t candidate_count;
  uint64_t visits;      /* With those kept from earlier searches. */
  uint64_t evaluations; /* Those of this search, without cache hits. */
  double seconds;
  float value;
  /* "visits", "time", "memory", "requested", "decided" or "game_over"; "none" while it runs. */
  const char* stop_reason;
  /* With the option "ownership", for each point of a Go board: from -1 to 1, where 1 is Black. */
  const float* ownership;
  size_t ownership_count;
} hornbeam_report;

/* Called on the searching thread. The report lasts for the call. Return nonzero to stop. */
typedef int (*hornbeam_progress)(void* user, const hornbeam_report* report);

/* From the start of chess, or an empty 19x19 board under Chinese rules. */
HORNBEAM_API hornbeam_status hornbeam_search_create(const hornbeam_network* network,
                                                    hornbeam_search** search);
/* Copies the table and the state. */
HORNBEAM_API hornbeam_status hornbeam_search_create_for_game(const hornbeam_game* game,
                                                             const void* state,
                                                             hornbeam_search** search);
/* Null is ignored. Fails, and frees nothing, while the search is busy. */
HORNBEAM_API hornbeam_status hornbeam_search_free(hornbeam_search* search);

/* Sets "threads", "batch", "memory_mb", "cache_mb", "seed", "ownership" or "progress_ms". */
HORNBEAM_API hornbeam_status hornbeam_search_set(hornbeam_search* search, const char* option,
                                                 int64_t value);

/* Goes to a FEN, or to the end of the first game of a PGN or SGF text. */
HORNBEAM_API hornbeam_status hornbeam_search_set_position(hornbeam_search* search,
                                                          const char* text);
/* The same from the bytes of a file, in any encoding. `name` is for messages. */
HORNBEAM_API hornbeam_status hornbeam_search_read_position(hornbeam_search* search,
                                                           const char* name, const void* bytes,
                                                           size_t size);
/* The same for your own game. */
HORNBEAM_API hornbeam_status hornbeam_search_set_state(hornbeam_search* search, const void* state);
/* Takes a move's `text` or `label`. */
HORNBEAM_API hornbeam_status hornbeam_search_play(hornbeam_search* search, const char* move);
HORNBEAM_API hornbeam_status hornbeam_search_undo(hornbeam_search* search);
/* The result lasts until the next call of this function for the search. */
HORNBEAM_API hornbeam_status hornbeam_search_position(hornbeam_search* search,
                                                      const hornbeam_position** position);

/* Searches until the root has `visits`, `seconds` have passed, or it is stopped. 0 is no limit, and
 * `progress` may be null. The report lasts until another search of this handle has ended. */
HORNBEAM_API hornbeam_status hornbeam_search_analyze(hornbeam_search* search, uint64_t visits,
                                                     double seconds, hornbeam_progress progress,
                                                     void* user, const hornbeam_report** report);
/* The same, to play `best_move`. In chess it ends once no other move can catch up, and in Go it
 * passes when a person would. */
HORNBEAM_API hornbeam_status hornbeam_search_choose(hornbeam_search* search, uint64_t visits,
                                                    double seconds, hornbeam_progress progress,
                                                    void* user, const hornbeam_report** report);
/* From any thread. Ends the search that runs, or else the next one of this position. */
HORNBEAM_API hornbeam_status hornbeam_search_stop(hornbeam_search* search);

#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-use-using, readability-identifier-naming) */

#endif
