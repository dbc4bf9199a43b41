#include "hornbeam/eval/evaluate.hpp"
#include "hornbeam/nets/native/evaluator.hpp"

#include "helpers.hpp"
#include "selfplay-1.inc"
#include "support/backends.hpp"

namespace {

/// Each output is its bias, but for the first logit, which adds the board's size term.
struct SmallNetwork : TemporaryFolder {
  SmallNetwork() {
    file.metadata.insert({{"game", "connect-four"}, {"generation", "3"}});
    std::vector<float> weights(63);
    weights[5] = 1;
    file.put("p.weight", weights, {9});
    file.put("v.weight", std::vector<float>(27), {9});
    file.tensors["v.bias"] = {"F16", {3}, std::string("\0\x3C\0\0\0\xC0", 6)};  // 1, 0, -2
  }

  native::Evaluator<ConnectFourEncoder> load() {
    file.metadata["graph"] = graph.dump();
    write(path / "net", detail::serialise(file));
    return {path / "net", backends::cpu()};
  }

  detail::Safetensors file = native::detail::network_format.start();
  nlohmann::json graph = nlohmann::json::parse(R"({
    "inputs": {"planes": 3, "globals": 0, "width": 7, "height": 6},
    "layers": [{"name": "x", "op": "pool", "inputs": ["planes"]},
               {"name": "p", "op": "dense", "inputs": ["x"]},
               {"name": "v", "op": "dense", "inputs": ["x"]}],
    "outputs": {"policy": "p", "value": "v"}})");
};

}  // namespace

TEST_CASE("a game of one's own runs a network of our format, given an encoder") {
  const auto evaluator = SmallNetwork().load();
  const auto found = evaluate<ConnectFour>(evaluator, {ConnectFour{}}).front();
  CHECK_THAT(found.priors[0] / found.priors[1], near(std::exp((std::sqrt(42) - 14) / 10), 1e-5));
  CHECK_THAT(found.value,
             near((std::exp(1) - std::exp(-2)) / (std::exp(1) + 1 + std::exp(-2)), 1e-5));
  CHECK(evaluator.generation() == 3);
}

TEST_CASE("the manual's listing plays with such a network and draws from its games") {
  SmallNetwork net;
  (void)net.load();
  CHECK(one_round(net.path / "games", net.path / "net", backends::cpu()) == 4);
}

TEST_CASE("a network that does not fit is refused, with the file and the cause") {
  SmallNetwork net;
  const auto refused = [&](const std::string& cause) {
    CHECK_THROWS_WITH(net.load(), mentions("net: ") && mentions(cause));
  };
  SECTION("game") { net.file.metadata["game"] = "go", refused("for go, not for connect-four"); }
  SECTION("version") { net.file.metadata["version"] = "2", refused("needs a later Hornbeam"); }
  SECTION("kind") { net.file.metadata["format"] = "pt", refused("not a hornbeam-network"); }
  SECTION("inputs") { net.graph["inputs"]["planes"] = 4, refused("takes 4 planes"); }
  SECTION("output") {
    net.graph["outputs"]["policy"] = "v", refused("as [3], but the game needs [7]");
  }
  SECTION("operation") {
    net.graph["layers"][0]["op"] = "fft", refused("`x` has the operation `fft`");
  }
  SECTION("order") {
    net.graph["layers"][0]["inputs"] = {"v"}, refused("`v` before it is defined");
  }
  SECTION("list") { net.graph["layers"][1] = 5, refused("faulty list of layers"); }
  SECTION("weights") { net.file.tensors.erase("p.weight"), refused("lacks the tensor `p.weight`"); }
  SECTION("NaN") {
    net.file.tensors["v.bias"].bytes[1] = 0x7E, refused("`v` has a bias that is NaN");
  }
}
