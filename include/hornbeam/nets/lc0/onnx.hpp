#pragma once

#include <string>
#include <utility>

#include "hornbeam/nets/lc0/format.hpp"
#include "hornbeam/nets/lc0/layers.hpp"
#include "hornbeam/nets/lc0/policy.hpp"
#include "hornbeam/nn/onnx/metadata.hpp"

// Chess networks as plain ONNX files: our own exports, and any model with the tensors that Lc0
// gives its own.

namespace hornbeam::lc0::detail {

inline constexpr const char* onnx_game = "chess";

/// `role` is "planes" or the name of an output of the signature.
inline std::string usual_tensor(const std::string& role) {
  return role == "planes"       ? "/input/planes"
         : role == "moves_left" ? "/output/mlh"
                                : "/output/" + role;
}

struct PlainOnnx {
  Format format{.body = Body::onnx};
  bool states_input_format = false;
  nn::detail::OnnxModel model{.signature = {.input = input_spec}};
};

/// All input formats have the same shape, and a model plays badly in the wrong one without any
/// other sign. So either its metadata or the caller must state it; `given_format` is otherwise 0.
inline PlainOnnx interpret_onnx(std::string bytes, int given_format) {
  namespace onnx = nn::detail::onnx;
  const onnx::Entries metadata = onnx::read_metadata(bytes, onnx_game);
  const onnx::Ports declared = onnx::read_ports(bytes);
  const auto tensor = [&](const std::string& role) {
    const auto stated = metadata.find("tensor." + role);
    return stated != metadata.end() ? stated->second : usual_tensor(role);
  };
  const auto has = [&](const std::string& role) {
    if (metadata.contains("tensor.policy")) return metadata.contains("tensor." + role);
    return onnx::find_port(declared.outputs, tensor(role)) != nullptr;
  };
  PlainOnnx plain;
  plain.format.wdl = has("wdl") || !has("value");
  plain.format.moves_left = has("moves_left");
  plain.model.planes_name = tensor("planes");
  const auto add = [&](const std::string& role, int size) {
    plain.model.signature.outputs.push_back({role, {size}, size == policy_size});
    plain.model.output_names.push_back(tensor(role));
  };
  add("policy", policy_size);
  add(plain.format.wdl ? "wdl" : "value", plain.format.wdl ? 3 : 1);
  if (plain.format.moves_left) add("moves_left", 1);
  (void)onnx::fit(onnx::ports_of(plain.model), declared);
  plain.states_input_format = metadata.contains("input_format");
  if (!plain.states_input_format && given_format == 0) {
    throw Error(
        "is an ONNX model that does not state its input format. Give Lc0's number for it (1 for "
        "the classical planes) with --input-format, UCI's InputFormat or "
        "LoadOptions::input_format, or in the model's metadata as hornbeam.input_format.");
  }
  plain.format.input =
      input_format(onnx::number_entry(metadata, "input_format", 255, given_format));
  plain.model.bytes = std::move(bytes);
  return plain;
}

}  // namespace hornbeam::lc0::detail
