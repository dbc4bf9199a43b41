// One translation unit, since parsing the headers is much of the cost.
#include "c/chess.cpp"
#include "c/go.cpp"
#include "c/own_game.cpp"
