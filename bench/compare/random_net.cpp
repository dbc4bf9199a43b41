// Writes an Lc0 transformer with random weights, which takes as long to run as a trained one.

#include <exception>
#include <iostream>
#include <string_view>

#include "support/random_lc0.hpp"

int main(int argc, char** argv) {
  using namespace hornbeam::bench;
  const std::string_view shape = argc == 3 ? argv[1] : "";
  if (shape != "t1-256x10" && shape != "bt4") {
    std::cerr << "usage: random-net t1-256x10|bt4 FILE.pb.gz\n";
    return 2;
  }
  try {
    random_lc0(shape == "bt4" ? full_size_lc0 : t1_256x10_lc0).write_gzip(argv[2]);
  } catch (const std::exception& error) {
    std::cerr << "random-net: " << error.what() << '\n';
    return 1;
  }
}
