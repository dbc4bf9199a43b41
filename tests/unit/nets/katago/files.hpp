#pragma once

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <random>
#include <string>

#include "hornbeam/eval/evaluate.hpp"
#include "hornbeam/nets/katago/evaluator.hpp"

#include "support/backends.hpp"
#include "support/catch.hpp"
#include "support/katago_writer.hpp"
#include "unit/games/go/games.hpp"

namespace katago_files {

using namespace go_games;
using katago_writer::Design;

/// A path that is removed at the end of its scope.
struct Scratch {
  std::filesystem::path path = std::filesystem::temp_directory_path() /
                               ("hornbeam-" + std::to_string(std::random_device{}()) + "-model");
  ~Scratch() {
    std::error_code ignored;
    std::filesystem::remove(path, ignored);
  }
};

inline katago::Network load_bytes(const std::string& bytes) {
  const Scratch file;
  std::ofstream(file.path, std::ios::binary) << bytes;
  return katago::load(file.path);
}

inline katago::Evaluator random_evaluator(const Design& design = {},
                                          const katago::EvaluatorOptions& options = {}) {
  return {load_bytes(katago_writer::content(design)), backends::exact_cpu(), options};
}

inline katago::Outputs outputs_of(const katago::Evaluator& evaluator, const Position& position) {
  return evaluator.outputs({&position, 1}).front();
}

/// The largest difference; NaN counts as equal to NaN and as far from any number.
inline double distance(const std::vector<float>& a, const std::vector<float>& b) {
  if (a.size() != b.size()) return 1e9;
  double largest = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (std::isnan(a[i]) != std::isnan(b[i])) return 1e9;
    if (!std::isnan(a[i])) largest = std::max<double>(largest, std::abs(a[i] - b[i]));
  }
  return largest;
}

}  // namespace katago_files
