// The choice of tiles changes only speed and rounding, so no other test would notice a wrong one.

#include "hornbeam/nn/cpu/pack.hpp"

#include "unit/nn/harness.hpp"

namespace nn_test {
namespace {

std::size_t products(const Graph& graph, const cpu::Kernels& kernels = {}) {
  return cpu::choose_tiling(graph, kernels).products();
}

}  // namespace

TEST_CASE("a board gets the tiles that multiply least") {
  const auto [width, height, expected] = GENERATE(table<int, int, std::size_t>(
      {{8, 8, 60}, {7, 6, 60}, {4, 8, 36}, {5, 5, 49}, {8, 12, 36}, {9, 9, 49}, {19, 19, 49}}));
  CHECK(products(pooling_network({width, height}, 1, 4)) == expected);
}

TEST_CASE("wide tiles are only for weights that the cache holds and feeds") {
  const Graph maia = se_network({8, 8}, 6, 64);
  CHECK(products(maia) == 60);
  CHECK(products(se_network({8, 8}, 6, 96)) == 36);
  CHECK(products(maia, {.tiles = cpu::Tiles::five}) == 36);
  const cpu::IntegerFormat half_the_size;
  CHECK(products(se_network({8, 8}, 6, 96), {.fixed_point = &half_the_size}) == 60);
}

}  // namespace nn_test
