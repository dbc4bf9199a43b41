// How a design is chosen and checked at load, on GPUs of several kinds.

#include "unit/nn/cuda/device/rig.hpp"

namespace cuda_test {
namespace {

const emulation::Gpu turing{"Tesla T4", 7, 5, 1 << 30, 4, 64 << 10};
const emulation::Gpu geforce{"NVIDIA GeForce RTX 4090", 8, 9, 1 << 30, 4, 100 << 10};
const emulation::Gpu hopper{"NVIDIA H100", 9, 0, 1 << 30, 4, 228 << 10};

Design design_of(const Program& program) {
  return dynamic_cast<Probe&>(*program.make_session(1)).design();
}

/// Each sum rises to 512 and falls back, which in half precision loses the terms between.
Graph cancelling_network() {
  Net net({.planes = 1, .board = {2, 2}});
  Values weights(64, 0.01f);
  weights.front() = 512;
  weights.back() = -512;
  const Tensor ones = net.dense("ones", net.planes(), 64, Values(64), Values(64, 1));
  return net.done(net.dense("sum", ones, 1, weights));
}

}  // namespace

TEST_CASE("each generation of GPU gets kernels that fit its shared memory") {
  Net net({.planes = 5, .board = {19, 19}});
  const Tensor x = net.linear(net.linear(net.planes(), 40), 128, {1, 3});
  const Tensor q = net.linear(x, 64);
  const Graph graph = net.done(net.attention("attention", q, q, q, {1, 1}));
  const auto expected = reference_batch(graph, {{19, 14}});
  for (const emulation::Gpu& gpu : {turing, geforce, hopper}) {
    CAPTURE(gpu.name);
    Rig rig;
    settings().gpus = {gpu};
    const Design design = hornbeam::nn::detail::cuda::usual_design(gpu.major);
    CHECK(worst_error(run_batch(rig.backend(Precision::fp16, design), graph, {{19, 14}}),
                      expected) < 1e-2);
    CHECK(design_of(*cuda_backend(rig.options(Precision::fp16)).compile(small_network())) ==
          design);
    CHECK(design.implicit_convolutions == (gpu.major >= 8));
  }
}

TEST_CASE(
    "sums are in half precision only by default, on GeForce, and where the network bears it") {
  Rig rig;
  const auto halves = [&](const emulation::Gpu& gpu, Precision precision, const Graph& graph) {
    settings().gpus = {gpu};
    const Backend backend = cuda_backend(rig.options(precision));
    const auto program = backend.compile(graph);
    counters().half_sums = 0;
    CHECK(worst_error(run_rows(*program->make_session(1), {{2, 2}}),
                      reference_batch(graph, {{2, 2}})) < 1e-2);
    CHECK(backend.name(*program).ends_with("with half sums)") == (counters().half_sums > 0));
    return counters().half_sums > 0;
  };
  Net net(free_input);
  const Graph mild = net.done(net.linear(net.linear(net.planes(), 40, {3, 3}), 2));
  CHECK(halves(geforce, Precision::automatic, mild));
  CHECK_FALSE(halves(geforce, Precision::automatic, cancelling_network()));
  CHECK_FALSE(halves(geforce, Precision::fp16, mild));
  CHECK_FALSE(halves(hopper, Precision::automatic, mild));
  CHECK(rig.warnings.empty());
}

TEST_CASE("a fast kernel that is wrong is reported at load, and the plain ones take its place") {
  Rig rig;
  const Graph graph = small_network();
  run_batch(rig.backend(Precision::fp16), graph, {{5, 5}});
  const std::set<emulation::Barrier> barriers = counters().barriers;
  for (const char* file : {"fused_attention.cuh", "fused_product.cuh"}) {
    CAPTURE(file);
    rig.warnings.clear();
    settings().removed_barrier = *std::ranges::find_if(
        barriers, [&](const auto& barrier) { return barrier.first.ends_with(file); });
    const auto program = cuda_backend(rig.options()).compile(graph);
    REQUIRE(rig.warnings.size() == 1);
    CHECK_THAT(rig.warnings[0], mentions("failed their check"));
    CHECK(design_of(*program) == plain);
    CHECK(worst_error(run_rows(*program->make_session(1), {{5, 5}}),
                      reference_batch(graph, {{5, 5}})) < 1e-2);
  }
}

TEST_CASE("a call that only the fast path makes may fail at load") {
  const auto load = [](Rig& rig) { return cuda_backend(rig.options()).compile(small_network()); };
  long last_call = 0;
  {
    Rig rig;
    load(rig);
    last_call = counters().calls;
  }
  Rig rig;
  settings().failing_call = last_call - 5;
  CHECK(design_of(*load(rig)) == plain);
  REQUIRE(rig.warnings.size() == 1);
  CHECK_THAT(rig.warnings[0], mentions("failed their check") && mentions("cudaLaunchKernelEx"));
}

TEST_CASE("the check at load runs the kernels of small and of large batches") {
  Net net({.planes = 2, .board = {8, 8}, .fixed_board = true});
  const Graph graph = net.done(net.linear(net.linear(net.planes(), 96, {1, 3}), 128, {3, 1}));
  for (const int multiprocessors : {2, 8}) {
    Rig rig;
    settings().gpus[0].multiprocessors = multiprocessors;
    const auto session = cuda_backend(rig.options()).compile(graph)->make_session(12);
    const std::size_t checked = counters().kernels.size();
    run_rows(*session, std::vector<Board>(12, {8, 8}));
    run_rows(*session, {{8, 8}});
    CHECK(counters().kernels.size() == checked);
  }
}

TEST_CASE("the check at load reaches all of attention, though the examples have a small board") {
  Rig rig;
  Net net(free_input);
  const Tensor x = net.linear(net.planes(), 8);
  Graph graph = net.done(net.attention("attention", x, x, x, {1, 1}));
  graph.examples.assign(2, {free_input, {3, 2}});
  const auto session = cuda_backend(rig.options()).compile(graph)->make_session(1);
  const std::set<emulation::Barrier> reached = counters().barriers;
  run_rows(*session, {free_input.board});
  CHECK(counters().barriers == reached);
}

TEST_CASE("new weights of a shape that has passed are not checked again") {
  Rig rig;
  const Backend backend = cuda_backend(rig.options());
  CHECK(backend.compile(small_network(1))->replays() == 0);
  const emulation::Counters before = counters();
  CHECK(before.launches > 0);
  CHECK(design_of(*backend.compile(small_network(2))) == usual);
  CHECK(counters().launches == before.launches);
  CHECK(counters().allocations == before.allocations);
}

TEST_CASE("a network that overflows in the check at load keeps the fast kernels, unreported") {
  Rig rig;
  Net net({.planes = 1, .board = {2, 2}});
  const Graph graph = net.done(net.linear(net.affine("vast", net.planes(), {}, {1e6f}), 2, {3, 3}));
  CHECK(design_of(*cuda_backend(rig.options()).compile(graph)) == usual);
  CHECK(rig.warnings.empty());
}

TEST_CASE("biases and skips are right where cuBLASLt has no algorithm for them") {
  Net net(free_input);
  const Tensor x = net.linear(net.planes(), 9);
  const Tensor y = net.add("skip", x, net.dense("unbiased", x, 9, net.numbers(81, 0.3)));
  net.output("flat", net.linear(net.globals(), 3));
  const Graph graph = net.done(net.add("skip", y, net.linear(y, 9)));
  const std::vector<Board> boards{{3, 2}, {2, 2}};
  for (const bool lacks : {false, true}) {
    Rig rig;
    settings().lacks_epilogues = lacks;
    CHECK(worst_error(run_batch(rig.backend(Precision::fp16), graph, boards),
                      reference_batch(graph, boards)) < 1e-2);
    CHECK(counters().epilogues == (lacks ? 0 : 4));
  }
}

TEST_CASE("a strip's product reads nothing that was not written") {
  for (int width = 1; width <= 6; ++width) {
    Rig rig;
    Net net({.planes = 1, .board = {width, 1}});
    const Graph graph = net.done(net.linear(net.planes(), 1, {5, 5}));
    run_batch(rig.backend(Precision::fp16, plain), graph, {{width, 1}});
    CHECK(counters().unwritten_factors == 0);
  }
}

}  // namespace cuda_test
