#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "hornbeam/core/error.hpp"
#include "hornbeam/nn/onnx/file.hpp"

// What an exported model says about itself, in the metadata that ONNX provides for that. Our keys
// start with "hornbeam."; here they go without it. Keys are only ever added within one version.

namespace hornbeam::nn::detail::onnx {

inline constexpr std::string_view key_prefix = "hornbeam.";
inline constexpr int metadata_version = 1;

/// Throws for a later version or another game. A model from elsewhere has no entries.
inline Entries read_metadata(std::string_view model, const std::string& game) {
  Entries ours;
  for (auto& [key, value] : read_entries(model, field::Model::metadata)) {
    if (key.starts_with(key_prefix)) ours[key.substr(key_prefix.size())] = std::move(value);
  }
  const std::uint64_t version = number_entry(ours, "version", UINT32_MAX, metadata_version);
  if (version != metadata_version) {
    throw Error("has Hornbeam's metadata in version " + std::to_string(version) +
                "; the newest known here is " + std::to_string(metadata_version));
  }
  if (ours.contains("game") && ours["game"] != game) {
    throw Error("is an ONNX model for " + ours["game"].substr(0, 40) + ", not for " + game);
  }
  return ours;
}

/// Writes `model` with `ours` in place of any earlier metadata of ours.
template <class Out>
void write_model(Out& out, std::string_view model, const std::string& game, Entries ours) {
  for_each_field(model, [&](const Field& part) {
    const bool stale = part.tag == field::Model::metadata &&
                       find_field(part.content, field::Entry::key).content.starts_with(key_prefix);
    if (!stale) out << part.whole;
  });
  ours["version"] = std::to_string(metadata_version);
  ours["game"] = game;
  std::string tail;
  protozero::pbf_writer writer(tail);
  for (const auto& [key, value] : ours) {
    protozero::pbf_writer entry(writer, field::Model::metadata);
    entry.add_string(field::Entry::key, std::string(key_prefix) + key);
    entry.add_string(field::Entry::value, value);
  }
  out << tail;
}

}  // namespace hornbeam::nn::detail::onnx
