// The promises of Session and Program.

#include <atomic>
#include <cstdlib>
#include <new>
#include <thread>

#include "unit/nn/harness.hpp"

namespace {
std::atomic<std::size_t> allocations{0};
}

// Not inlined, or g++ sees free() meet a pointer from operator new and warns.
[[gnu::noinline]] void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept {
  ++allocations;
  return std::malloc(bytes + 1);
}
[[gnu::noinline]] void* operator new(std::size_t bytes) {
  if (void* memory = operator new(bytes, std::nothrow)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

namespace nn_test {
namespace {

std::vector<Graph> typical_networks() {
  return {se_network({8, 8}, 1, 19),
          pooling_network({13, 13}, 3, 12, Activation::mish),
          rotary_network({13, 13}, 1, {2, 1}, 6),
          smolgen_network({5, 3}, 1, 3, 7, 5),
          se_network({8, 8}, 1, 64),
          rotary_network({13, 13}, 1, {2, 1}, 32)};
}

Board board_for(const Graph& graph, int row) {
  const InputSpec& input = graph.signature.input;
  return input.fixed_board ? input.board : Board{2 + row * 5 % 12, 13 - row * 7 % 11};
}

std::vector<Backend> all_backends() {
  std::vector<Backend> all = cpu_backends();
  all.push_back(hornbeam::backends::reference());
  return all;
}

}  // namespace

TEST_CASE("a row's result is the same to the last bit alone and anywhere in a batch") {
  const Precision precision = GENERATE(Precision::fp32, Precision::int16, Precision::automatic);
  constexpr int rows = 53;  // More than one chunk of any of these networks.
  for (const Graph& graph : typical_networks()) {
    for (const Backend& backend : cpu_backends(precision)) {
      INFO(backend.name());
      const auto program = backend.compile(graph);
      const auto batch = program->make_session(rows);
      const auto alone = program->make_session(1);
      for (int row = 0; row < rows; ++row) fill_row(*batch, row, board_for(graph, row), row);
      batch->run(rows);
      for (int row = 0; row < rows; ++row) {
        fill_row(*alone, 0, board_for(graph, row), row);
        alone->run(1);
        for (int i = 0; i < std::ssize(graph.outputs); ++i) {
          REQUIRE(output_of(*alone, i, 0) == output_of(*batch, i, row));
        }
      }
    }
  }
}

TEST_CASE("a NaN reaches its own row's outputs, and no other row or later batch") {
  const Precision precision = GENERATE(Precision::fp32, Precision::int16);
  for (const Graph& graph : typical_networks()) {
    const int value = graph.signature.find("y");
    for (const Backend& backend : cpu_backends(precision)) {
      INFO(backend.name());
      const auto session = backend.compile(graph)->make_session(3);
      for (int row = 0; row < 3; ++row) fill_row(*session, row, board_for(graph, row), row);
      session->run(3);
      const Values clean[] = {output_of(*session, value, 0), output_of(*session, value, 1),
                              output_of(*session, value, 2)};
      const Row broken = session->start_row(1, board_for(graph, 1));
      broken.set(0, 0);
      broken.scales[0] = NAN;
      session->run(3);
      CHECK(output_of(*session, value, 0) == clean[0]);
      CHECK(std::isnan(session->output(value, 1)[0]));
      CHECK(output_of(*session, value, 2) == clean[2]);
      fill_row(*session, 1, board_for(graph, 1), 1);
      session->run(3);
      CHECK(output_of(*session, value, 1) == clean[1]);
    }
  }
}

TEST_CASE("a selection gives exactly the chosen values, in the chosen order") {
  for (const Graph& graph : typical_networks()) {
    const int policy = graph.signature.find("policy");
    for (const Backend& backend : all_backends()) {
      INFO(backend.name());
      const auto session = backend.compile(graph)->make_session(2);
      for (int row = 0; row < 2; ++row) fill_row(*session, row, board_for(graph, 0), 7);
      const std::uint32_t chosen[] = {41, 0, 17, 17, 5};
      std::ranges::copy(chosen, session->select(1, std::size(chosen)).begin());
      session->run(2);
      Values expected;
      for (const std::uint32_t index : chosen)
        expected.push_back(session->output(policy, 0)[index]);
      CHECK(output_of(*session, policy, 1) == expected);
    }
  }
}

TEST_CASE("an output is the same whichever others are wanted, and the others are skipped") {
  const Graph graph = pooling_network({9, 9}, 1, 12);
  for (const Backend& backend : all_backends()) {
    const auto program = backend.compile(graph);
    const auto all = program->make_session(1);
    fill_row(*all, 0, {7, 9}, 3);
    all->run(1);
    for (int wanted = 0; wanted < 3; ++wanted) {
      const auto one = program->make_session(1);
      fill_row(*one, 0, {7, 9}, 3);
      one->run(1, output_bit(wanted));
      for (int i = 0; i < 3; ++i) {
        CHECK((output_of(*one, i, 0) == output_of(*all, i, 0)) == (i == wanted));
      }
    }
  }
}

TEST_CASE("the CPU back end allocates nothing once a session exists") {
  const Precision precision = GENERATE(Precision::fp32, Precision::int16);
  for (const Graph& graph : typical_networks()) {
    for (const Backend& backend : cpu_backends(precision)) {
      const std::size_t at_start = allocations;
      const auto session = backend.compile(graph)->make_session(12);
      const std::size_t when_made = allocations;
      for (int row = 0; row < 12; ++row) fill_row(*session, row, board_for(graph, row), row);
      session->select(3, 1)[0] = 2;
      session->run(12);
      session->run(5, output_bit(0));
      const std::size_t when_run = allocations;
      CHECK(when_made > at_start);
      CHECK(when_run == when_made);
    }
  }
}

TEST_CASE("compiling for the CPU lets go of the graph's weights") {
  Net net({.planes = 4, .board = {3, 3}});
  Weights weights = share(net.numbers(12));
  const std::weak_ptr watcher = weights;
  Graph graph = net.done(net.shared_dense("dense", net.planes(), 4, 3, std::move(weights)));
  CHECK(!watcher.expired());
  const auto program = hornbeam::backends::cpu().compile(std::move(graph));
  CHECK(watcher.expired());
}

TEST_CASE("threads share a program, each with its own session") {
  const auto program = hornbeam::backends::cpu().compile(pooling_network({9, 9}, 3, 12));
  std::vector<Values> results(4);
  std::vector<std::thread> threads;
  threads.reserve(results.size());
  for (Values& result : results) {
    threads.emplace_back([&] {
      const auto session = program->make_session(1);
      fill_row(*session, 0, {9, 9}, 5);
      for (int i = 0; i < 20; ++i) session->run(1);
      result = output_of(*session, 0, 0);
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(results[0].size() == 162);
  CHECK(std::ranges::count(results, results[0]) == 4);
}

TEST_CASE("running leaves the thread's handling of subnormal numbers as it was") {
  run_batch(hornbeam::backends::cpu(), pooling_network({5, 5}, 1, 4), {{5, 5}});
  const volatile float tiny = 1e-38f;
  CHECK(tiny / 16 > 0);
}

TEST_CASE("small boards prefer larger batches") {
  const auto program = hornbeam::backends::cpu().compile(pooling_network({19, 19}, 1, 16));
  CHECK(program->batch_size({19, 19}) >= 1);
  CHECK(program->batch_size({9, 9}) > program->batch_size({19, 19}));
}

TEST_CASE("a session refuses rows, boards and indices that do not fit") {
  const Backend backend = hornbeam::backends::cpu();
  const auto session = backend.compile(pooling_network({9, 9}, 1, 4))->make_session(2);
  CHECK_THROWS_WITH(session->start_row(2, {9, 9}), mentions("no row 2"));
  CHECK_THROWS_WITH(session->start_row(0, {10, 3}), mentions("up to 9x9, not 10x3"));
  CHECK_THROWS_WITH(session->run(3), mentions("no row 2"));
  CHECK_THROWS_WITH(session->select(0, 163), mentions("163"));
  session->start_row(0, {3, 3});
  session->select(0, 1)[0] = 18;
  CHECK_THROWS_WITH(session->run(1), mentions("has 18 values"));
  const auto fixed = backend.compile(se_network({8, 8}, 0, 4))->make_session(1);
  CHECK_THROWS_WITH(fixed->start_row(0, {7, 7}), mentions("boards of 8x8, not 7x7"));
}

TEST_CASE("a back end refuses what it cannot run, and says so") {
  CHECK_THROWS_WITH(hornbeam::backends::cpu().compile(OnnxModel{}), mentions("onnx back end"));
  CHECK_THROWS_WITH(hornbeam::backends::reference().compile(OnnxModel{}), mentions("reference"));
  // No processor has both.
  CHECK_THROWS_WITH((hornbeam::backends::cpu({InstructionSet::neon}),
                     hornbeam::backends::cpu({InstructionSet::avx2})),
                    mentions("this processor has no"));
}

}  // namespace nn_test
