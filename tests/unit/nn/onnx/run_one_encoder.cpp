// One encoder drives ONNX Runtime, our own back ends, self-play and the window.
#include "hornbeam/eval/cached.hpp"
#include "hornbeam/eval/evaluate.hpp"
#include "hornbeam/nets/native/evaluator.hpp"
#include "hornbeam/nn/onnx.hpp"
#include "hornbeam/nn/onnx/export.hpp"
#include "hornbeam/play/selfplay.hpp"
#include "hornbeam/play/window.hpp"

#include "own_game/connect_four.hpp"
#include "support/backends.hpp"
#include "unit/nn/onnx/models.hpp"

namespace onnx_test::one_encoder {

/// Only the members that every encoder needs, but with a scaled plane and a global.
struct Least {
  using Game = ConnectFour;

  static Layout layout() {
    return {.game = "four", .width = 7, .height = 6, .planes = 3, .actions = 7, .globals = 1};
  }
  static void encode(const Game& game, Input input) {
    for (int i = 0; i < 2 * 42; ++i) {
      const int plane = i / 42;
      if (game.has_disc(game.to_move() ^ plane, i % 7, i / 7 % 6))
        input.set(plane, i % 7, i / 7 % 6);
    }
    input.fill(2, 0.5f);
    input.globals()[0] = static_cast<float>(game.to_move());
  }
  static int action(const Game& /*game*/, Game::Move column) { return 6 - column; }
};

/// The same random network in our own format and as an ONNX model.
struct Twins : TemporaryFolder {
  Twins() {
    hornbeam::detail::Safetensors file = native::detail::network_format.start();
    file.metadata.insert({{"game", "four"}, {"generation", "0"}, {"graph", R"({
      "inputs": {"planes": 3, "globals": 1, "width": 7, "height": 6},
      "layers": [{"name": "a", "op": "conv", "inputs": ["planes"]},
                 {"name": "g", "op": "dense", "inputs": ["globals"]},
                 {"name": "b", "op": "add", "inputs": ["a", "g"]},
                 {"name": "c", "op": "tanh", "inputs": ["b"]},
                 {"name": "x", "op": "flatten", "inputs": ["c"]},
                 {"name": "p", "op": "dense", "inputs": ["x"]},
                 {"name": "v", "op": "dense", "inputs": ["x"]}],
      "outputs": {"policy": "p", "value": "v"}})"}});
    file.put("a.weight", random_floats(54, 1, 0.5), {3, 3, 3});
    file.put("g.weight", random_floats(2, 2, 0.5), {1});
    file.put("p.weight", random_floats(588, 3, 0.1), {84});
    file.put("v.weight", random_floats(252, 4, 0.1), {84});
    const std::string bytes = hornbeam::detail::serialise(file);
    auto contents = native::detail::parse(
        bytes, "net", {"four", {3, 1, {7, 6}, true}, {{"policy", {7}}, {"value", {3}}}});
    std::ofstream(ours, std::ios::binary) << bytes;
    std::ofstream(model, std::ios::binary) << onnx::export_graph(std::move(contents.graph)).bytes;
  }

  std::filesystem::path ours = path / "net.safetensors";
  std::filesystem::path model = path / "net.onnx";
  nn::Backend backend = backends::cpu({.precision = nn::Precision::fp32});
};

std::vector<ConnectFour> some_games() {
  std::vector<ConnectFour> games(1);
  for (const ConnectFour::Move column : {0, 0, 0, 0, 0, 0, 4, 2}) {
    games.push_back(games.back());
    games.back().play(column);
  }
  return games;
}

TEST_CASE("one encoder gives the same results through ONNX Runtime and our own back end") {
  const Twins net;
  const native::Evaluator<Least> ours(net.ours, net.backend);
  const auto expected = evaluate<ConnectFour>(ours, some_games());
  CHECK(std::abs(expected[1].value - expected[2].value) > 0.01);
  const Cached cached(nn::OnnxEvaluator<Least>(net.model), 1 << 20);
  for (int pass = 0; pass < 2; ++pass) {  // The second comes from the cache.
    const auto found = evaluate<ConnectFour>(cached, some_games());
    for (std::size_t g = 0; g < found.size(); ++g) {
      CHECK_THAT(found[g].value, near(expected[g].value, 1e-5));
      for (std::size_t i = 0; i < found[g].moves.size(); ++i) {
        CHECK_THAT(found[g].priors[i], near(expected[g].priors[i], 1e-3));
      }
    }
  }
}

TEST_CASE("one encoder plays the same games on both, and the window draws the same samples") {
  const Twins net;
  const auto draw = [&](const AnyEvaluator<ConnectFour>& evaluator, const char* folder) {
    Store store("four", net.path / folder);
    selfplay(Least{}, {evaluator}, store, {.games = 3, .visits = 8});
    Window<Least> window;
    window.update(store);
    CHECK(window.games() == 3);
    std::array<std::vector<float>, 3> arrays{std::vector<float>(2016), std::vector<float>(16),
                                             std::vector<float>(112)};
    std::vector<float> targets(16 * Samples::target_count);
    window.sample(1, {arrays[0], arrays[1], arrays[2], targets});
    return arrays;
  };
  const auto samples = draw(native::Evaluator<Least>(net.ours, net.backend), "ours");
  CHECK(std::ranges::count(samples[0], 0.5f) == 16L * 42);
  CHECK(std::ranges::count(samples[0], 1.0f) > 16);
  CHECK(samples == draw(nn::OnnxEvaluator<Least>(net.model), "onnx"));
}

/// For a model with tensors of its own.
struct Renamed : Least {
  [[nodiscard]] nn::OnnxLayout onnx_layout() const { return tensors; }

