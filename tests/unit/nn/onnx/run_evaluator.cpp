// OnnxEvaluator, with the search that docs/reference/onnx.md lists.
#include <cmath>
#include <cstdlib>

#include "onnx-1.inc"
#include "unit/nn/onnx/models.hpp"

namespace onnx_test {
namespace {

/// As the first release's manual wrote an encoder: it fills the model's tensors itself.
struct TensorEncoder {
  using Game = ConnectFour;

  // Shapes leave out the batch. The first output is the policy.
  static nn::OnnxLayout layout() {
    return {.inputs = {{"board", {2, 6, 7}}}, .outputs = {{"policy", {7}}, {"value", {1}}}};
  }

  // The mover's discs, then the opponent's. Inputs start as zeros.
  static void encode(const ConnectFour& game, nn::OnnxInputs inputs) {
    for (int i = 0; i < 2 * 6 * 7; ++i) {
      if (game.has_disc(game.to_move() ^ (i / 42), i % 7, i / 7 % 6)) inputs[0][i] = 1;
    }
  }

  static int action(const ConnectFour& /*game*/, ConnectFour::Move column) { return column; }

  // For the player to move.
  static float value(nn::OnnxOutputs outputs, int /*player*/) { return outputs[1][0]; }
};

using Evaluator = nn::OnnxEvaluator<TensorEncoder>;

Linear connect_four_model() {
  return {{"board", {batch_dim, 2, 6, 7}}, {{"policy", {batch_dim, 7}}, {"value", {batch_dim, 1}}}};
}

ConnectFour after_columns(const std::string& columns) {
  ConnectFour game;
  for (const char column : columns) game.play(column - '0');
  return game;
}

std::string load_refusal(const std::string& bytes) {
  const Scratch folder;
  return refusal([&] { Evaluator(folder.write("model.onnx", bytes)); });
}

/// The largest difference between the evaluator's results and the model's, worked out here.
double error_of(const Linear& model) {
  const Scratch folder;
  const Evaluator evaluator(folder.write("model.onnx", model.bytes()));
  const std::vector games{after_columns("3"), after_columns("0000001"), after_columns("3344")};
  const auto found = evaluate<ConnectFour>(evaluator, games);
  const std::array matrices{model.matrix(0), model.matrix(1)};
  double error = 0;
  for (std::size_t g = 0; g < games.size(); ++g) {
    std::array<float, 84> x{};
    TensorEncoder::encode(games[g], std::array{std::span<float>(x)});
    const auto output = [&](int which, int index, int size) {
      double sum = 0;
      for (int i = 0; i < 84; ++i) sum += x[i] * matrices[which][i * size + index];
      return sum;
    };
    double total = 0;
    for (const int column : found[g].moves) total += std::exp(output(0, column, 7));
    for (std::size_t i = 0; i < found[g].moves.size(); ++i) {
      const double prior = std::exp(output(0, found[g].moves[i], 7)) / total;
      error = std::max(error, std::abs(found[g].priors[i] - prior));
    }
    error = std::max(error, std::abs(found[g].value - output(1, 0, 1)));
  }
  return error;
}

/// Two inputs, probabilities, and a value for the first player: the model passes its inputs on.
struct EchoEncoder : TensorEncoder {
  static nn::OnnxLayout layout() {
    return {{{"weights", {7}}, {"lead", {}}}, {{"p", {7}}, {"v", {}}}, false};
  }
  static void encode(const ConnectFour& /*game*/, nn::OnnxInputs inputs) {
    for (int column = 0; column < 7; ++column) inputs[0][column] += static_cast<float>(column);
    inputs[1][0] = 0.25f;
  }
  [[nodiscard]] int action(const ConnectFour& /*game*/, int column) const { return column + shift; }
  static float value(nn::OnnxOutputs outputs, int player) {
    return player == 0 ? outputs[1][0] : -outputs[1][0];
  }
  static std::uint64_t cache_key(const ConnectFour& game) { return game.to_move(); }
  [[nodiscard]] std::uint64_t fingerprint() const { return shift; }

