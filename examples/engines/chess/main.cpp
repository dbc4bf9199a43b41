#include "engines/chess/program.hpp"
#include "engines/common/system/console.hpp"

int main(int argc, char** argv) {
  return hornbeam::chess_engine::run_program(hornbeam::tools::start_console(argc, argv),
                                             argc > 0 ? argv[0] : "");
}
