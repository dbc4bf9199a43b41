// The default precision against KataGo's limits for half precision.

#include "hornbeam/nets/lc0/evaluator.hpp"

#include "backends/backends.hpp"
#include "support/catch.hpp"
#include "support/precision_errors.hpp"
#include "support/reference.hpp"

TEST_CASE("trained chess networks are within the limits on positions from games", "[reference]") {
  using namespace hornbeam;
  std::vector<chess::Position> positions;
  for (const std::string games : {"kasparov-deep-blue-1997", "multiple"}) {
    bench::add_positions(reference_file("chess/suites/pgn/" + games + ".pgn"), positions);
  }
  REQUIRE(positions.size() >= 500);
  const std::string name = GENERATE("maia-1100", "maia-1900", "meangirl-8");
  const lc0::Network network = lc0::load(reference_file("chess/nets/" + name + ".pb.gz"));
  const lc0::Evaluator tried(network, backends::cpu());
  const lc0::Evaluator exact(network, backends::exact_cpu());
  if (backends::has_fixed_point() && exact.backend_name() != "cpu (neon)") {
    CHECK_THAT(tried.backend_name(), mentions("int16"));  // On Arm these are too narrow to gain.
  }
  for (const bench::ErrorKind& kind : bench::precision_errors(tried, exact, positions)) {
    CAPTURE(name, kind.name, kind.usual(), kind.worst());
    CHECK(kind.within_limits());
  }
}
