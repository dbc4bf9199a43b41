#pragma once

#include <filesystem>
#include <new>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "hornbeam/nets/file_kind.hpp"
#include "hornbeam/nets/katago/blocks.hpp"
#include "hornbeam/nets/katago/model.hpp"
#include "hornbeam/nets/katago/onnx.hpp"
#include "hornbeam/nets/native/file.hpp"

namespace hornbeam::katago {

namespace detail {

struct Contents {
  Model model{};
  nn::detail::Graph graph{};
  std::optional<nn::detail::OnnxModel> onnx{};  ///< In place of the graph, for an exported file.
  std::string file{};                           ///< For messages.
};

inline Model read_header(Tokens& tokens) {
  Model model;
  const std::string name = tokens.word();
  model.name = hornbeam::detail::valid_utf8(name);
  const int version = model.version = tokens.integer("the model version", 8, 17);
  tokens.integer("the number of input planes", plane_count, plane_count);
  tokens.integer("the number of global inputs", global_count, global_count);
  if (version >= 13) {
    tokens.number();  // For a head that only training has.
    Multipliers& m = model.multipliers;
    for (float* value : {&m.score_mean, &m.score_stdev, &m.lead, &m.variance_time, &m.value_error,
                         &m.score_error}) {
      *value = tokens.positive("a multiplier");
    }
  }
  if (version >= 15) {
    model.has_metadata = tokens.flag("the version of the metadata");
    model.pass_alive_as_if_suicide = tokens.flag("the pass-alive flag");
    tokens.reserved(6);
  }
  model.policy_channels = version < 12 ? 1 : version < 16 ? 2 : 4;
  return model;
}

inline Tensor read_stem(Layers& read, const Model& model) {
  GraphBuilder& graph = read.graph;
  const Tensor spatial = read.giving(model.channels, read.conv(graph.planes()));
  const Tensor globals = graph.slice("globals", graph.globals(), 0, global_count);
  Tensor bias = read.giving(model.channels, read.dense(globals));
  if (model.has_metadata) {
    const std::string name = read.tokens.name();
    Tensor x = graph.slice(name, graph.globals(), global_count, metadata_count);
    read.channels_of(x);
    for (int layer = 0; layer < 2; ++layer) x = read.activation(read.bias(read.dense(x)));
    bias = graph.add(name, bias, read.giving(model.channels, read.dense(x)));
  }
  return graph.add("stem", spatial, bias);
}

inline Tensor read_trunk(Layers& read, Model& model) {
  read.tokens.name();
  model.blocks = read.tokens.integer("the number of blocks", 0, max_blocks);
  model.channels = read.tokens.channels();
  for (int unused = 0; unused < 4; ++unused) read.tokens.number();
  bool has_rms_tip = false;
  if (model.version >= 15) {
    has_rms_tip = read.tokens.flag("the kind of its last norm");
    read.tokens.reserved(5);
  }
  const Tensor x = read_blocks(read, read_stem(read, model), model.blocks, 0);
  return read.activation(has_rms_tip ? read.tip_rms(x) : read.batch_norm(x));
}

inline void read_policy_head(Layers& read, Model& model, Tensor trunk) {
  read.tokens.name();
  if (model.version >= 17) {
    model.policy_channels = read.tokens.integer("the number of policies", 2, 4);
    if (model.policy_channels == 3) read.tokens.fail("has 3 policies, but must have 2 or 4");
    read.tokens.reserved(3);
  }
  const Tensor local = read.conv(trunk);
  const Tensor pooled = read.pool(read.norm_act(read.conv(trunk)));
  const Tensor bias = read.giving(local.shape.channels, read.dense(pooled));
  const Tensor points = read.conv(read.norm_act(read.graph.add("policy bias", local, bias)));
  read.graph.output("policy", read.giving(model.policy_channels, points));
  Tensor pass = read.dense(pooled);
  if (model.version >= 15) pass = read.dense(read.activation(read.bias(pass)));
  read.graph.output("pass", read.giving(model.policy_channels, pass));
}

inline void read_value_head(Layers& read, Tensor trunk) {
  read.tokens.name();
  if (read.version >= 17) read.tokens.reserved(3);
  const Tensor points = read.norm_act(read.conv(trunk));
  const Tensor hidden = read.activation(read.bias(read.dense(read.value_pool(points))));
  read.graph.output("outcome", read.bias(read.giving(3, read.dense(hidden))));
  read.graph.output("score", read.bias(read.giving(read.version < 9 ? 4 : 6, read.dense(hidden))));
  read.graph.output("ownership", read.giving(1, read.conv(points)));
}

inline Contents read_contents(hornbeam::detail::ByteReader& file) {
  if (!hornbeam::detail::starts_like_katago(file.peek(1024))) {
    file.fail("is not a KataGo network, which starts with a name, a version and two sizes");
  }
  Tokens tokens(file);
  Model model = read_header(tokens);
  GraphBuilder graph({.planes = plane_count,
                      .globals = global_count + (model.has_metadata ? metadata_count : 0),
                      .board = {go::max_size, go::max_size}});
  Layers read(tokens, graph, model.version);
  const Tensor trunk = read_trunk(read, model);
  read_policy_head(read, model, trunk);
  read_value_head(read, trunk);
  tokens.expect_end();
  model.hash = file.finish();
  Contents contents{std::move(model), std::move(graph).finish()};
  for (const char* name : {"policy", "outcome"}) {
    contents.graph.logits |= nn::detail::output_bit(contents.graph.signature.find(name));
  }
  return contents;
}

inline Contents read_onnx(std::string bytes) {
  Model model = from_metadata(nn::detail::onnx::read_metadata(bytes, onnx_game));
  model.hash = nn::detail::onnx::hash_bytes(bytes);
  return {.model = model, .onnx = interpret_onnx(std::move(bytes), model)};
}

/// Its outputs are those of version 8.
inline Contents parse_native(std::string_view bytes, const std::string& name) {
  native::detail::Contents read = native::detail::parse(
      bytes, name,
      {"go",
       {.planes = plane_count, .globals = global_count, .board = {go::max_size, go::max_size}},
       {{"policy", {1, true}},
        {"pass", {1}},
        {"value", {3}},
        {"score", {4}},
        {"ownership", {1, true}}}});
  read.graph.signature.outputs[outcome_output].name = "outcome";
  return {.model = {.name = read.description(),
                    .version = 8,
                    .hash = read.hash,
                    .generation = read.generation},
          .graph = std::move(read.graph),
          .file = name};
}

}  // namespace detail

/// The weights of a KataGo network, not yet bound to a back end. Move it into an `Evaluator`, so
/// that they can be freed as they are packed.
class Network {
 public:
  explicit Network(detail::Contents contents) : contents_(std::move(contents)) {}

