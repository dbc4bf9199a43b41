// Several threads on one batch.

#include <atomic>
#include <thread>

#include "hornbeam/core/threads.hpp"

#include "unit/nn/harness.hpp"

namespace nn_test {
namespace {

/// Large enough to be shared, and with every kind of step that can be.
Graph large_network() {
  Net net({.planes = 22, .globals = 19, .board = {19, 19}});
  Tensor x = net.preactivated_block(go_stem(net, 112, 3), Activation::mish, 32);
  x = net.rotary_block(x, {2, 1}, 32, 32, 128);
  x = net.rotary_block(x, {3, 3}, 6, 5, 40);
  x = net.linear(net.normed(net.linear(x, 48), Kind::board_rms), 32, {3, 5});
  x = net.shared_dense("runs", x, 16, 5, share(net.numbers(80)));
  return with_go_heads(net, x, Activation::relu);
}

Graph network_in_wide_tiles() {
  Net net({.planes = 4, .board = {8, 8}});
  return net.done(net.preactivated_block(net.linear(net.planes(), 160), Activation::relu));
}

/// All outputs of all rows.
Values run_with(Session& session, const std::vector<Board>& boards, Team* team) {
  for (std::size_t row = 0; row < boards.size(); ++row) fill_row(session, row, boards[row], row);
  session.run(boards.size(), all_outputs, team);
  Values all;
  for (std::size_t row = 0; row < boards.size(); ++row) {
    for (int i = 0; i < std::ssize(session.signature().outputs); ++i) {
      std::ranges::copy(session.output(i, row), std::back_inserter(all));
    }
  }
  return all;
}

void check_shared(const Program& program, const std::vector<Board>& boards, std::size_t threads) {
  const Values alone = run_with(*program.make_session(boards.size()), boards, nullptr);
  Team team(threads);
  std::atomic<std::size_t> joined = 0;
  std::vector<hornbeam::JoiningThread> helpers;
  while (helpers.size() + 1 < threads) {
    helpers.emplace_back([&](const hornbeam::StopToken& stop) {
      while (!stop.stop_requested()) team.help() ? void(++joined) : std::this_thread::yield();
    });
  }
  // Helpers come when the system lets them. A new session shows any value that nobody wrote.
  for (int round = 0; round < 1000 && joined < 2 * helpers.size(); ++round) {
    REQUIRE(run_with(*program.make_session(boards.size()), boards, &team) == alone);
  }
  CHECK(joined >= 2 * helpers.size());
}

}  // namespace

TEST_CASE("a batch that threads share gives the bits that one thread gives") {
  const Precision precision = GENERATE(Precision::fp32, Precision::int16, Precision::automatic);
  for (const Backend& backend : cpu_backends(precision)) {
    INFO(backend.name());
    const auto go = backend.compile(large_network());
    check_shared(*go, {{19, 19}}, 2);
    check_shared(*go, {{9, 7}, {2, 2}, {13, 13}}, 5);
    check_shared(*go, {{19, 19}}, 11);
    check_shared(*backend.compile(smolgen_network({8, 8}, 1, 8, 32, 32)), {{8, 8}, {8, 8}}, 3);
    check_shared(*backend.compile(network_in_wide_tiles()), {{8, 8}, {5, 3}, {8, 8}}, 2);
  }
}

TEST_CASE("only a large network asks for threads to share its batches") {
  const Backend backend = hornbeam::backends::exact_cpu();
  CHECK(backend.compile(se_network({8, 8}, 6, 64))->threads_per_batch({8, 8}) == 1);
  CHECK(backend.compile(pooling_network({19, 19}, 2, 384))->threads_per_batch({19, 19}) >= 2);
}

}  // namespace nn_test
