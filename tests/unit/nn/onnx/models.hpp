#pragma once

#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>
#include <string>
#include <vector>

#include "hornbeam/core/random.hpp"
#include "hornbeam/nn/onnx/metadata.hpp"

#include "support/catch.hpp"
#include "unit/nets/lc0/helpers.hpp"

// Small ONNX models, made with our own writer.
namespace onnx_test {

using namespace hornbeam;
namespace onnx = nn::detail::onnx;
using onnx::batch_dim;
using onnx::Dims;
using onnx::Element;
using onnx::ModelWriter;

inline std::vector<float> random_floats(std::size_t count, std::uint64_t seed, double spread) {
  Random random(seed);
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>(spread * random.normal());
  return values;
}

/// Each output is a matrix times the flattened input, computed in `float`.
struct Linear {
  onnx::Port input{};
  std::vector<onnx::Port> outputs{};
  std::vector<onnx::Port> unused_inputs{};
  bool pooled = false;        ///< Takes the mean of each plane first, which keeps the model small.
  bool open_outputs = false;  ///< Declares their rank but not their sizes.
  std::uint64_t seed = 1;

  [[nodiscard]] int features() const {
    return static_cast<int>(pooled ? input.dims[1] : input.row_size({}));
  }

  [[nodiscard]] std::vector<float> matrix(std::size_t output) const {
    return random_floats(features() * outputs[output].row_size({}), seed + output, 0.03);
  }

  [[nodiscard]] std::string bytes() const {
    ModelWriter out;
    out.input(input);
    for (const onnx::Port& port : unused_inputs) out.input(port);
    std::string x = out.node("Cast", {input.name}, {{"to", 1}});
    if (pooled) x = out.node("GlobalAveragePool", {x});
    x = out.node("Flatten", {x});
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      onnx::Port port = outputs[i];
      const Dims size{features(), static_cast<int>(port.row_size({}))};
      std::string y = out.node("MatMul", {x, out.floats(size, matrix(i))});
      y = out.node("Reshape", {y, out.integers(port.dims)});
      if (open_outputs) std::fill(port.dims.begin(), port.dims.end(), onnx::free_dim);
      out.output(port, out.node("Cast", {y}, {{"to", static_cast<int>(port.type)}}));
    }
    return std::move(out).finish();
  }
};

/// With the tensors that Lc0 gives its own models.
inline Linear chess_model(Element type = Element::float32) {
  return {.input = {"/input/planes", {batch_dim, 112, 8, 8}, type},
          .outputs = {{"/output/policy", {batch_dim, 1858}, type},
                      {"/output/value", {batch_dim, 1}, type}},
          .pooled = true};
}

inline std::string with_metadata(const std::string& model, const std::string& game,
                                 const onnx::Entries& entries) {
  std::ostringstream out;
  onnx::write_model(out, model, game, entries);
  return out.str();
}

inline std::string field_of(onnx::field::Tag tag, const std::string& content) {
  return onnx::field_header(tag, content.size()) + content;
}

inline std::string entry_of(onnx::field::Tag tag, const std::string& key, const std::string& text) {
  return field_of(tag, field_of(1, key) + field_of(2, text));
}

/// The model with its weights moved to the end of `data`, which it expects in `location`.
inline std::string with_external_data(const std::string& model, const std::string& location,
                                      std::string& data) {
  using onnx::field::Tensor;
  const onnx::Field old = onnx::find_field(model, onnx::field::Model::graph);
  std::string graph;
  onnx::for_each_field(old.content, [&](const onnx::Field& part) {
    if (part.tag != onnx::field::Graph::initializer) {
      graph += part.whole;
      return;
    }
    const onnx::Field raw = onnx::find_field(part.content, Tensor::raw_data);
    std::string tensor(part.content.substr(0, part.content.size() - raw.whole.size()));
    tensor += entry_of(Tensor::external, "location", location);
    tensor += entry_of(Tensor::external, "offset", std::to_string(data.size()));
    tensor += entry_of(Tensor::external, "length", std::to_string(raw.content.size()));
    protozero::pbf_writer(tensor).add_enum(Tensor::location, 1);
    data += raw.content;
    graph += field_of(part.tag, tensor);
  });
  return model.substr(0, model.size() - old.whole.size()) + field_of(old.tag, graph);
}

/// The message of the Error that `action` throws.
template <class Action>
std::string refusal(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "accepted";
}

}  // namespace onnx_test
