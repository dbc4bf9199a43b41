#pragma once

#include <map>
#include <string>
#include <string_view>

#include "hornbeam/nn/onnx/listing.hpp"

namespace onnx_test {

namespace onnx = hornbeam::nn::detail::onnx;

/// Of each tensor, from the file alone. In the tests' models all operators but two give the type of
/// their first input.
inline std::map<std::string, onnx::Element> types_in(const onnx::Listing& listing) {
  std::map<std::string, onnx::Element> types;
  for (const onnx::Port& port : onnx::read_ports(listing.model).inputs)
    types[port.name] = port.type;
  for (const auto& [name, constant] : listing.constants) types[name] = constant.type;
  for (const onnx::Step& step : listing.steps) {
    const onnx::Field to = onnx::find_field(step.attribute("to"), onnx::field::Attribute::integer);
    const onnx::Element type = step.op == "Cast"    ? static_cast<onnx::Element>(to.number)
                               : step.op == "Shape" ? onnx::Element::int64
                                                    : types.at(step.inputs.at(0));
    for (const std::string& output : step.outputs) types[output] = type;
  }
  return types;
}

/// How often each operator gives that type.
inline std::map<std::string, int> operators_in(std::string_view model, onnx::Element type) {
  const onnx::Listing listing = onnx::read_listing(model);
  const auto types = types_in(listing);
  std::map<std::string, int> counts;
  for (const onnx::Step& step : listing.steps) {
    if (types.at(step.outputs[0]) == type) ++counts[step.op];
  }
  return counts;
}

}  // namespace onnx_test
