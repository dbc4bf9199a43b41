#include "engines/common/model.hpp"

#include <array>

#include "support/catch.hpp"
#include "support/synthetic_game.hpp"

namespace {

struct CountingNetwork : SyntheticEvaluator {
  int* batches;

  static std::uint64_t generation() { return 1; }
  void evaluate(Inputs& inputs, hornbeam::Results<SyntheticGame> results) const {
    ++*batches;
    SyntheticEvaluator::evaluate(inputs, results);
  }
};

}  // namespace

TEST_CASE("every device is warmed up") {
  namespace tools = hornbeam::tools;
  std::array<int, 2> batches{};
  const std::vector<tools::Replica<CountingNetwork>> replicas{{{{}, &batches.front()}, 3},
                                                              {{{}, &batches.back()}, 5}};
  const tools::Settings settings{.cache_mb = 1, .devices = {3, 5}};
  tools::warm_up(tools::network_model<SyntheticGame>(settings, replicas), settings,
                 SyntheticGame{});
  CHECK(batches == std::array{1, 1});
}
