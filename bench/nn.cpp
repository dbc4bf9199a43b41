// The CPU back end: its kernels against the core's measured peak, and whole networks.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <ctime>
#include <string>
#include <utility>
#include <vector>

#include <benchmark/benchmark.h>

#include "hornbeam/nn/cpu.hpp"

#include "../examples/engines/common/backends/random_networks.hpp"

namespace nn_test {
namespace {

using namespace random_networks;
using hornbeam::nn::InstructionSet;

constexpr int peak_rounds = 100'000;

// Nothing but independent multiply-adds in registers. Returns the number of operations.
#define HORNBEAM_PEAK_LOOP(set)                                                                 \
  double peak_loop_##set() {                                                                    \
    using namespace cpu::set;                                                                   \
    constexpr int chains = tile_rows * panel_vectors;                                           \
    volatile float opaque = 0.5f;                                                               \
    Vec sums[chains];                                                                           \
    _Pragma("GCC unroll 24") for (Vec & sum : sums) sum = splat(opaque);                        \
    const Vec half = splat(opaque);                                                             \
    for (int i = 0; i < peak_rounds; ++i) {                                                     \
      _Pragma("GCC unroll 24") for (Vec & sum : sums) { sum = cpu::set::fma(sum, half, half); } \
    }                                                                                           \
    _Pragma("GCC unroll 24") for (const Vec& sum : sums) opaque = sum_of(sum);                  \
    return 2.0 * peak_rounds * chains * lanes;                                                  \
  }

HORNBEAM_PEAK_LOOP(portable)
#ifdef __x86_64__
HORNBEAM_BEGIN_TARGET("avx2,fma")
HORNBEAM_PEAK_LOOP(avx2)
HORNBEAM_END_TARGET
HORNBEAM_BEGIN_TARGET("avx512f,avx512vl,avx512dq,avx2,fma")
HORNBEAM_PEAK_LOOP(avx512)
HORNBEAM_END_TARGET
#elif defined(__aarch64__)
HORNBEAM_PEAK_LOOP(neon)
#endif

struct Target {
  InstructionSet set;
  double (*peak_loop)();

