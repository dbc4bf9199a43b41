#include "engines/common/system/console.hpp"
#include "engines/go/program.hpp"

int main(int argc, char** argv) {
  return hornbeam::go_engine::run(hornbeam::tools::start_console(argc, argv));
}
