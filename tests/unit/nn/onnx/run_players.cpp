// A model for a game with chance and a return for each player.
#include "hornbeam/eval/evaluate.hpp"
#include "hornbeam/nn/onnx.hpp"

#include "support/market.hpp"
#include "unit/nn/onnx/models.hpp"

namespace onnx_test::players {

struct Named : market::ThreeEncoder {
  [[nodiscard]] nn::OnnxLayout onnx_layout() const { return tensors; }

  nn::OnnxLayout tensors = onnx::tensors_of(market::ThreeEncoder{});
};

TEST_CASE("an ONNX model's values begin with the mover, and a chance event needs no policy") {
  const Linear model{.input = {"planes", {batch_dim, 2, 1, 1}},
                     .outputs = {{"policy", {batch_dim, 2}}, {"value", {batch_dim, 3}}}};
  const Scratch folder;
  const auto path = folder.write("market.onnx", model.bytes());
  const std::vector<float> weights = model.matrix(1);
  Named encoder;
  encoder.tensors.value_is_logits = GENERATE(true, false);
  const auto found = evaluate<market::Three>(nn::OnnxEvaluator(path, encoder),
                                             {{.turn = 1}, {.turn = 101, .gambling = true}});
  for (int i = 0; i < 3; ++i) {
    const float output = 101 * weights[i] + weights[3 + i];
    CHECK_THAT(found[0].value[(1 + i) % 3], near(weights[i], 1e-3));
    CHECK_THAT(found[1].value[(2 + i) % 3],
               near(encoder.tensors.value_is_logits ? std::sinh(output) : output, 1e-2));
  }
  encoder.tensors.outputs[1].shape = {1};
  CHECK_THAT(refusal([&] { nn::OnnxEvaluator(path, encoder); }), mentions("a value of 3 numbers"));
}

}  // namespace onnx_test::players
