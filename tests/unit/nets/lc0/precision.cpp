// The default precision against KataGo's limits for half precision.

#include "hornbeam/nets/lc0/evaluator.hpp"

#include "support/default_precision.hpp"
#include "support/reference.hpp"

TEST_CASE("trained chess networks are within the limits on positions from games", "[reference]") {
  using namespace hornbeam;
  std::vector<chess::Position> positions;
  for (const std::string games : {"kasparov-deep-blue-1997", "multiple"}) {
    bench::add_positions(reference_file("chess/suites/pgn/" + games + ".pgn"), positions);
  }
  const std::string name = GENERATE("maia-1100", "maia-1900", "meangirl-8");
  CAPTURE(name);
  check_default_precision<lc0::Evaluator>(
      lc0::load(reference_file("chess/nets/" + name + ".pb.gz")), positions);
}