  /// Operations a second: the best of several short runs.
  [[nodiscard]] double peak() const {
    double best = 0;
    for (int run = 0; run < 8; ++run) {
      const std::clock_t start = std::clock();
      double operations = 0;
      while (std::clock() - start < CLOCKS_PER_SEC / 200) operations += peak_loop();
      best =
          std::max(best, operations * CLOCKS_PER_SEC / static_cast<double>(std::clock() - start));
    }
    return best;
  }
};

/// Multiplications and additions in the graph's matrix products, as the back end does them.
double operations(const Graph& graph, cpu::Tiling tiling, Board board) {
  double products = 0;
  for (const Node& node : graph.nodes) {
    if (node.inputs.empty()) continue;
    const Node& first = graph.nodes[node.inputs[0]];
    if (std::holds_alternative<op::Planes>(first.op)) continue;
    if (const auto* conv = std::get_if<op::Conv>(&node.op)) {
      products += 1.0 * conv->inputs * conv->outputs * tiling.tiles(board) * tiling.products();
    } else if (const auto* dense = std::get_if<op::Dense>(&node.op)) {
      products += 1.0 * dense->inputs * node.shape.size(board);
    } else if (std::holds_alternative<op::Attention>(node.op)) {
      products += 1.0 * board.points() * (first.shape.size(board) + node.shape.size(board));
    }
  }
  return 2 * products;
}

/// Like a middle game: a full plane, four set points in a hundred, and 35 legal moves in chess.
void fill(Session& session, const std::vector<Board>& boards) {
  hornbeam::Random random(1);
  const OutputSpec& policy = session.signature().outputs[0];
  for (std::size_t row = 0; row < boards.size(); ++row) {
    const Row input = session.start_row(row, boards[row]);
    for (int plane = 0; plane < std::ssize(input.scales); ++plane) {
      for (int point = 0; point < boards[row].points(); ++point) {
        if (plane == 0 || random.below(25) == 0) input.set(plane, point);
      }
    }
    if (!policy.selectable || policy.shape.spatial) continue;
    for (std::uint32_t& index : session.select(row, 35))
      index = random.below(policy.shape.channels);
  }
}

/// Returns the operations of one batch.
double run(benchmark::State& state, InstructionSet set, Graph graph,
           const std::vector<Board>& boards) {
  const cpu::Tiling tiling =
      cpu::choose_tiling(graph, cpu::tuned_to_processor(*cpu::find_kernels(set)));
  double total = 0;
  for (const Board board : boards) total += operations(graph, tiling, board);
  const auto program =
      hornbeam::nn::cpu_backend({set, hornbeam::nn::Precision::fp32}).compile(std::move(graph));
  const auto session = program->make_session(boards.size());
  fill(*session, boards);
  for ([[maybe_unused]] auto iteration : state) session->run(boards.size());
  state.SetItemsProcessed(state.iterations() * std::ssize(boards));
  return total;
}

using MakeGraph = Graph (*)();

/// With `rated`, also reports the rate of arithmetic, and its share of the peak.
void add(const std::string& name, Target target, MakeGraph make, Board board,
         std::initializer_list<int> batches, bool rated = false) {
  const std::string full = "nn/" + std::string(cpu::find_kernels(target.set)->name) + "/" + name;
  auto* added = benchmark::RegisterBenchmark(full.c_str(), [=](benchmark::State& state) {
    const double peak = rated ? target.peak() : 0;
    const double total = run(state, target.set, make(), std::vector<Board>(state.range(0), board));
    if (!rated) return;
    constexpr auto rate = benchmark::Counter::kIsIterationInvariantRate;
    state.counters["FLOPS"] = benchmark::Counter(total, rate);
    state.counters["peak"] = peak;
    state.counters["%peak"] = benchmark::Counter(100 * total / peak, rate);
  });
  added->ArgName("batch")->Unit(benchmark::kMicrosecond);
  for (const int batch : batches) added->Arg(batch);
}

/// A stack of one kind of block, between a negligible input layer and a negligible output.
template <class Block>
Graph trunk(Board board, int channels, int blocks, Block block) {
  Net net({.planes = 1, .board = board, .fixed_board = true});
  Tensor x = net.linear(net.planes(), channels);
  for (int i = 0; i < blocks; ++i) x = block(net, x);
  return net.done(net.pool("mean", x));
}

template <int Side, int Channels, int Blocks>
Graph convolutions() {
  return trunk({Side, Side}, Channels, Blocks, [](Net& net, Tensor x) {
    if (Side == 8) return net.se_block(x, Activation::relu);
    return net.preactivated_block(x, Activation::relu);
  });
}

template <int Channels>
Graph dense_layers() {
  return trunk({8, 8}, Channels, 8, [](Net& net, Tensor x) { return net.linear(x, Channels); });
}

template <int Side>
Graph attention_layers() {
  return trunk({Side, Side}, 128, 8,
               [](Net& net, Tensor x) { return net.attention("attention", x, x, x, {4, 4}); });
}

Graph like_maia() { return se_network({8, 8}, 6, 64); }
Graph like_g170() { return pooling_network({19, 19}, 6, 96); }
Graph go_transformer() { return rotary_network({19, 19}, 7, {3, 3}, 32); }
Graph chess_transformer() { return smolgen_network({8, 8}, 10, 8, 32, 128); }

void add_all(Target target) {
  if (!cpu::find_kernels(target.set)) return;
  add("trunk/6x64/8x8", target, convolutions<8, 64, 6>, {8, 8}, {1, 2, 3, 4, 6, 12, 24}, true);
  add("trunk/6x96/19x19", target, convolutions<19, 96, 6>, {19, 19}, {1, 2, 4}, true);
  add("trunk/6x96/9x9", target, convolutions<9, 96, 6>, {9, 9}, {1, 4, 8, 24}, true);
  add("trunk/10x256/19x19", target, convolutions<19, 256, 10>, {19, 19}, {1, 4}, true);
  add("dense/96", target, dense_layers<96>, {8, 8}, {8}, true);
  add("dense/1024", target, dense_layers<1024>, {8, 8}, {1, 8}, true);
  add("attention/8x8", target, attention_layers<8>, {8, 8}, {8}, true);
  add("attention/19x19", target, attention_layers<19>, {19, 19}, {1}, true);
  add("network/maia", target, like_maia, {8, 8}, {1, 2, 4, 6, 8, 12, 24});
  add("network/g170/19x19", target, like_g170, {19, 19}, {1, 2, 4});
  add("network/g170/9x9", target, like_g170, {9, 9}, {1, 4, 8, 24});
  add("network/go_transformer/19x19", target, go_transformer, {19, 19}, {1, 4}, true);
  add("network/chess_transformer", target, chess_transformer, {8, 8}, {1, 8}, true);
}

/// The same 48 positions, in order of size or shuffled.
void mixed_boards(benchmark::State& state) {
  std::vector<Board> boards;
  for (const int side : {9, 13, 19}) boards.insert(boards.end(), 16, {side, side});
  hornbeam::Random random(2);
  for (std::size_t i = boards.size(); state.range(0) != 0 && i > 1; --i) {
    std::swap(boards[i - 1], boards[random.below(i)]);
  }
  run(state, InstructionSet::best, like_g170(), boards);
}

void compile(benchmark::State& state, MakeGraph make) {
  const Graph graph = make();
  for ([[maybe_unused]] auto iteration : state) {
    benchmark::DoNotOptimize(hornbeam::nn::cpu_backend().compile(graph)->make_session(8));
  }
}

[[maybe_unused]] const bool registered = [] {
#ifdef __x86_64__
  add_all({InstructionSet::amx, peak_loop_avx512});  // So it may well pass 100% of that peak.
  add_all({InstructionSet::avx512, peak_loop_avx512});
  add_all({InstructionSet::avx2, peak_loop_avx2});
#elif defined(__aarch64__)
  add_all({InstructionSet::neon, peak_loop_neon});
#endif
  add_all({InstructionSet::portable, peak_loop_portable});
  return true;
}();

BENCHMARK(mixed_boards)->Name("nn/mixed_boards")->ArgName("shuffled")->Arg(0)->Arg(1);
BENCHMARK_CAPTURE(compile, maia, like_maia)->Name("nn/compile/maia");
BENCHMARK_CAPTURE(compile, g170, like_g170)->Name("nn/compile/g170");

}  // namespace
}  // namespace nn_test
