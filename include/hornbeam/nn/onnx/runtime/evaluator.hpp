#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hornbeam/core/evaluator.hpp"
#include "hornbeam/nn/onnx/file.hpp"
#include "hornbeam/nn/onnx/layout.hpp"
#include "hornbeam/nn/onnx/runtime/buffers.hpp"

namespace hornbeam::nn {

/// A `BatchEvaluator` that runs any ONNX model with a dynamic batch size, for any game that has
/// an `Encoder`. Copies share the loaded model.
template <class E>
class OnnxEvaluator {
  static_assert(hornbeam::detail::require_encoder<E>());
  using G = typename E::Game;
  static constexpr bool writes_planes = hornbeam::detail::WritesPlanes<E>;
  static constexpr bool reads_value = hornbeam::detail::HasOnnxValue<E, G>;

 public:
  class Inputs {
    friend OnnxEvaluator;
    struct Row {
      std::vector<std::size_t> indices;  ///< Of its moves in the policy.
      int player = 0;
    };

    Inputs(const std::shared_ptr<const detail::onnx::Model>& model, std::size_t rows)
        : buffers_(model, rows),
          rows_(rows),
          inputs_(model->ports().inputs.size()),
          outputs_(model->ports().outputs.size()) {}

    detail::onnx::Buffers buffers_;
    std::vector<Row> rows_;
    EncodedPosition planes_;
    std::vector<std::span<float>> inputs_;
    std::vector<std::span<const float>> outputs_;
  };

  /// Throws, with the tensor's name and both shapes, if the model does not fit the encoder's
  /// layout. Weights that the model keeps in files beside it are read too.
  explicit OnnxEvaluator(const std::filesystem::path& path, E encoder = {},
                         const OnnxOptions& options = {})
      : encoder_(std::move(encoder)), tensors_(detail::onnx::tensors_of(encoder_)) {
    if constexpr (writes_planes) layout_ = hornbeam::layout_of(encoder_);
    if constexpr (!reads_value) detail::onnx::check_value_output<G>(tensors_);
    const detail::onnx::Ports ports = detail::onnx::ports_of(tensors_);
    auto runtime = std::make_shared<const detail::onnx::Runtime>(options);
    hornbeam::detail::ByteReader file(path);
    std::string bytes = detail::onnx::read_model(file, path);
    fingerprint_ = hornbeam::detail::combine(detail::onnx::hash_bytes(bytes),
                                             hornbeam::detail::fingerprint_of(encoder_));
    try {
      model_ =
          std::make_shared<const detail::onnx::Model>(std::move(runtime), std::move(bytes), ports);
    } catch (const Error& error) {
      file.fail(error.what());
    }
    policy_size_ = ports.outputs[0].row_size({});
  }

  [[nodiscard]] std::size_t batch_size() const { return model_->runtime().options().batch; }
  [[nodiscard]] std::uint64_t fingerprint() const { return fingerprint_; }
  [[nodiscard]] hornbeam::detail::ObjectId object_id() const { return encoder_id_; }

  [[nodiscard]] std::uint64_t cache_key(const Leaf<G>& leaf) const
    requires writes_planes || hornbeam::detail::HasCacheKey<E>
  {
    require_fitting_board(leaf.position());
    return hornbeam::detail::cache_key_of(encoder_, layout_, leaf);
  }

  [[nodiscard]] Inputs make_inputs(std::size_t rows) const { return Inputs(model_, rows); }

  void encode(const Leaf<G>& leaf, Inputs& batch) const {
    auto& row = batch.rows_.at(leaf.row());
    for (std::size_t i = 0; i < batch.inputs_.size(); ++i) {
      batch.inputs_[i] = batch.buffers_.input(i, leaf.row());
    }
    write_inputs(leaf.position(), batch);
    row.player = leaf.position().to_move();
    row.indices.clear();
    if (!needs_policy(leaf)) return;
    for (const typename G::Move move : leaf.moves()) {
      const std::int64_t index =
          hornbeam::detail::unchecked_action(encoder_, leaf.position(), move, 0);
      if (index < 0 || std::cmp_greater_equal(index, policy_size_)) {
        throw Error("the encoder gives a move the index " + std::to_string(index) + ", but '" +
                    tensors_.outputs[0].name + "' has " + std::to_string(policy_size_) + " values");
      }
      row.indices.push_back(static_cast<std::size_t>(index));
    }
  }

  void evaluate(Inputs& batch, Results<G> results) const {
    batch.buffers_.run(results.size());
    for (std::size_t row = 0; row < results.size(); ++row) {
      for (std::size_t i = 0; i < batch.outputs_.size(); ++i) {
        batch.outputs_[i] = batch.buffers_.output(i, row);
      }
      const std::span<float> priors = results[row].priors();
      std::ranges::transform(batch.rows_[row].indices, priors.begin(),
                             [&](std::size_t index) { return batch.outputs_[0][index]; });
      if (tensors_.policy_is_logits && needs_policy(results[row])) {
        const float largest = std::ranges::max(priors);
        for (float& prior : priors) prior = std::exp(prior - largest);
      }
      results[row].value() = read_value(batch.outputs_, batch.rows_[row].player);
    }
  }

 private:
  void require_fitting_board(const G& position) const {
    if constexpr (writes_planes && requires { encoder_.layout_of(position); }) {
      const Layout found = encoder_.layout_of(position);
      if (found == layout_) return;
      throw Error("the position's board is " + to_string(detail::Board{found.width, found.height}) +
                  ", but the model's is " +
                  to_string(detail::Board{layout_.width, layout_.height}));
    }
  }

  void write_inputs(const G& position, Inputs& batch) const {
    if constexpr (writes_planes) {
      require_fitting_board(position);
      batch.planes_.encode(encoder_, position, layout_);
      batch.planes_.unpack(batch.inputs_[0],
                           layout_.globals > 0 ? batch.inputs_[1] : std::span<float>());
    } else {
      for (const std::span<float> input : batch.inputs_) std::ranges::fill(input, 0.0f);
      encoder_.encode(position, OnnxInputs(batch.inputs_));
    }
  }

  [[nodiscard]] ValueOf<G> read_value(OnnxOutputs outputs, int player) const {
    if constexpr (reads_value) {
      return encoder_.value(outputs, player);
    } else if constexpr (ValuedByPlayer<G>) {
      return tensors_.value_is_logits ? value_from_logits<G>(outputs[1], player)
                                      : value_from_mover<G>(outputs[1], player);
    } else {
      const std::span<const float> value = outputs[1];
      return hornbeam::value_of(encoder_, value.size() == 1
                                              ? Estimate{value[0]}
                                              : hornbeam::detail::estimate_from_logits(value));
    }
  }

  E encoder_;
  hornbeam::detail::ObjectId encoder_id_ = hornbeam::detail::owned_object_id(encoder_);
  OnnxLayout tensors_;
  Layout layout_;  ///< Unused where the encoder fills the tensors itself.
  std::shared_ptr<const detail::onnx::Model> model_;
  std::size_t policy_size_ = 0;
  std::uint64_t fingerprint_ = 0;
};

}  // namespace hornbeam::nn
