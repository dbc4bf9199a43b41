#pragma once

#include <vector>

#include "support/backends.hpp"
#include "support/catch.hpp"
#include "support/precision_errors.hpp"

/// That a trained network gets fixed point by default, and stays within KataGo's limits.
template <class Evaluator, class Network, class G>
void check_default_precision(const Network& network, const std::vector<G>& positions) {
  using namespace hornbeam;
  REQUIRE(positions.size() >= 500);
  const Evaluator tried(network, backends::cpu());
  const Evaluator exact(network, backends::exact_cpu());
  if (backends::has_fixed_point() && exact.backend_name() != "cpu (neon)") {
    CHECK_THAT(tried.backend_name(), mentions("int16"));  // On Arm these are too narrow to gain.
  }
  for (const bench::ErrorKind& kind : bench::precision_errors(tried, exact, positions)) {
    CAPTURE(kind.name, kind.usual(), kind.worst());
    CHECK(kind.within_limits());
  }
}
