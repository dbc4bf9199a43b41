// Fusion changes no result, so only these tests notice when it stops happening.

#include "hornbeam/nn/cpu/fuse.hpp"

#include "unit/nn/harness.hpp"

namespace nn_test {
namespace {

using GroupKind = cpu::Group::Kind;

/// The steps that write a whole board, or the selectable output.
std::vector<GroupKind> large_steps(const Graph& graph) {
  std::vector<GroupKind> kinds;
  for (const cpu::Group& group : cpu::Fuser(graph).groups()) {
    if (graph.nodes[group.head].shape.spatial) kinds.push_back(group.kind);
  }
  return kinds;
}

}  // namespace

TEST_CASE("an SE block is two convolutions and one pass, between a sparse layer and a picked one") {
  using enum GroupKind;
  CHECK(large_steps(se_network({8, 8}, 1, 16)) ==
        std::vector{sparse, linear, linear, map, linear, pick, linear});
}

TEST_CASE("a pre-activated block is one pass and two convolutions, and unused layers are dropped") {
  using enum GroupKind;
  Net net({.planes = 3, .board = {9, 9}});
  const Tensor x = net.linear(net.planes(), 8);
  net.linear(x, 8, {3, 3});
  CHECK(large_steps(net.done(net.preactivated_block(x, Activation::mish))) ==
        std::vector{sparse, map, linear, linear});
}

TEST_CASE("an attention policy gathers only the selected moves") {
  const auto groups = cpu::Fuser(smolgen_network({3, 3}, 0, 1, 4, 2)).groups();
  CHECK(std::ranges::count(groups, GroupKind::selected_gather, &cpu::Group::kind) == 2);
}

}  // namespace nn_test
