#pragma once

#include <array>
#include <cmath>
#include <string>
#include <system_error>
#include <utility>

#include "hornbeam/games/go/setup.hpp"
#include "hornbeam/io/numbers.hpp"
#include "hornbeam/nets/katago/model.hpp"
#include "hornbeam/nn/onnx/metadata.hpp"

// KataGo networks as exported ONNX files, whose metadata holds what the header of the original did.

namespace hornbeam::katago::detail {

inline constexpr const char* onnx_game = "go";

inline constexpr std::array<std::pair<const char*, float Multipliers::*>, 6> multiplier_keys{
    {{"multiplier.score_mean", &Multipliers::score_mean},
     {"multiplier.score_stdev", &Multipliers::score_stdev},
     {"multiplier.lead", &Multipliers::lead},
     {"multiplier.variance_time", &Multipliers::variance_time},
     {"multiplier.value_error", &Multipliers::value_error},
     {"multiplier.score_error", &Multipliers::score_error}}};

inline nn::detail::onnx::Entries to_metadata(const Model& model) {
  nn::detail::onnx::Entries entries{
      {"name", model.name},
      {"model_version", std::to_string(model.version)},
      {"blocks", std::to_string(model.blocks)},
      {"channels", std::to_string(model.channels)},
      {"policy_channels", std::to_string(model.policy_channels)},
      {"human_style", model.has_metadata ? "1" : "0"},
      {"pass_alive_as_if_suicide", model.pass_alive_as_if_suicide ? "1" : "0"}};
  for (const auto& [key, member] : multiplier_keys) {
    entries[key] = go::detail::number_text(model.multipliers.*member);
  }
  return entries;
}

inline Model from_metadata(const nn::detail::onnx::Entries& entries) {
  const auto text = [&](const std::string& key) -> const std::string& {
    if (entries.contains(key)) return entries.at(key);
    throw Error("is an ONNX model without the metadata 'hornbeam." + key +
                "'. A Go network in that format must come from `export-onnx`.");
  };
  const auto number = [&](const std::string& key, auto least, decltype(least) most) {
    const std::string& word = text(key);
    const std::optional value = hornbeam::detail::parse_number<decltype(least)>(word);
    if (value && *value >= least && *value <= most) return *value;
    throw Error("has the metadata 'hornbeam." + key + "' = '" + word.substr(0, 40) +
                "', not a number from " + go::detail::number_text(static_cast<float>(least)) +
                " to " + go::detail::number_text(static_cast<float>(most)));
  };
  Model model{.version = number("model_version", 8, 17),
              .blocks = number("blocks", 0, 1 << 16),
              .channels = number("channels", 0, 1 << 16),
              .policy_channels = number("policy_channels", 1, 4),
              .has_metadata = number("human_style", 0, 1) == 1,
              .pass_alive_as_if_suicide = number("pass_alive_as_if_suicide", 0, 1) == 1};
  model.name = hornbeam::detail::valid_utf8(text("name").substr(0, 256));
  std::erase_if(model.name, [](unsigned char c) { return c < ' '; });  // Protocols go by lines.
  for (const auto& [key, member] : multiplier_keys) {
    model.multipliers.*member = number(key, 1e-30f, 1e30f);
  }
  return model;
}

/// Throws unless the tensors of `bytes` are those that such a model has.
inline nn::detail::OnnxModel interpret_onnx(std::string bytes, const Model& model) {
  const nn::detail::Signature signature{
      .input = {.planes = plane_count,
                .globals = global_count + (model.has_metadata ? metadata_count : 0),
                .board = {go::max_size, go::max_size}},
      .outputs = {{"policy", {model.policy_channels, true}},
                  {"pass", {model.policy_channels}},
                  {"outcome", {3}},
                  {"score", {model.version < 9 ? 4 : 6}},
                  {"ownership", {1, true}}}};
  nn::detail::OnnxModel result{signature, std::move(bytes), "planes", "globals"};
  for (const auto& output : signature.outputs) result.output_names.push_back(output.name);
  namespace onnx = nn::detail::onnx;
  (void)onnx::fit(onnx::ports_of(result), onnx::read_ports(result.bytes));
  return result;
}

}  // namespace hornbeam::katago::detail
