#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "hornbeam/io/half.hpp"
#include "hornbeam/io/safetensors.hpp"
#include "hornbeam/nn/builder.hpp"

namespace hornbeam::native::detail {

using hornbeam::detail::Safetensors;
using hornbeam::detail::StoredTensor;
using nn::detail::Tensor;

/// Turns the layers that a file lists into those of a graph. The names of the operations and their
/// meaning are part of the format; see docs/reference/formats.md.
class LayerReader {
 public:
  LayerReader(const Safetensors& file, nn::detail::GraphBuilder& graph)
      : file_(file), graph_(graph) {}

  void read(const nlohmann::json& layer) {
    name_ = layer.at("name").get<std::string>();
    inputs_.clear();
    for (const auto& input : layer.at("inputs")) inputs_.push_back(made(input.get<std::string>()));
    const Tensor result = build(layer.at("op").get<std::string>(), layer);
    if (!made_.emplace(name_, result).second) fail("is defined twice");
  }

  [[nodiscard]] Tensor made(const std::string& name) const {
    if (name == "planes") return graph_.planes();
    if (name == "globals") return graph_.globals();
    const auto found = made_.find(name);
    if (found == made_.end()) throw Error("uses the layer `" + name + "` before it is defined");
    return found->second;
  }

 private:
  using Activation = nn::detail::Activation;

  [[noreturn]] void fail(const std::string& cause) const {
    throw Error("the layer `" + name_ + "` " + cause);
  }

  [[nodiscard]] Tensor input(std::size_t index) const {
    if (index >= inputs_.size()) fail("lacks an input");
    return inputs_[index];
  }

  Tensor build(const std::string& op, const nlohmann::json& layer) {
    constexpr std::array<std::pair<const char*, Activation>, 5> activations{
        {{"relu", Activation::relu},
         {"mish", Activation::mish},
         {"silu", Activation::silu},
         {"sigmoid", Activation::sigmoid},
         {"tanh", Activation::tanh}}};
    for (const auto& [word, function] : activations) {
      if (op == word) return graph_.activate(input(0), function);
    }
    if (op == "conv" || op == "dense") return linear();
    if (op == "affine") return graph_.affine(name_, input(0), floats("weight"), bias());
    if (op == "add") return graph_.add(name_, input(0), input(1));
    if (op == "multiply") return graph_.multiply(name_, input(0), input(1));
    if (op == "concat") return graph_.concat(name_, input(0), input(1));
    if (op == "flatten") return graph_.flatten(name_, input(0));
    if (op == "pairs") return pairs(layer.at("scale").get<double>());
    if (op == "gather") return graph_.gather(name_, input(0), file_.get<int>(name_ + ".indices"));
    if (op == "pool") return pool();
    fail("has the operation `" + op + "`, which needs a later Hornbeam");
  }

  /// The weights are as PyTorch keeps them: [outputs, inputs] or [outputs, inputs, height, width].
  Tensor linear() {
    std::vector<std::uint64_t> shape = file_.tensor(name_ + ".weight").shape;
    if (shape.size() == 2) shape.resize(4, 1);
    if (shape.size() != 4 || std::ranges::min(shape) < 1 || std::ranges::max(shape) > 1 << 24) {
      fail("has weights of an impossible shape");
    }
    const nn::detail::op::Window window{static_cast<int>(shape[2]), static_cast<int>(shape[3])};
    return graph_.conv(
        name_, input(0), window, static_cast<int>(shape[0]),
        nn::detail::from_output_major(floats("weight"), shape[0], shape[2] * shape[3]), bias());
  }

  Tensor pairs(double scale) {
    if (std::abs(scale) > std::numeric_limits<float>::max()) fail("has a scale that is too large");
    return graph_.pairs(name_, input(0), input(1), static_cast<float>(scale));
  }

  /// The mean, the mean times (sqrt(points) - 14) / 10, which tells the size, and the maximum.
  Tensor pool() {
    return graph_.pool(name_, input(0), {{}, {.polynomial = {-1.4, 0.1, 0}}, {.maximum = true}});
  }

  [[nodiscard]] std::vector<float> bias() const {
    return file_.tensors.contains(name_ + ".bias") ? floats("bias") : std::vector<float>();
  }

  [[nodiscard]] std::vector<float> floats(const std::string& part) const {
    const std::string name = name_ + '.' + part;
    const StoredTensor& stored = file_.tensor(name);
    // The builder would fill in defaults, so that a small file could ask for any amount of memory.
    if (stored.bytes.empty()) fail("has an empty " + part);
    std::vector<float> values;
    if (stored.type == "F16") {
      std::vector<std::uint16_t> halves(stored.bytes.size() / 2);
      std::ranges::copy(stored.bytes, reinterpret_cast<char*>(halves.data()));
      values.resize(halves.size());
      std::ranges::transform(halves, values.begin(), hornbeam::detail::from_float16);
    } else {
      values = file_.get<float>(name);
    }
    if (std::ranges::all_of(values, [](float x) { return std::isfinite(x); })) return values;
    fail("has a " + part + " that is NaN or infinite");
  }

  const Safetensors& file_;
  nn::detail::GraphBuilder& graph_;
  std::map<std::string, Tensor> made_;
  std::string name_;  ///< Of the layer that is being read, like `inputs_`.
  std::vector<Tensor> inputs_;
};

}  // namespace hornbeam::native::detail
