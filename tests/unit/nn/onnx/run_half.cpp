// Half precision and its overflows, on the stand-in, which rounds as a GPU would.
#include <cstdlib>

#include "unit/nn/onnx/comparison.hpp"
#include "unit/nn/onnx/models.hpp"
#include "unit/nn/onnx/stand_in.hpp"

namespace onnx_test::half {

using namespace nn_test;
using stand_in::state;

const std::vector<Board> boards(3, {4, 4});

Backend gpu(nn::OnnxProvider provider = nn::OnnxProvider::tensorrt) {
  return stand_in::backend({.provider = provider, .batch = 16, .precision = Precision::fp16});
}

/// `factor` times `x`, plus `bias`, as a product with a matrix.
Tensor times(Net& net, Tensor x, float factor, float bias = 0) {
  const std::size_t channels = x.shape.channels;
  Values weights(channels * channels);
  for (std::size_t i = 0; i < channels; ++i) weights[i * channels + i] = factor;
  return net.dense("times", x, x.shape.channels, std::move(weights), Values(channels, bias));
}

/// About `size` everywhere, and made by products of weights that each fit in half precision.
Tensor large(Net& net, float size) {
  const Tensor near_one = times(net, net.linear(net.planes(), 4), 0.02f, 1);
  return times(net, times(net, near_one, 100), size / 100);
}

Net small_net() { return Net({.planes = 3, .board = {4, 4}, .fixed_board = true}); }

/// As a user would bring it: a file, with nothing of the graph that it was made from.
OnnxModel file_of(const Graph& graph, Precision precision) {
  OnnxModel model = onnx::export_graph(graph);
  onnx::apply_precision(model, precision);
  return model;
}

TEST_CASE("both GPU providers get half precision from the model's types") {
  const auto provider = GENERATE(nn::OnnxProvider::cuda, nn::OnnxProvider::tensorrt);
  const Board board = boards[0];
  for (const Graph& graph :
       {se_network(board, 2, 16, Activation::mish), smolgen_network(board, 2, 2, 8, 6),
        pooling_network(board, 3, 24), rotary_network(board, 2, {4, 2}, 6)}) {
    const Backend backend = gpu(provider);
    const auto program = backend.compile(graph);
    CHECK(backend.name(*program) == "onnx (" + onnx::short_name(provider) + ", fp16)");
    const double error = batch_error(*program->make_session(3), graph, boards);
    CHECK(error > 5e-5);
    CHECK(error < 1e-2);
    CHECK(state.warnings.empty());
    for (const stand_in::SessionRecord& session : state.sessions) {
      CHECK(session.half_products > 4);  // None in single precision was opened.
      CHECK(session.cuda.at("use_tf32") == "1");
      CHECK_FALSE(session.tensorrt.contains("trt_fp16_enable"));
    }
  }
}

TEST_CASE("a norm whose input cannot be squared in half precision is right at once") {
  Net net = small_net();
  const Tensor x = large(net, GENERATE(300.0f, 30'000.0f));
  const Kind kind = GENERATE(Kind::rms, Kind::board_rms);
  const Graph graph = net.done(net.linear(net.normed(x, kind), 4));
  CHECK(error_on(gpu(), graph, boards) < 5e-3);
  CHECK(state.warnings.empty());
}

TEST_CASE("an overflow is noticed behind any activation, in a network or in a file") {
  const Activation function = GENERATE(from_range(std::begin(activations), std::end(activations)));
  const float size = GENERATE(-1e5f, 1e5f);
  const Precision stored = GENERATE(Precision::fp32, Precision::fp16);
  CAPTURE(function, size, stored);
  Net net = small_net();
  // Back to about 0.5, where every activation tells it from an infinity.
  const Tensor x =
      times(net, times(net, large(net, size), 0x1p-9f), 0x1p-9f, 0.5f - size * 0x1p-18f);
  const Graph graph = net.done(net.linear(net.activate(x, function), 2));
  const auto program = gpu().compile(file_of(graph, stored));
  CHECK(batch_error(*program->make_session(3), graph, boards) < 5e-3);
  CHECK(state.warnings.size() == 1);
}

TEST_CASE("an overflow is noticed behind a maximum, in a key of attention, and in one head") {
  Net net = small_net();
  const Tensor plain = net.linear(net.planes(), 4);
  Tensor y;
  SECTION("a maximum") {
    const Tensor x = net.add("", large(net, -1e5f), plain);
    y = net.activate(times(net, times(net, net.pool("", x, {{true}}), 0x1p-9f), 0x1p-9f),
                     Activation::tanh);
  }
  SECTION("a key") {  // Only the first overflows, and downwards, so no logit is NaN.
    Values first(4 * 16);
    first[0] = 1;
    const Tensor zero = times(net, plain, 0);
    const Tensor large_first =
        times(net, net.add("", zero, net.constant("", plain.shape, first)), 1000);
    const Tensor keys = net.multiply("", large_first, times(net, plain, 0, -1000));
    const Tensor queries = times(net, times(net, plain, 0, 0x1p-10f), 0x1p-10f);
    y = net.attention("", queries, keys, plain, {1, 1});
  }
  SECTION("a head") {
    const Tensor x = large(net, 1e5f);
    net.output("other", net.activate(x, Activation::sigmoid));
    y = net.activate(times(net, x, 1e-5f), Activation::tanh);
  }
  const Graph graph = net.done(y);
  CHECK(error_on(gpu(), graph, std::vector<Board>(8, {4, 4})) < 5e-3);
  CHECK(state.warnings.size() == 1);
}

TEST_CASE("single precision is opened at the first overflow, without an engine, and warns once") {
  Net net({.globals = 2, .board = {1, 1}});
  const auto program = gpu().compile(net.done(times(net, net.globals(), 1024)));
  const auto session = program->make_session(1);
  const auto result = [&](float input) {
    session->start_row(0, {1, 1}).globals[0] = input;
    session->run(1);
    return session->output(0, 0)[0];
  };
  CHECK(result(1) == 1024);
  CHECK(state.sessions.size() == 1);
  for (const float input : {100.0f, 2.0f, -1e6f}) CHECK(result(input) == 1024 * input);
  REQUIRE(state.sessions.size() == 2);
  CHECK(state.sessions[1].providers == std::vector<std::string>{"cuda"});
  CHECK(state.sessions[1].cuda.at("use_tf32") == "0");
  CHECK(state.sessions[1].runs == 2);
  CHECK(state.builds == 1);
  CHECK(state.warnings.size() == 1);
}

TEST_CASE("padding does not overflow where the batch does not") {
  Net net({.planes = 1, .board = {1, 1}, .fixed_board = true});
  const Tensor zero_for_one = times(net, net.planes(), -1000, 1000);
  const auto session = gpu(nn::OnnxProvider::cuda)
                           .compile(net.done(times(net, zero_for_one, 1000)))
                           ->make_session(3);
  for (std::size_t row = 0; row < 3; ++row) session->start_row(row, {1, 1}).set(0, 0);
  session->run(3);
  CHECK(state.sessions.at(1).runs == 2);  // At load, and now with four rows.
  CHECK(state.warnings.empty());
}

TEST_CASE("a layer whose weights do not fit in half precision stays in single") {
  Net net = small_net();
  const Tensor x = net.linear(net.planes(), 4);
  const Graph graph = net.done(times(net, times(net, x, 1e-7f), 1e7f));
  CHECK(error_on(gpu(), graph, boards) < 5e-3);
  CHECK(state.sessions.at(0).half_products == 1);
  CHECK(state.warnings.empty());
}

TEST_CASE("a model that cannot be converted is not called fp16") {
  Net net = small_net();
  net.output("first tower", net.linear(net.planes(), 2));
  const Graph graph = net.done(net.linear(net.planes(), 2));
  const Backend backend = gpu();
  const auto program = backend.compile(graph);
  CHECK(backend.name() == "onnx (tensorrt)");
  CHECK(backend.name(*program) == "onnx (tensorrt)");
  REQUIRE(state.warnings.size() == 1);
  CHECK_THAT(state.warnings[0],
             mentions("cannot be converted to half precision, because it has no"));
  CHECK(batch_error(*program->make_session(3), graph, boards) < 1e-5);
}

TEST_CASE("a model that came in float16 without a check cannot overflow unnoticed either") {
  Net net = small_net();
  const Graph graph = net.done(
      net.activate(times(net, times(net, large(net, 1e5f), 0x1p-9f), 0x1p-9f), Activation::tanh));
  OnnxModel model = file_of(graph, Precision::fp16);
  for (std::size_t at = 0; (at = model.bytes.find("hornbeam.")) != std::string::npos;) {
    model.bytes.replace(at, 8, "somebody");
  }
  const Precision precision = GENERATE(Precision::automatic, Precision::fp16);
  const auto program =
      stand_in::backend({.provider = nn::OnnxProvider::cuda, .precision = precision})
          .compile(model);
  CHECK((state.sessions.at(0).half_products > 0) == (precision == Precision::fp16));
  CHECK(batch_error(*program->make_session(3), graph, boards) < 5e-3);
}

// pytorch.py writes the model.
TEST_CASE("the documented PyTorch model is converted to half precision", "[.pytorch]") {
  const char* folder = std::getenv("HORNBEAM_ONNX_FOLDER");
  REQUIRE(folder != nullptr);
  const auto path = std::filesystem::path(folder) / "connect_four.onnx";
  hornbeam::detail::ByteReader file(path);
  const OnnxModel model{.signature = {{.planes = 3, .board = {7, 6}, .fixed_board = true},
                                      {{"policy", {7}}, {"value", {3}}}},
                        .bytes = onnx::read_model(file, path),
                        .planes_name = "planes",
                        .output_names = {"policy", "value"}};
  const auto policy_on = [&](const Backend& backend) {
    const auto session = backend.compile(model)->make_session(1);
    fill_row(*session, 0, {7, 6}, 1);
    session->run(1);
    return output_of(*session, 0, 0);
  };
  CHECK(nn_test::error_of(policy_on(gpu()), policy_on(nn::onnx_backend())) < 1e-3);
  CHECK(state.sessions.at(0).half_products == 2);
}

}  // namespace onnx_test::half
