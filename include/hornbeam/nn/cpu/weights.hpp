#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "hornbeam/nn/cpu/matrices.hpp"
#include "hornbeam/nn/cpu/memory.hpp"

namespace hornbeam::nn::detail::cpu {

/// The large weights of a plan's steps. They start as the graph's, and are packed on demand.
class StepWeights {
 public:
  explicit StepWeights(const Kernels& kernels) : packer_(kernels) {}

  /// For the next step.
  void add(std::optional<Matrices> matrices) {
    if (matrices) ++shared_of(*matrices).users;
    slots_.push_back({std::move(matrices)});
  }

  /// Good until the next call; null if the step has none. A trial of the network must keep the
  /// graph's weights, so it cannot also keep the packed ones without taking more memory than single
  /// precision would. It keeps Winograd's, as floats of those are larger still, and the one matrix
  /// that all layers of some networks share.
  const float* lend(std::size_t step) {
    Slot& slot = slots_[step];
    if (!slot.matrices) return slot.packed;
    if (slot.matrices->tiling || shared_of(*slot.matrices).users > 1) return keep(step);
    if (slot.matrices->size() > loan_size_) {
      loan_.reset();
      loan_.emplace(loan_size_ = slot.matrices->size());
    }
    packer_.pack(*slot.matrices, loan_->data());
    return loan_->data();
  }

  /// Packs them for good, and lets go of the graph's.
  const float* keep(std::size_t step) {
    Slot& slot = slots_[step];
    if (!slot.matrices) return slot.packed;
    const Matrices matrices = *std::exchange(slot.matrices, std::nullopt);
    const float*& shared = shared_of(matrices).packed;
    const bool may_share = !matrices.scaled && matrices.layer.conv.window.taps() == 1;
    if (may_share && shared) return slot.packed = shared;
    float* const packed = store_.allocate(matrices.size());
    packer_.pack(matrices, packed);
    if (may_share) shared = packed;
    return slot.packed = packed;
  }

  void free_loan() {
    loan_.reset();
    loan_size_ = 0;
  }

  /// Once all are kept.
  WeightStore store() && { return std::move(store_); }

 private:
  struct Slot {
    std::optional<Matrices> matrices;
    const float* packed = nullptr;
  };

  struct Shared {
    int users = 0;
    const float* packed = nullptr;
  };

  /// All of the graph's weights existed at once, so equal addresses mean equal weights.
  Shared& shared_of(const Matrices& matrices) {
    const op::Conv& conv = matrices.layer.conv;
    return shared_[{conv.weights.get(), conv.outputs, matrices.panels.integers}];
  }

  MatrixPacker packer_;
  std::vector<Slot> slots_;
  WeightStore store_;
  std::map<std::tuple<const void*, int, const void*>, Shared> shared_;
  std::optional<Block> loan_;
  std::size_t loan_size_ = 0;
};

}  // namespace hornbeam::nn::detail::cpu
