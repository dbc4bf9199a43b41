// Prints the errors of the CPU's default precision against single precision, beside their limits.

#include <cstdio>
#include <exception>
#include <span>
#include <vector>

#include "hornbeam/io/text.hpp"
#include "hornbeam/nets/katago/evaluator.hpp"
#include "hornbeam/nets/lc0/evaluator.hpp"

#include "../../examples/engines/common/backends/kernels.hpp"
#include "support/precision_errors.hpp"

namespace {

using namespace hornbeam;

template <class Evaluator, class G, class Network>
bool report(const Network& network, std::span<char*> games) {
  std::vector<G> positions;
  for (const char* file : games) bench::add_positions(detail::to_path(file), positions);
  if (positions.empty()) throw Error("the games have no moves");
  const Evaluator tried(network, backends::cpu());
  const Evaluator exact(network, backends::cpu({.precision = nn::Precision::fp32}));
  std::printf("%s, %zu positions\n\n", tried.description().c_str(), positions.size());
  std::puts(
      "| Error | 99th percentile | Limit | Worst | Limit |\n| --- | ---: | ---: | ---: | ---: |");
  bool passes = true;
  for (const bench::ErrorKind& kind : bench::precision_errors(tried, exact, positions)) {
    std::printf("| %s | %.2g | %g | %.2g | %g |\n", kind.name, kind.usual(), kind.usual_limit,
                kind.worst(), kind.worst_limit);
    passes = passes && kind.within_limits();
  }
  return passes;
}

}  // namespace

int main(int count, char** arguments) try {
  if (count < 3) throw Error("give a network, and then files of games that end in .sgf or .pgn");
  const std::filesystem::path network = detail::to_path(arguments[1]);
  const std::span games(arguments + 2, count - 2);
  const bool is_go = detail::lower_case(games.front()).ends_with(".sgf");
  const bool passes = is_go ? report<katago::Evaluator, go::Position>(katago::load(network), games)
                            : report<lc0::Evaluator, chess::Position>(lc0::load(network), games);
  return passes ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "precision: %s\n", error.what());
  return 2;
}