  nn::OnnxLayout tensors{{{"x", {126}}, {"turn", {}}}, {{"p", {7}}, {"v", {}}}};
};

struct OwnValue : Renamed {
  static float value(nn::OnnxOutputs outputs, int player) {
    return outputs[1][0] / 4 + static_cast<float>(player) / 2;
  }
};

/// Its value is its second input.
std::string flat_model() {
  ModelWriter out;
  out.input({"x", {batch_dim, 126}});
  out.input({"turn", {batch_dim}});
  const std::string weights = out.floats({126, 7}, random_floats(882, 1, 0.1));
  out.output({"p", {batch_dim, 7}}, out.node("MatMul", {"x", weights}));
  out.output({"v", {batch_dim}}, "turn");
  return std::move(out).finish();
}

TEST_CASE("an encoder may name a model's tensors, and read its value") {
  const Scratch folder;
  const auto path = folder.write("flat.onnx", flat_model());
  CHECK(evaluate<ConnectFour>(nn::OnnxEvaluator<Renamed>(path), some_games())[1].value == 1);
  CHECK(evaluate<ConnectFour>(nn::OnnxEvaluator<OwnValue>(path), some_games())[1].value == 0.75f);

  const auto problem = [&](auto change) {
    Renamed encoder;
    change(encoder.tensors);
    return refusal([&] { nn::OnnxEvaluator(path, encoder); });
  };
  CHECK_THAT(problem([](auto& tensors) { tensors.inputs.pop_back(); }),
             mentions("takes 'x' [batch, 126] to a policy of [batch, 7], but its `layout` takes "
                      "'planes' [batch, 3, 6, 7], 'globals' [batch, 1]"));
  CHECK_THAT(problem([](auto& tensors) { tensors.outputs[0].shape = {8}; }),
             mentions("a policy of [batch, 8]"));
  CHECK_THAT(problem([](auto& tensors) { tensors.outputs.pop_back(); }),
             mentions("a value of 1 or 3 numbers"));
}

struct Careless : Least {
  static Layout layout() { return {"four", 7, 6, 3, 7, 1, /*symmetries=*/2}; }
};

struct Varying : Least {
  static Layout layout_of(const Game& /*game*/) { return {"four", 5, 6, 3, 5, 1}; }
};

struct WithSettings : Least {
  [[nodiscard]] std::uint64_t fingerprint() const { return setting; }
  int setting = 1;
};

TEST_CASE("an encoder's symmetries, boards and settings are not overlooked") {
  CHECK_THROWS_WITH(layout_of(Careless{}), mentions("need the parameter `int symmetry`"));
  const Twins net;
  CHECK_THROWS_WITH(evaluate<ConnectFour>(nn::OnnxEvaluator<Varying>(net.model), some_games()),
                    mentions("board is 5x6, but the model's is 7x6"));
  CHECK(native::Evaluator(net.ours, net.backend, WithSettings{{}, 1}).fingerprint() !=
        native::Evaluator(net.ours, net.backend, WithSettings{{}, 2}).fingerprint());
}

}  // namespace onnx_test::one_encoder
