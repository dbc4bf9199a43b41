#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "hornbeam/eval/sub_batch.hpp"
#include "hornbeam/nets/katago/evaluator.hpp"
#include "hornbeam/play/go/anti_mirror.hpp"

namespace hornbeam::go_engine {

/// What is done to the network's results below the root.
struct Steering {
  std::array<float, 2> human_shares{};  ///< Of the human policy in Black's priors and in White's.
  /// The moves played up to the root, if it faces a mirror; otherwise 0.
  int mirrored_root = 0;

  [[nodiscard]] std::uint64_t hash() const {
    return combined_hash(mirrored_root, human_shares[0], human_shares[1]);
  }
  friend bool operator==(const Steering&, const Steering&) = default;
};

/// The engine's network on one device. With no steering it gives just what `main` gives.
struct SteeredNetwork {
  katago::Evaluator main;
  std::optional<katago::Evaluator> human{};
  Steering steering{};
  std::size_t rows = 0;     ///< The batch that suits one size of board. It still serves all sizes.
  std::size_t sharers = 1;  ///< The threads that can share a batch of that size.

  struct Change {
    float human_share = 0;
    go::MirrorBias mirror{};
  };

  struct Inputs {
    katago::Evaluator::Inputs main;
    std::optional<SubBatch<go::Position, katago::Evaluator>> human{};
    std::vector<Change> changes{};
  };

  [[nodiscard]] bool steers() const { return steering != Steering{}; }
  [[nodiscard]] std::size_t batch_size() const { return rows; }
  [[nodiscard]] std::size_t threads_per_batch() const { return sharers; }
  [[nodiscard]] const std::string& backend_name() const { return main.backend_name(); }
  [[nodiscard]] std::uint64_t generation() const { return main.generation(); }

  [[nodiscard]] std::uint64_t fingerprint() const {
    return steers() ? combined_hash(main.fingerprint(), steering.hash()) : main.fingerprint();
  }

  [[nodiscard]] std::uint64_t cache_key(const Leaf<go::Position>& leaf) const {
    const std::uint64_t key = main.cache_key(leaf);
    return steers() ? combined_hash(key, mirror_of(leaf).key()) : key;
  }

  [[nodiscard]] Inputs make_inputs(std::size_t count) const {
    Inputs inputs{.main = main.make_inputs(count), .changes = std::vector<Change>(count)};
    if (steering.human_shares != Steering{}.human_shares) inputs.human.emplace(*human, count);
    return inputs;
  }

  void encode(const Leaf<go::Position>& leaf, Inputs& inputs) const {
    main.encode(leaf, inputs.main);
    if (!steers()) return;
    const float share = steering.human_shares[leaf.position().to_move()];
    inputs.changes[leaf.row()] = {share, mirror_of(leaf)};
    if (inputs.human) inputs.human->encode(*human, leaf, share > 0);
  }

  void evaluate(Inputs& inputs, Results<go::Position> results) const {
    main.evaluate(inputs.main, results);
    if (!steers()) return;
    if (inputs.human) inputs.human->evaluate(*human, results);
    for (std::size_t row = 0; row < results.size(); ++row) {
      const Result<go::Position> result = results[row];
      const auto& [share, mirror] = inputs.changes[row];
      const auto second = inputs.human ? inputs.human->result(row) : std::nullopt;
      for (std::size_t i = 0; second && i < result.priors().size(); ++i) {
        float& prior = result.priors()[i];
        prior += share * (second->priors()[i] - prior);
      }
      mirror.apply(result.moves(), result.priors(), result.value(), result.payload());
    }
  }

 private:
  [[nodiscard]] go::MirrorBias mirror_of(const Leaf<go::Position>& leaf) const {
    if (steering.mirrored_root == 0) return {};
    return {leaf.position(), leaf.depth()};
  }
};

}  // namespace hornbeam::go_engine
