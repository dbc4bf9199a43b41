#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "hornbeam/nn/encoding.hpp"
#include "hornbeam/nn/onnx/ports.hpp"

// The tensors that an encoder expects of an ONNX model.
namespace hornbeam::nn::detail::onnx {

inline constexpr std::int64_t max_row_size = 1 << 24;

inline std::vector<Port> ports_of(const std::vector<OnnxTensor>& tensors, const std::string& role) {
  if (tensors.empty() || tensors.size() > max_outputs) {
    throw Error("the encoder names " + std::to_string(tensors.size()) + " " + role +
                "s; it may name 1 to " + std::to_string(max_outputs));
  }
  std::vector<Port> ports;
  for (const OnnxTensor& tensor : tensors) {
    const std::string subject = "the encoder's " + role + " '" + tensor.name + "'";
    if (find_port(ports, tensor.name) != nullptr) throw Error(subject + " is named twice");
    Port port{tensor.name, {batch_dim}};
    std::int64_t size = 1;
    for (const std::int64_t dim : tensor.shape) {
      if (dim < 1 || dim > max_row_size / size) {
        throw Error(subject + " has a size of " + std::to_string(dim) +
                    "; a position may have 1 to " + std::to_string(max_row_size) +
                    " values, and its shape leaves out the batch");
      }
      size *= dim;
      port.dims.push_back(dim);
    }
    ports.push_back(port);
  }
  return ports;
}

inline Ports ports_of(const OnnxLayout& layout) {
  return {ports_of(layout.inputs, "input"), ports_of(layout.outputs, "output")};
}

/// Named and shaped as in a network of our own format.
inline OnnxLayout usual_tensors(const hornbeam::Layout& layout, int values = 3) {
  OnnxLayout tensors{.inputs = {{"planes", {layout.planes, layout.height, layout.width}}},
                     .outputs = {{"policy", {layout.actions}}, {"value", {values}}}};
  if (layout.globals > 0) tensors.inputs.push_back({"globals", {layout.globals}});
  return tensors;
}

/// Throws unless the tensors have room for just the planes, the globals and the actions.
inline void check_sizes(const OnnxLayout& tensors, const hornbeam::Layout& layout) {
  const Ports given = ports_of(tensors);
  const Ports usual = ports_of(usual_tensors(layout));
  const auto same_size = [](const Port& a, const Port& b) {
    return a.row_size({}) == b.row_size({});
  };
  if (std::ranges::equal(given.inputs, usual.inputs, same_size) &&
      same_size(given.outputs[0], usual.outputs[0])) {
    return;
  }
  throw Error("the encoder's `onnx_layout` takes " + to_string(given.inputs) + " to a policy of " +
              to_string(given.outputs[0].dims) + ", but its `layout` takes " +
              to_string(usual.inputs) + " to " + to_string(usual.outputs[0].dims));
}

/// For an encoder that leaves it to us to read the value.
template <class G>
void check_value_output(const OnnxLayout& tensors) {
  const std::vector<Port> outputs = ports_of(tensors).outputs;
  const std::size_t size = outputs.size() > 1 ? outputs[1].row_size({}) : 0;
  if (size == value_outputs<G> || (!ValuedByPlayer<G> && size == 1)) return;
  const std::string sizes = (ValuedByPlayer<G> ? "" : "1 or ") + std::to_string(value_outputs<G>);
  throw Error("the encoder names the outputs " + to_string(outputs) +
              ". The second must be a value of " + sizes +
              " numbers, unless the encoder has "
              "`Value value(hornbeam::nn::OnnxOutputs, int player) const`");
}

template <Encoder E>
OnnxLayout tensors_of(const E& encoder) {
  if constexpr (!hornbeam::detail::WritesPlanes<E>) {
    return encoder.layout();
  } else if constexpr (requires { encoder.onnx_layout(); }) {
    OnnxLayout tensors = encoder.onnx_layout();
    check_sizes(tensors, hornbeam::layout_of(encoder));
    return tensors;
  } else {
    static_assert(!requires { &E::onnx_layout; }, "`onnx_layout` must be a const member function");
    return usual_tensors(hornbeam::layout_of(encoder), value_outputs<typename E::Game>);
  }
}

}  // namespace hornbeam::nn::detail::onnx
