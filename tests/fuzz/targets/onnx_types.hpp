#pragma once

#include <vector>

#include "hornbeam/nn/onnx/export.hpp"

#include "../../../examples/engines/common/backends/random_networks.hpp"
#include "fuzz/target.hpp"

/// The layers and weights of an ONNX model, which are read to change its precision.
namespace fuzz::onnx_types {

namespace onnx = nn::detail::onnx;

inline std::vector<onnx::Port> outputs() { return {{"y", {onnx::batch_dim, 2}}}; }

inline void run(std::string_view bytes) {
  const auto is_in_order = [](const std::string& model) {
    return surely([&] { return onnx::read_listing(model).obstacle.empty(); });
  };
  if (const auto single = onnx::in_single_precision(bytes)) {
    require(is_in_order(*single), "a model in single precision can be read again");
  }
  require(is_in_order(onnx::in_half_precision(bytes, outputs())),
          "a model in half precision can be read again");
}

inline Seeds seeds() {
  using namespace random_networks;
  Net net({.planes = 2, .board = {2, 2}});
  Tensor x = net.preactivated_block(net.linear(net.planes(), 2), Activation::relu);
  x = net.normed(net.attention("attention", x, x, x, {1, 1}), Kind::rms);
  const std::string single = onnx::export_graph(net.done(net.linear(net.pool("pool", x), 2))).bytes;
  return {single, onnx::in_half_precision(single, outputs())};
}

}  // namespace fuzz::onnx_types
