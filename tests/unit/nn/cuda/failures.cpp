// Missing and failing devices, and faults that the tests must be able to see.

#include <set>

#include "unit/nn/cuda/device/rig.hpp"

namespace cuda_test {
namespace {

/// With every barrier and every kind of product, and enough steps for a kernel to come in both
/// orders of its threads.
Graph barrier_network() {
  Net net({.planes = 5, .globals = 3, .board = {9, 9}});
  Tensor x = go_stem(net, 8, 3);
  for (int i = 0; i < 2; ++i) {
    x = net.linear(net.attention("attention", x, x, x, {1, 1}), 8, {1, 3});
    if (i == 0) x = net.normed(x, Kind::board_rms);
  }
  return net.done(net.activate(net.linear(x, 8), Activation::tanh));
}

/// Whether that network comes out right. An error is not right, nor a result that was redone.
bool passes(Precision precision) {
  static const Graph graph = barrier_network();
  static const std::vector<Board> boards{{9, 8}, {4, 3}};
  static const std::vector<Values> expected = reference_batch(graph, boards);
  bool warned = false;
  try {
    const Backend backend =
        tuned_backend({0, precision, [&](const auto&) { warned = true; }}, {usual});
    const double error = worst_error(run_batch(backend, graph, boards), expected);
    return error < (precision == Precision::fp32 ? 3e-5 : 1e-2) && !warned;
  } catch (const hornbeam::Error&) {
    counters().violations.clear();
    return false;
  }
}

}  // namespace

TEST_CASE("no driver, no such device and an old GPU are errors with a remedy") {
  const Rig rig;
  CHECK(cuda_backend({.device = 1}).name() == "cuda (device 1, emulated GPU, fp16)");
  CHECK_THROWS_WITH(cuda_backend({.precision = Precision::int16}), mentions("no int16"));
  CHECK_THROWS_WITH(cuda_backend({.device = 2}),
                    mentions("device 2") && mentions("has 2") && mentions("CUDA_VISIBLE_DEVICES"));
  CHECK_THROWS_WITH(cuda_backend({.device = -1}), mentions("no such device"));
  settings().gpus = {{"GTX 1080", 6, 1}};
  CHECK_THROWS_WITH(cuda_backend(), mentions("GTX 1080") && mentions("6.1") && mentions("7.5"));
  settings().gpus.clear();
  CHECK_THROWS_WITH(cuda_backend(), mentions("nvidia-smi") && mentions("cpu back end"));
  settings().driver = cudaErrorInsufficientDriver;
  CHECK_THROWS_WITH(cuda_backend(), mentions("Install an NVIDIA driver for CUDA 13"));
}

TEST_CASE("too little memory is an error with a remedy, and a smaller batch then works") {
  Rig rig;
  const Backend backend = rig.backend(Precision::fp16);
  settings().gpus[0].memory = 1000;
  CHECK_THROWS_WITH(backend.compile(small_network()), mentions("for the weights"));
  settings().gpus[0].memory = 6 << 20;
  const auto program = backend.compile(small_network());
  CHECK_THROWS_WITH(program->make_session(1000),
                    mentions("MiB of 6 MiB are free") && mentions("smaller batch"));
  CHECK_THROWS_WITH(program->make_session(70'000), mentions("at most 65535 rows"));
  // There is room for one session at a time, so each must displace the spare of the one before.
  for (const std::size_t rows : {1, 2, 3}) {
    CHECK(worst_error(run_rows(*program->make_session(rows), {{2, 2}}),
                      reference_batch(small_network(), {{2, 2}})) < 1e-2);
  }
}

TEST_CASE("a failure of any call is thrown, or costs only a graph, and leaks nothing") {
  Net net({.planes = 2, .board = {2, 2}});
  const Graph graph = net.done(net.linear(net.linear(net.planes(), 3, {3, 3}), 2));
  const auto expected = reference_batch(graph, {{2, 2}});
  const auto work = [&] {
    const auto session = tuned_backend({}, {usual}).compile(graph)->make_session(1);
    for (int i = 0; i < 2; ++i) {
      const std::vector<Values> got = run_rows(*session, {{2, 2}});
      CHECK(worst_error(got, expected) < 1e-2);
    }
  };
  counters() = {};
  settings() = {};
  work();
  const long calls = counters().calls;
  long thrown = 0;
  for (long call = 1; call <= calls; ++call) {
    CAPTURE(call);
    const Rig rig;
    settings().failing_call = call;
    try {
      work();
      CHECK(counters().graphs == 0);
    } catch (const hornbeam::Error& error) {
      CHECK_THAT(error.what(), mentions("CUDA device 0") && mentions("nvidia-smi"));
      ++thrown;
    }
    CHECK(cudaGetLastError() == cudaSuccess);
  }
  // Those that are not thrown are the calls in the capture, and its instantiation.
  CHECK(calls - thrown == 8);
}

TEST_CASE("a session works again after a batch has failed") {
  Rig rig;
  const auto session = rig.backend(Precision::fp32).compile(small_network())->make_session(1);
  settings().failing_call = counters().calls + 4;
  settings().failure = cudaErrorNoKernelImageForDevice;
  CHECK_THROWS_WITH(run_rows(*session, {{3, 3}}), mentions("CMAKE_CUDA_ARCHITECTURES"));
  CHECK(worst_error(run_rows(*session, {{2, 3}}), reference_batch(small_network(), {{2, 3}})) <
        3e-5);
}

TEST_CASE("removing a barrier makes the comparison fail") {
  const Rig rig;
  REQUIRE(passes(Precision::fp16));
  const std::set<emulation::Barrier> barriers = counters().barriers;
  CHECK(barriers.size() == 13);
  const auto unmissed = std::ranges::count_if(barriers, [](const emulation::Barrier& barrier) {
    settings().removed_barrier = barrier;
    return passes(Precision::fp16);
  });
  // Two in attention come just before a shuffle. That orders memory here, but need not on a GPU.
  CHECK(unmissed == 2);
}

TEST_CASE("without barriers there is a race for ThreadSanitizer to report", "[.race]") {
  const Rig rig;
  settings().removed_barrier = {"", -1};
  CHECK_FALSE(passes(Precision::fp16));
}

TEST_CASE("a wrong leading dimension in any product makes the comparison fail") {
  const Rig rig;
  const Precision precision = GENERATE(Precision::fp32, Precision::fp16);
  REQUIRE(passes(precision));
  const long products = counters().products;
  CHECK(products >= (precision == Precision::fp32 ? 8 : 2));
  for (long product = 0; product < 3 * products; ++product) {
    CAPTURE(product / 3, product % 3);
    settings().misshapen_product = counters().products + 1 + product / 3;
    settings().misshapen_matrix = static_cast<int>(product % 3);
    CHECK_FALSE(passes(precision));
  }
}

}  // namespace cuda_test
