// What batches, priors, graphs and new weights cost, by the emulation's counters.

#include <cmath>
#include <future>
#include <numeric>
#include <thread>

#include "unit/nn/cuda/device/rig.hpp"

namespace cuda_test {

TEST_CASE("a row's result depends on neither its place nor the other boards") {
  Rig rig;
  const auto session = rig.backend(Precision::fp16).compile(small_network())->make_session(4);
  const auto mixed = run_rows(*session, {{5, 5}, {2, 3}, {4, 4}, {2, 3}});
  const auto alone = run_rows(*session, {{4, 4}}, 2);
  CHECK(alone[0] == mixed[4]);
  CHECK(alone[1] == mixed[5]);
}

TEST_CASE("a small board costs little work, also in a batch with a large one") {
  Rig rig;
  const Backend backend = tuned_backend({.graphs = false}, {plain});
  const auto session = backend.compile(rotary_network({19, 19}, 1, {1, 1}, 8))->make_session(2);
  const auto cost = [&](const std::vector<Board>& boards) {
    counters() = {.violations = counters().violations};
    run_rows(*session, boards);
    CHECK(counters().allocations == 0);
    return counters().multiplications;
  };
  const long small = cost({{9, 9}});
  const long large = cost({{19, 19}});
  CHECK(4 * small < large);
  CHECK(cost({{19, 19}, {9, 9}}) <= small + large);
}

TEST_CASE("attention takes a batch in parts when scratch space is short") {
  const Rig rig;
  const Graph graph = smolgen_network({3, 3}, 1, 2, 4, 3);
  const std::vector<Board> boards(5, {3, 3});
  const auto expected = reference_batch(graph, boards);
  std::vector<long> products;
  for (const std::size_t limit : {1, 15'000, 1'000'000}) {
    counters().products = 0;
    const Backend backend = tuned_backend({.precision = Precision::fp32}, {usual, limit});
    CHECK(worst_error(run_batch(backend, graph, boards), expected) < 3e-5);
    products.push_back(counters().products);
  }
  CHECK(products[0] > products[1]);
  CHECK(products[1] > products[2]);
}

TEST_CASE("a convolution's weights lie on the device once") {
  Rig rig;
  Net net({.planes = 32, .board = {3, 3}});
  const auto program =
      rig.backend(Precision::fp16).compile(net.done(net.linear(net.planes(), 32, {5, 5})));
  const std::size_t halves = std::size_t{5} * 5 * 32 * 32;
  CHECK(emulation::bytes_in_use(0) >= 2 * halves);
  CHECK(emulation::bytes_in_use(0) < 2 * halves + 1024);
}

TEST_CASE("a session may be made, filled, run and freed on different threads", "[threads]") {
  Rig rig;
  // Each step has a new thread, whose current device is 0.
  const auto elsewhere = [](auto step) { std::async(std::launch::async, step).get(); };
  auto program = rig.backend(Precision::fp16, usual, 1).compile(steep_network());
  std::unique_ptr<Session> session;
  elsewhere([&] { session = program->make_session(1); });
  // A plain launch, a capture, a replay and an overflow.
  for (const float x : {1.0f, 2.0f, 3.0f, 100.0f}) {
    elsewhere([&] { session->start_row(0, {1, 1}).globals[0] = x; });
    elsewhere([&] { session->run(1); });
    CHECK_THAT(session->output(1, 0)[0], near(x, 0.01));
  }
  CHECK(counters().graphs == 1);
  CHECK(rig.warnings.size() == 1);
  CHECK(emulation::bytes_in_use(0) == 0);
  elsewhere([&] { session.reset(); });
  elsewhere([&] { program.reset(); });
}

TEST_CASE("priors are a softmax over the chosen logits, and only they come back") {
  Rig rig;
  const Graph graph = small_network();
  const std::vector<Board> boards{{5, 5}, {3, 2}, {5, 5}};
  const auto expected = reference_batch(graph, boards);
  const auto session = rig.backend(Precision::fp32).compile(graph)->make_session(3);
  for (std::size_t row = 0; row < 3; ++row) fill_row(*session, row, boards[row], row);
  const PriorRequest requests[] = {{50, 0, -1, 1, 0}, {7, 0, 1, 1.5f, 0.25f}};
  for (const std::size_t row : {0, 1}) {
    std::uint32_t index = 0;
    for (std::uint32_t& asked : session->ask_priors(row, requests[row]))
      asked = index++ * (row + 1);
  }
  session->run(2);
  CHECK(counters().downloaded == (1 + 50 + 2 + 7) * sizeof(float));
  session->run(3);
  for (const std::size_t row : {0, 1}) {
    Values logits = expected[2 * row];
    logits.insert(logits.end(), expected[2 * row + 1].begin(), expected[2 * row + 1].end());
    Values priors;
    for (std::size_t i = 0; i < requests[row].moves * (row + 1); i += row + 1) {
      const float logit = std::lerp(logits[i], logits[i + 1], requests[row].blend);
      priors.push_back(std::exp(logit / requests[row].temperature));
    }
    const float sum = std::accumulate(priors.begin(), priors.end(), 0.0f);
    for (float& prior : priors) prior /= sum;
    CHECK(error_of({session->priors(row).begin(), session->priors(row).end()}, priors) < 1e-5);
  }
  CHECK(session->priors(2).empty());
  CHECK(error_of(output_of(*session, 0, 2), expected[4]) < 3e-5);
  CHECK(worst_error(run_rows(*session, boards), expected) < 3e-5);
  CHECK(session->priors(0).empty());
}

TEST_CASE("a request for priors that does not fit never reaches the device") {
  Rig rig;
  const auto session = rig.backend(Precision::fp16).compile(small_network())->make_session(1);
  session->start_row(0, {2, 2});
  CHECK_THROWS_WITH(session->ask_priors(1, {3}), mentions("row 1"));
  CHECK_THROWS_WITH(session->ask_priors(0, {1000}), mentions("1000 priors"));
  CHECK_THROWS_WITH(session->ask_priors(0, {3, 2}), mentions("output 2"));
  session->ask_priors(0, {1})[0] = 8;
  CHECK_THROWS_WITH(session->run(1), mentions("8 logits") && mentions("index 8"));
  session->ask_priors(0, {.moves = 1, .blend = 1})[0] = 7;
  CHECK_THROWS_WITH(session->run(1), mentions("index 7"));
  CHECK(counters().launches == 0);
}

TEST_CASE("batches of a few sizes are replayed as graphs, each with its own inputs") {
  Rig rig;
  const Graph graph = small_network();
  const auto session = rig.backend(Precision::fp32).compile(graph)->make_session(8);
  const auto reference = hornbeam::backends::reference().compile(graph)->make_session(8);
  std::uint64_t seed = 0;
  const auto round = [&] {
    for (const Board board : {Board{3, 2}, Board{2, 3}}) {
      for (std::size_t rows = 1; rows <= 8; ++rows, seed += 8) {
        const std::vector<Board> boards(rows, board);
        CHECK(worst_error(run_rows(*session, boards, seed), run_rows(*reference, boards, seed)) <
              3e-5);
      }
    }
  };
  round();
  round();
  CHECK(counters().graphs == 2 * 4);
  const emulation::Counters before = counters();
  round();
  CHECK(counters().replays == before.replays + 16);
  CHECK(counters().launches == before.launches);
  CHECK(counters().allocations == before.allocations);
}

TEST_CASE("the number of graphs is bounded") {
  Rig rig;
  Net net(free_input);
  const auto session =
      rig.backend(Precision::fp16).compile(net.done(net.planes()))->make_session(1);
  const std::size_t before = emulation::live_objects();
  for (int i = 0; i < 2 * 81; ++i) run_rows(*session, {{1 + i / 2 % 9, 1 + i / 18}});
  CHECK(counters().graphs == 81);
  CHECK(emulation::live_objects() == before + 48);
}

TEST_CASE("a capture that another thread spoils costs only the graph, and is reported") {
  Rig rig;
  settings().spoil_captures = true;
  const Graph graph = small_network();
  const auto session = rig.backend(Precision::fp32).compile(graph)->make_session(1);
  for (int i = 0; i < 6; ++i) {
    CHECK(worst_error(run_rows(*session, {{3, 3}}), reference_batch(graph, {{3, 3}})) < 3e-5);
  }
  CHECK(counters().graphs == 0);
  REQUIRE(rig.warnings.size() == 1);
  CHECK_THAT(rig.warnings[0], mentions("CUDA graph"));
  CHECK(cudaGetLastError() == cudaSuccess);
}

TEST_CASE("another library may record a graph in the global mode meanwhile") {
  Rig rig;
  const Graph graph = small_network();
  const Backend backend = cuda_backend(rig.options());
  cudaStream_t stream = nullptr;
  REQUIRE(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess);
  REQUIRE(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal) == cudaSuccess);
  const auto got = std::async(std::launch::async, [&] {
                     run_steep(*backend.compile(steep_network())->make_session(1), 100);
                     return run_batch(backend, graph, {{3, 3}});
                   }).get();
  CHECK(worst_error(got, reference_batch(graph, {{3, 3}})) < 1e-2);
  CHECK(rig.warnings.size() == 1);
  cudaGraph_t recorded = nullptr;
  CHECK(cudaStreamEndCapture(stream, &recorded) == cudaSuccess);
  CHECK((cudaGraphDestroy(recorded) | cudaStreamDestroy(stream)) == 0);
}

TEST_CASE("sessions of any smaller size take over a spare one's memory") {
  Rig rig;
  const auto program = rig.backend(Precision::fp16).compile(small_network());
  for (std::size_t rows = 12; rows > 0; --rows) {
    const auto session = program->make_session(rows);
    CHECK(session->capacity() == rows);
    run_rows(*session, std::vector<Board>(rows, {1, 1}));
  }
  CHECK(counters().blas_handles == 1);
}

TEST_CASE("new weights of the same shape take over the memory, streams and graphs of the old") {
  Rig rig;
  const Backend backend = rig.backend(Precision::fp32);
  const auto serve = [&](const Graph& graph) {
    const auto session = backend.compile(graph)->make_session(1);
    for (int i = 0; i < 2; ++i) {
      CHECK(worst_error(run_rows(*session, {{3, 3}}), reference_batch(graph, {{3, 3}})) < 3e-5);
    }
  };
  serve(small_network(1));
  const emulation::Counters before = counters();
  serve(small_network(2));
  CHECK(counters().allocations == before.allocations);
  CHECK(counters().blas_handles == 1);
  CHECK(counters().graphs == 1);
  CHECK(counters().launches == before.launches);

  // While the old network is still in use, it keeps its own weights.
  const auto old = backend.compile(small_network(1));
  serve(small_network(3));
  CHECK(counters().allocations == before.allocations + 1);
  CHECK(worst_error(run_rows(*old->make_session(1), {{3, 3}}),
                    reference_batch(small_network(1), {{3, 3}})) < 3e-5);
  serve(pooling_network({5, 5}, 1, 8));
  CHECK(counters().blas_handles == 1);
}

TEST_CASE("sessions on two devices run at once, each on its own stream", "[threads]") {
  Rig rig;
  Net net({.planes = 2, .board = {2, 2}});
  const Graph graph = net.done(net.linear(net.planes(), 3));
  const auto expected = reference_batch(graph, {{2, 2}});
  const std::array programs{rig.backend(Precision::fp16, usual, 0).compile(graph),
                            rig.backend(Precision::fp16, usual, 1).compile(graph)};
  std::vector<std::unique_ptr<Session>> sessions(4);
  std::vector<double> errors(4);
  std::vector<std::thread> threads;
  threads.reserve(4);
  for (int i = 0; i < 4; ++i) {
    threads.emplace_back([&, i] {
      sessions[i] = programs[i % 2]->make_session(1);
      for (int round = 0; round < 3; ++round) {
        errors[i] = std::max(errors[i], worst_error(run_rows(*sessions[i], {{2, 2}}), expected));
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (const double error : errors) CHECK(error < 1e-2);
  CHECK(counters().streams.size() == 4);
  CHECK(emulation::bytes_in_use(0) == emulation::bytes_in_use(1));
}

TEST_CASE("threads that overflow together share one warning and one upload", "[threads]") {
  Rig rig;
  const auto program = rig.backend(Precision::fp16).compile(steep_network());
  float other = 0;
  std::thread thread([&] { other = run_steep(*program->make_session(1), 100); });
  CHECK_THAT(run_steep(*program->make_session(1), 200), near(200, 0.01));
  thread.join();
  CHECK_THAT(other, near(100, 0.01));
  CHECK(rig.warnings.size() == 1);
}

TEST_CASE("kernels are right when the threads of a block really run at once", "[threads]") {
  Rig rig;
  settings().real_threads = true;
  const Graph graph = small_network();
  const std::vector<Board> boards{{5, 2}, {2, 2}};
  const Precision precision = GENERATE(Precision::fp16, Precision::fp32);
  const auto session = rig.backend(precision).compile(graph)->make_session(2);
  CHECK(worst_error(run_rows(*session, boards), reference_batch(graph, boards)) < 1e-2);
  const auto indices = session->ask_priors(0, {20});
  std::iota(indices.begin(), indices.end(), 0);
  session->run(1);
  const auto priors = session->priors(0);
  CHECK_THAT(std::accumulate(priors.begin(), priors.end(), 0.0), near(1, 1e-5));
}

}  // namespace cuda_test
