// `Precision::automatic`: fixed point for the networks that can bear it, and only for those.

#include "unit/nn/harness.hpp"

namespace nn_test {
namespace {

/// The same function for any `outlier`: one channel is that many times as large, and its weights
/// that many times as small. Fixed point then loses the other channels beside it.
Graph with_outlier(float outlier, op::Window window) {
  constexpr int channels = 128;
  Net net({.planes = 8, .board = {8, 8}});
  Values scales(channels, 1);
  scales[5] = outlier;
  const Tensor x = net.affine("outlier", net.linear(net.planes(), channels), scales, {});
  Values weights =
      net.numbers(window.taps() * channels * channels, 1 / std::sqrt(window.taps() * channels));
  for (std::size_t i = 0; i < weights.size(); ++i) weights[i] /= scales[i / channels % channels];
  return net.done(net.conv("layer", x, window, channels, std::move(weights)));
}

std::vector<InstructionSet> fixed_point_sets() {
  std::vector<InstructionSet> sets = instruction_sets(Precision::int16);
  CHECK(cpu_backends(Precision::int16).size() == sets.size());  // It warns if there are none.
  return sets;
}

std::string choice(InstructionSet set, const Graph& graph) {
  const Backend backend = hornbeam::backends::cpu({set});
  return backend.name(*backend.compile(graph));
}

Values result(InstructionSet set, Precision precision, const Graph& graph) {
  return run_batch(hornbeam::backends::cpu({set, precision}), graph, {{8, 8}})[0];
}

}  // namespace

TEST_CASE("by default a network gets fixed point, unless that would change its outputs") {
  const op::Window window = GENERATE(op::Window{1, 1}, op::Window{3, 3});
  for (const InstructionSet set : fixed_point_sets()) {
    const Graph mild = with_outlier(1, window);
    CHECK_THAT(choice(set, mild), mentions("int16"));
    const double error =
        error_of(result(set, Precision::automatic, mild), result(set, Precision::fp32, mild));
    CHECK((error > 1e-5 && error < 1e-2));

    const Graph harsh = with_outlier(30'000, window);
    const Values single = result(set, Precision::fp32, harsh);
    CHECK(error_of(result(set, Precision::int16, harsh), single) > 0.05);
    CHECK_THAT(choice(set, harsh), !mentions("int16"));
    CHECK(result(set, Precision::automatic, harsh) == single);
  }
}

TEST_CASE("the default's error stays small however badly a network suits fixed point") {
  for (const InstructionSet set : fixed_point_sets()) {
    for (int outlier = 1; outlier < 100'000; outlier *= 2) {
      CAPTURE(outlier);
      const Graph graph = with_outlier(static_cast<float>(outlier), {3, 3});
      const Values expected = run_batch(hornbeam::backends::reference(), graph, {{8, 8}})[0];
      // The worst of 8,192 outputs, where the trial bounds their root mean square.
      CHECK(error_of(result(set, Precision::automatic, graph), expected) < 0.08);
    }
  }
}

TEST_CASE("a network too coarse in the largest tiles keeps fixed point in smaller ones") {
  const auto sets = fixed_point_sets();
  if (std::ranges::count(sets, InstructionSet::avx2) == 0) {
    WARN("not tried: this processor has no AVX2");
    return;
  }
  // On this board, `int16` has tiles of 4x4.
  std::string tiles;
  for (int outlier = 1; outlier < 100'000; outlier *= 2) {
    const Graph graph = with_outlier(static_cast<float>(outlier), {3, 3});
    const Values chosen = result(InstructionSet::avx2, Precision::automatic, graph);
    const char kind = chosen == result(InstructionSet::avx2, Precision::fp32, graph)    ? 'f'
                      : chosen == result(InstructionSet::avx2, Precision::int16, graph) ? '4'
                                                                                        : 'w';
    if (!tiles.ends_with(kind)) tiles += kind;
  }
  CHECK(tiles == "w4f");
}

TEST_CASE("the default is single precision where fixed point would gain nothing") {
  CHECK(choice(InstructionSet::portable, with_outlier(1, {1, 1})) == "cpu (portable)");
  Net net({.planes = 8, .board = {8, 8}});
  const Graph narrow = net.done(net.linear(net.linear(net.planes(), 16), 16));
  CHECK_THAT(choice(InstructionSet::best, narrow), !mentions("int16"));
}

}  // namespace nn_test
