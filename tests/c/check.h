#pragma once

#include <hornbeam/hornbeam.h>
#include <string.h>

/* Ends the program unless it holds. */
void check(int holds, const char* what, const char* file, int line);

#define CHECK(condition) check((condition), #condition, __FILE__, __LINE__)
#define CHECK_OK(call) CHECK((call) == HORNBEAM_OK)
#define CHECK_TEXT(text, expected) CHECK(strcmp((text), (expected)) == 0)
#define CHECK_FAILS(call, status, words) \
  CHECK((call) == (status) && strstr(hornbeam_error(), (words)))

void test_networks(void);
void test_own_game(void);
