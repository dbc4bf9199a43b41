#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <utility>

#include "hornbeam/nn/cpu/session.hpp"

namespace hornbeam::nn::detail::cpu {

/// Such as "cpu (avx2, int16)".
inline std::string name_of(const Kernels& kernels) {
  return "cpu (" + std::string(kernels.name) + (kernels.fixed_point ? ", int16)" : ")");
}

/// It is ready for `make_session` once `keep_weights` has been called.
class CpuProgram final : public Program {
 public:
  CpuProgram(Graph graph, const Kernels& kernels)
      : Program(graph.signature), kernels_(kernels), plan_(std::move(graph), kernels_) {}

  void keep_weights() { plan_.keep_weights(); }

  /// Until then, a session that packs each layer's weights as it reaches them.
  [[nodiscard]] std::unique_ptr<Session> make_trial(std::size_t rows) {
    return std::make_unique<CpuSession>(*this, plan_, kernels_, rows,
                                        [this](std::size_t step) { plan_.lend_weights(step); });
  }

  [[nodiscard]] std::unique_ptr<Session> make_session(std::size_t rows) const override {
    return std::make_unique<CpuSession>(*this, plan_, kernels_, rows);
  }

  [[nodiscard]] std::size_t batch_size(Board board) const override {
    return Chunking(plan_).best_rows(board);
  }

  [[nodiscard]] std::size_t threads_per_batch(Board board) const override {
    constexpr std::size_t ample_share = 2'000'000;
    return threads_for(plan_, plan_.multiplications(board), ample_share);
  }

  [[nodiscard]] std::string backend_name() const override { return name_of(kernels_); }
  [[nodiscard]] const Plan& plan() const { return plan_; }

 private:
  Kernels kernels_;
  Plan plan_;
};

}  // namespace hornbeam::nn::detail::cpu