  int shift = 0;
};

std::string echo_model() {
  ModelWriter out;
  out.input({"lead", {batch_dim}});
  out.input({"weights", {batch_dim, 7}});
  out.output({"v", {batch_dim}}, "lead");
  out.output({"ignored", {batch_dim}}, "lead");
  out.output({"p", {batch_dim, 7}}, "weights");
  return std::move(out).finish();
}

}  // namespace

TEST_CASE("an ONNX evaluator gives the model's outputs for the legal moves") {
  Linear model = connect_four_model();
  CHECK(error_of(model) < 1e-6);
  model.outputs[1].dims = {batch_dim};
  CHECK(error_of(model) < 1e-6);
  model.outputs[0].dims = {batch_dim, 1, 7};
  CHECK(error_of(model) < 1e-6);
}

TEST_CASE("a model's tensors may be of any common type") {
  using enum Element;
  Linear model = connect_four_model();
  for (const Element type : {float16, bfloat16, float64, boolean, int8, uint8, int32, int64}) {
    model.input.type = type;
    CHECK(error_of(model) < 1e-6);
  }
  for (const auto& [type, tolerance] :
       {std::pair{float16, 1e-4}, {bfloat16, 1e-3}, {float64, 1e-6}}) {
    for (onnx::Port& port : model.outputs) port.type = type;
    CHECK(error_of(model) < tolerance);
  }
}

TEST_CASE("an encoder may have several inputs, probabilities and a cache key") {
  const Scratch folder;
  const auto path = folder.write("echo.onnx", echo_model());
  const nn::OnnxEvaluator evaluator(path, EchoEncoder{});
  const Cached cached(evaluator, 1 << 20);
  const auto found = evaluate<ConnectFour>(cached, {after_columns(""), after_columns("1")});
  CHECK_THAT(found[0].priors[6], near(6.0 / 21, 1e-6));
  CHECK(found[0].value == 0.25f);
  CHECK(found[1].value == -0.25f);

  const nn::OnnxEvaluator shifted(path, EchoEncoder{{}, 1});
  CHECK(shifted.fingerprint() != evaluator.fingerprint());
  CHECK_THROWS_WITH(evaluate<ConnectFour>(shifted, {ConnectFour{}}),
                    mentions("the index 7, but 'p' has 7 values"));
}

TEST_CASE("a model that does not fit the encoder is refused with the name and both shapes") {
  const auto changed = [](auto change) {
    Linear model = connect_four_model();
    change(model);
    return load_refusal(model.bytes());
  };
  CHECK_THAT(changed([](Linear& m) { m.input.dims[1] = 3; }),
             mentions("model.onnx: the model's input 'board' has the shape [batch, 3, 6, 7], but "
                      "[batch, 2, 6, 7] is needed"));
  CHECK_THAT(changed([](Linear& m) { m.input.dims[0] = 1; }), mentions("dynamic batch size"));
  CHECK_THAT(changed([](Linear& m) { m.outputs[1].dims[1] = 3; }),
             mentions("output 'value' has the shape [batch, 3], but [batch, 1] is needed"));
  CHECK_THAT(changed([](Linear& m) { m.outputs[0].name = "pi"; }),
             mentions("no output 'policy' [batch, 7]; it has 'pi' [batch, 7], 'value' [batch, 1]"));
  CHECK_THAT(changed([](Linear& m) { m.unused_inputs = {{"mask", {batch_dim, 7}}}; }),
             mentions("needs the input 'mask' [batch, 7], but is given only 'board'"));
  CHECK_THAT(changed([](Linear& m) { m.input.type = Element{8}; }), mentions("element type 8"));
  CHECK_THAT(changed([](Linear& m) {
               m.outputs[0].dims[1] = 9;
               m.open_outputs = true;
             }),
             mentions("output 'policy' has the shape [2, 9], but [2, 7] is needed"));
}

TEST_CASE("a file that ONNX Runtime cannot run is refused with its name and the cause") {
  std::string model = connect_four_model().bytes();
  CHECK_THAT(load_refusal(model.substr(0, 100)), mentions("model.onnx: ") && mentions("truncated"));
  CHECK_THAT(load_refusal("PK\x03\x04 a checkpoint"), mentions("is not an ONNX model"));
  for (std::size_t at = 0; (at = model.find("Flatten")) != std::string::npos;) model[at] = 'P';
  CHECK_THAT(load_refusal(model), mentions("model.onnx: ONNX Runtime") && mentions("Platten"));
}

TEST_CASE("an encoder's layout is checked") {
  const auto problem = [](const nn::OnnxLayout& layout) {
    return refusal([&] { onnx::ports_of(layout); });
  };
  CHECK_THAT(problem({{{"x", {2}}}, {}}), mentions("0 outputs"));
  CHECK_THAT(problem({{{"x", {-1, 2}}}, {{"p", {2}}}}), mentions("leaves out the batch"));
  CHECK_THAT(problem({{{"x", {1 << 20, 1 << 20}}}, {{"p", {2}}}}), mentions("input 'x'"));
  CHECK_THAT(problem({{{"x", {2}}}, {{"p", {2}}, {"p", {2}}}}), mentions("named twice"));
}

TEST_CASE("the fingerprint follows weights that lie in another file") {
  const Scratch folder;
  const auto fingerprint = [&](std::uint64_t seed) {
    Linear model = connect_four_model();
    model.seed = seed;
    std::string data;
    const auto path = folder.write("m.onnx", with_external_data(model.bytes(), "m.data", data));
    (void)folder.write("m.data", data);
    return Evaluator(path).fingerprint();
  };
  const std::uint64_t first = fingerprint(1);
  CHECK(fingerprint(2) != first);
  CHECK(fingerprint(1) == first);
}

TEST_CASE("a model drives a search") {
  const Scratch folder;
  const Linear model{{"planes", {batch_dim, 3, 6, 7}},
                     {{"policy", {batch_dim, 7}}, {"value", {batch_dim, 3}}}};
  const auto path = folder.write("model.onnx", model.bytes());
  CHECK(choose_move(after_columns("505152"), path) == 5);  // Wins.
  CHECK(choose_move(after_columns("20212"), path) == 2);   // Blocks.
}

// pytorch.py writes the model and PyTorch's outputs.
TEST_CASE("the documented PyTorch model gives PyTorch's outputs and drives a search",
          "[.pytorch]") {
  const char* folder = std::getenv("HORNBEAM_ONNX_FOLDER");
  REQUIRE(folder != nullptr);
  const auto path = std::filesystem::path(folder) / "connect_four.onnx";
  const auto records = nlohmann::json::parse(std::ifstream(path.parent_path() / "expected.json"));
  std::vector<ConnectFour> games;
  for (const auto& record : records) games.push_back(after_columns(record["moves"]));
  REQUIRE(games.size() > 1);
  const auto found = evaluate<ConnectFour>(nn::OnnxEvaluator<ConnectFourEncoder>(path), games);
  for (std::size_t g = 0; g < games.size(); ++g) {
    CHECK_THAT(found[g].value, near(records[g]["value"].get<double>(), 1e-6));
    REQUIRE(found[g].priors.size() == records[g]["priors"].size());
    for (std::size_t i = 0; i < found[g].priors.size(); ++i) {
      CHECK_THAT(found[g].priors[i], near(records[g]["priors"][i].get<double>(), 1e-6));
    }
  }
  CHECK(choose_move(after_columns("505152"), path) == 5);
  CHECK(choose_move(after_columns("20212"), path) == 2);
}

}  // namespace onnx_test
