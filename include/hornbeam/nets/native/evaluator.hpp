#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <utility>

#include "hornbeam/core/evaluator.hpp"
#include "hornbeam/nets/file_kind.hpp"
#include "hornbeam/nets/native/file.hpp"
#include "hornbeam/nn/backend.hpp"
#include "hornbeam/nn/encoding.hpp"

namespace hornbeam::native {

/// Runs a network of our own format for a game of your own, on a board of one size. Copies are
/// cheap and share the compiled network. (Chess and Go load such files with `lc0::load` and
/// `katago::load`.)
template <class E>
class Evaluator {
  static_assert(hornbeam::detail::require_planes<E>());

 public:
  using Game = typename E::Game;
  using Inputs = std::unique_ptr<nn::detail::Session>;

  /// Throws, naming the file, if it is damaged or does not fit the encoder.
  Evaluator(const std::filesystem::path& path, const nn::Backend& backend, E encoder = {})
      : encoder_(std::move(encoder)), layout_(hornbeam::layout_of(encoder_)) {
    hornbeam::detail::ByteReader file(path);
    hornbeam::detail::refuse_other_kinds(file, hornbeam::detail::FileKind::safetensors);
    detail::Contents contents =
        detail::parse(file.read_rest(), file.name(),
                      {layout_.game,
                       {layout_.planes, layout_.globals, board(), true},
                       {{"policy", {layout_.actions}, true}, {"value", {values_.outputs}}}});
    description_ = contents.description();
    generation_ = contents.generation;
    const std::uint64_t settings = hornbeam::detail::fingerprint_of(encoder_);
    hash_ = settings == 0 ? contents.hash : hornbeam::detail::combine(contents.hash, settings);
    program_ = backend.compile(std::move(contents.graph));
    backend_name_ = backend.name(*program_);
    description_ += ", on " + backend_name_;
  }

  [[nodiscard]] const std::string& description() const { return description_; }
  /// With the precision that it chose, such as "cpu (avx2, int16)".
  [[nodiscard]] const std::string& backend_name() const { return backend_name_; }
  /// How many rounds of training made the network.
  [[nodiscard]] std::uint64_t generation() const { return generation_; }
  [[nodiscard]] std::uint64_t fingerprint() const { return hash_; }
  [[nodiscard]] hornbeam::detail::ObjectId object_id() const { return encoder_id_; }
  [[nodiscard]] std::size_t batch_size() const { return program_->batch_size(board()); }
  [[nodiscard]] std::size_t threads_per_batch() const {
    return program_->threads_per_batch(board());
  }

  [[nodiscard]] std::uint64_t cache_key(const Leaf<Game>& leaf) const {
    return hornbeam::detail::cache_key_of(encoder_, layout_, leaf);
  }

  [[nodiscard]] Inputs make_inputs(std::size_t rows) const { return program_->make_session(rows); }

  void encode(const Leaf<Game>& leaf, Inputs& session) const {
    hornbeam::detail::write_input(encoder_, leaf.position(), 0,
                                  Input(session->start_row(leaf.row(), board())));
    if (!needs_policy(leaf)) return;
    const std::span<std::uint32_t> indices = session->select(leaf.row(), leaf.moves().size());
    for (std::size_t i = 0; i < indices.size(); ++i) indices[i] = action(leaf, leaf.moves()[i]);
  }

  void evaluate(Inputs& session, Results<Game> results) const {
    session->run(results.size(), nn::detail::all_outputs, results.team());
    for (std::size_t row = 0; row < results.size(); ++row) {
      const Result<Game> result = results[row];
      if (needs_policy(result)) hornbeam::softmax(session->output(0, row), 1, result.priors());
      result.value() = read_value(session->output(1, row), result.notes().player);
    }
  }

 private:
  [[nodiscard]] nn::detail::Board board() const { return {layout_.width, layout_.height}; }

  [[nodiscard]] int action(const Leaf<Game>& leaf, typename Game::Move move) const {
    return hornbeam::action_of(encoder_, leaf.position(), move, layout_.actions);
  }

  [[nodiscard]] ValueOf<Game> read_value(std::span<const float> logits,
                                         [[maybe_unused]] int player) const {
    if constexpr (ValuedByPlayer<Game>) {
      return value_from_logits<Game>(logits, player, values_);
    } else {
      return hornbeam::value_of(encoder_, hornbeam::detail::estimate_from_logits(logits));
    }
  }

  E encoder_;
  hornbeam::detail::ObjectId encoder_id_ = hornbeam::detail::owned_object_id(encoder_);
  Layout layout_;
  ValueLayout values_ = value_layout_of(encoder_);
  std::string description_;
  std::string backend_name_;
  std::uint64_t generation_ = 0;
  std::uint64_t hash_ = 0;
  std::shared_ptr<const nn::detail::Program> program_;
};

}  // namespace hornbeam::native
