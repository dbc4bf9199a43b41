// What a block of each full-size network costs, by its plan alone.

#include "hornbeam/nn/cuda/costs.hpp"

#include "../../../../bench/support/full_size.hpp"
#include "unit/nn/cuda/device/rig.hpp"

namespace cuda_test {
namespace {

namespace cuda = hornbeam::nn::detail::cuda;

cuda::StepCost total_cost(const Graph& graph, Design design, int rows) {
  const cuda::Plan plan = cuda::make_plan(graph, Precision::fp16, design).plan;
  cuda::StepCost total;
  for (const cuda::Step& step : plan.steps) {
    const cuda::StepCost cost = cuda::cost_of(step, plan, rows);
    total.launches += cost.launches;
    total.flop += cost.flop;
    total.bytes += cost.bytes;
  }
  return total;
}

struct Budget {
  const char* network;
  int rows;
  double gigaflop;
  int launches;
  double megabytes;
};

}  // namespace

TEST_CASE("a full-size block keeps to its launches and its traffic outside the products") {
  const Budget budget =
      GENERATE(Budget{"bt4", 256, 264, 15, 700}, Budget{"b28c512nbt", 64, 121, 12, 180},
               Budget{"b11c768", 64, 332, 40, 900});
  CAPTURE(budget.network);
  const auto cost = [&](int blocks) {
    return total_cost(hornbeam::bench::full_size_graph(budget.network, blocks), usual, budget.rows);
  };
  const cuda::StepCost one = cost(1);
  const cuda::StepCost two = cost(2);
  CHECK_THAT((two.flop - one.flop) / 1e9, near(budget.gigaflop, 1));
  CHECK(two.launches - one.launches <= budget.launches);
  CHECK((two.bytes - one.bytes) / 1e6 <= budget.megabytes);
}

TEST_CASE("the plan counts the launches that a batch makes") {
  for (const Graph& graph : {smolgen_network({4, 4}, 1, 2, 8, 4), pooling_network({4, 4}, 3, 24),
                             rotary_network({4, 4}, 1, {2, 1}, 8)}) {
    for (const Design design : {plain, usual, everything}) {
      Rig rig;
      run_batch(rig.backend(Precision::fp16, design), graph, {{4, 4}, {4, 4}});
      // Besides the steps, one kernel marks the points and one makes the priors.
      CHECK(counters().launches + counters().products == total_cost(graph, design, 2).launches + 2);
    }
  }
}

TEST_CASE("the plan counts all that a step moves, but for a product's input and first result") {
  Net net({.planes = 8, .board = {4, 4}});
  const Tensor x = net.planes();
  const Tensor sum = net.add("skip", x, net.linear(x, 8, {3, 3}));
  net.output("sum", sum);
  const Graph graph = net.done(net.activate(sum, Activation::relu));
  constexpr double tensor = 3 * 16 * 8 * 2;
  // The planes are written, the skip is read, a second result is written and both are emitted.
  CHECK(total_cost(graph, usual, 3).bytes == 5 * tensor);
  CHECK(total_cost(graph, plain, 3).bytes > 10 * tensor);
}

TEST_CASE("a convolution is one kernel, or one product and one kernel, whatever follows it") {
  const auto launches = [](int blocks, Design design) {
    Net net(free_input);
    Tensor x = go_stem(net, 8, 3);
    for (int i = 0; i < blocks; ++i) x = net.preactivated_block(x, Activation::mish);
    return total_cost(net.done(x), design, 1).launches;
  };
  CHECK(launches(3, usual) - launches(2, usual) == 2);
  CHECK(launches(3, plain) - launches(2, plain) == 4);
}

}  // namespace cuda_test
