// The expected numbers come from Python: the intervals from its `statistics` module, and the
// likelihoods from a direct search over all distributions with the given mean.
#include "hornbeam/play/elo.hpp"

#include <cmath>

#include "support/catch.hpp"

TEST_CASE("Elo and its interval follow from the pairs") {
  const auto check = [](const hornbeam::MatchScore& score, double elo, double low, double high) {
    const hornbeam::EloEstimate found = hornbeam::estimate_elo(score);
    CHECK_THAT(found.elo, near(elo, 1e-6));
    CHECK_THAT(found.low, near(low, 1e-6));
    CHECK_THAT(found.high, near(high, 1e-6));
  };
  check({.pairs = {39, 2226, 31451, 2412, 40}}, 0.9029810, 0.2404528, 1.5655158);
  check({.pairs = {3, 18, 40, 29, 10}}, 43.6577878, 10.6421760, 77.4793673);
  check({.pairs = {0, 7, 30, 3, 0}}, -17.3862775, -43.9786846, 9.0037510);
  check({.pairs = {0, 0, 50, 0, 0}}, 0, -24.7520130, 24.7520130);

  const hornbeam::EloEstimate sweep = hornbeam::estimate_elo({.pairs = {0, 0, 0, 0, 6}});
  CHECK(sweep.elo == INFINITY);
  CHECK_THAT(sweep.low, near(28.3732607, 1e-6));
  CHECK(hornbeam::estimate_elo({.wins = 1}).low == -INFINITY);
}

TEST_CASE("the SPRT sets the likeliest distributions against each other") {
  const auto llr = [](const hornbeam::MatchScore& score, double elo0, double elo1) {
    return hornbeam::sprt_state(score, {elo0, elo1}).llr;
  };
  CHECK_THAT(llr({.pairs = {39, 2226, 31451, 2412, 40}}, 0, 2), near(-1.6892967, 1e-5));
  CHECK_THAT(llr({.pairs = {3, 18, 40, 29, 10}}, 0, 20), near(2.2971748, 1e-5));
  CHECK_THAT(llr({.pairs = {0, 7, 30, 3, 0}}, -10, 10), near(-1.7756430, 1e-5));
  CHECK_THAT(llr({.pairs = {0, 0, 0, 0, 6}}, 0, 50), near(0.8015511, 1e-5));
  // Level pairs alone: the stronger player would need a share of sweeps that was not seen.
  const double share = 1 / (1 + std::pow(10, -10.0 / 400));
  CHECK_THAT(llr({.pairs = {0, 0, 50, 0, 0}}, 0, 10), near(50 * std::log(2 - 2 * share), 1e-5));

  const hornbeam::SprtState fresh = hornbeam::sprt_state({}, {.beta = 0.1});
  CHECK_THAT(fresh.lower, near(-2.2512918, 1e-6));
  CHECK_THAT(fresh.upper, near(2.8903718, 1e-6));
  CHECK_FALSE(fresh.decided());
  CHECK_THROWS_WITH(hornbeam::sprt_state({}, {5, 5}), mentions("elo0 below elo1"));
  CHECK_THROWS_WITH(hornbeam::sprt_state({}, {.alpha = 0}), mentions("alpha"));
}