  [[nodiscard]] const std::string& name() const { return contents_.model.name; }
  [[nodiscard]] int version() const { return contents_.model.version; }
  /// Whether it imitates the players that `EvaluatorOptions::profile` describes.
  [[nodiscard]] bool is_human_style() const { return contents_.model.has_metadata; }
  [[nodiscard]] std::string description() const { return contents_.model.description(); }

  /// For the library's evaluators and exporters; not part of the stable interface.
  [[nodiscard]] const detail::Contents& contents() const& { return contents_; }
  [[nodiscard]] detail::Contents contents() && { return std::move(contents_); }

 private:
  detail::Contents contents_;
};

/// A Go network of our own format from memory, such as one built into the program. `name` is for
/// messages.
inline Network parse_network(std::string_view bytes, const std::string& name) {
  return Network(detail::parse_native(bytes, name));
}

/// Reads a model of version 8 to 17, binary or text, gzipped or not, whatever the file is called,
/// what `export_onnx` made of one, or a Go network of our own format. Throws with the file, the
/// layer and the cause.
inline Network load(const std::filesystem::path& path) {
  hornbeam::detail::ByteReader file(path);
  const auto kind = hornbeam::detail::file_kind(file.peek(1024));
  if (kind == hornbeam::detail::FileKind::safetensors) {
    return parse_network(file.read_rest(), file.name());
  }
  const bool onnx = kind == hornbeam::detail::FileKind::onnx;
  if (!onnx) hornbeam::detail::refuse_other_kinds(file, hornbeam::detail::FileKind::katago);
  try {
    detail::Contents contents = onnx ? detail::read_onnx(nn::detail::onnx::read_model(file, path))
                                     : detail::read_contents(file);
    contents.file = file.name();
    return Network(std::move(contents));
  } catch (const Error& error) {
    if (std::string_view(error.what()).starts_with(file.name() + ": ")) throw;
    file.fail(error.what());
  } catch (const std::bad_alloc&) {
    file.fail("does not fit in memory");
  }
}

}  // namespace hornbeam::katago
