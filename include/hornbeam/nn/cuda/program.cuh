#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hornbeam/nn/backend.hpp"
#include "hornbeam/nn/cuda/depot.cuh"

namespace hornbeam::nn::detail::cuda {

/// A network on the device, in one precision.
struct Resident {
  std::shared_ptr<const Plan> plan;
  Depot::Loan<DeviceWeights> weights;

  Resident(Depot& depot, std::shared_ptr<const Plan> its_plan, std::vector<Packer> packers)
      : plan(std::move(its_plan)), weights(depot.lend_weights(plan)) {
    weights->upload(depot.device, *plan, std::move(packers));
  }
};

class DeviceProgram final : public Program {
 public:
  DeviceProgram(Graph graph, std::shared_ptr<Depot> depot)
      : Program(graph.signature),
        depot_(std::move(depot)),
        graph_(std::move(graph)),
        usual_(load()) {}

  [[nodiscard]] std::unique_ptr<Session> make_session(std::size_t rows) const override;

  /// Enough points to give every multiprocessor of a large GPU a few tiles of each product.
  [[nodiscard]] std::size_t batch_size(Board board) const override {
    const std::size_t rows = std::bit_ceil(std::size_t{16384} / std::max(board.points(), 1));
    return std::clamp<std::size_t>(rows, 16, 256);
  }

  [[nodiscard]] const Resident& usual() const { return usual_; }

  /// For batches that overflowed. It reaches the device only when the first one does.
  [[nodiscard]] const Resident& in_single_precision() const {
    const std::lock_guard lock(mutex_);
    if (!std::exchange(warned_, true) && depot_->options.on_warning) {
      depot_->options.on_warning(
          "CUDA device " + std::to_string(depot_->device.index()) +
          ": this network overflows half precision, so such batches are redone in "
          "single precision. If that is slow, choose fp32.");
    }
    if (fallback_) return *fallback_;
    Planned planned = make_plan(graph_, Precision::fp32);
    fallback_.emplace(*depot_, std::make_shared<const Plan>(std::move(planned.plan)),
                      std::move(planned.packers));
    graph_ = {};
    return *fallback_;
  }

  [[nodiscard]] Depot::Loan<Runner> lend_runner(const Resident& resident, std::size_t rows) const {
    return depot_->lend_runner(resident.plan, rows);
  }

 private:
  [[nodiscard]] Resident load() {
    Planned planned = make_plan(graph_, depot_->options.precision);
    if (depot_->options.precision == Precision::fp32) graph_ = {};
    return {*depot_, depot_->adopt(std::move(planned.plan)), std::move(planned.packers)};
  }

  std::shared_ptr<Depot> depot_;
  mutable std::mutex mutex_;  ///< Guards the next three.
  mutable Graph graph_;       ///< Kept while a fall-back may need it.
  mutable std::optional<Resident> fallback_;
  mutable bool warned_ = false;
  Resident usual_;
};

class DeviceSession final : public Session {
 public:
  DeviceSession(const DeviceProgram& program, Depot::Loan<Runner> runner)
      : Session(program, runner->capacity()),
        program_(&program),
        runner_(std::move(runner)),
        indices_(capacity() * output_values(*program.usual().plan)),
        moves_(capacity()) {
    const std::size_t room = indices_.size() / capacity();
    for (std::size_t row = 0; row < capacity(); ++row) {
      moves_[row].room = std::span(indices_).subspan(row * room, room);
    }
  }

  std::span<std::uint32_t> ask_priors(std::size_t row, const PriorRequest& request) override {
    const auto outputs = std::ssize(signature().outputs);
    if (row >= capacity() || request.moves == 0 || request.moves > moves_[row].room.size() ||
        request.output < 0 || request.output >= outputs || request.then >= outputs ||
        request.then == request.output) {
      throw Error("cannot give " + std::to_string(request.moves) + " priors from output " +
                  std::to_string(request.output) + " in row " + std::to_string(row));
    }
    moves_[row].request = request;
    return moves_[row].indices();
  }

  [[nodiscard]] std::span<const float> priors(std::size_t row) const override {
    return row < answered_rows_ ? answer_->priors(row) : std::span<const float>();
  }

 private:
  void forget_priors(std::size_t row) override { moves_[row].request = {}; }

  void compute(std::size_t rows, OutputSet wanted, Team* /*team*/) override {
    const auto moves = std::span<const Moves>(moves_).first(rows);
    answered_rows_ = 0;
    for (std::size_t row = 0; row < rows; ++row) {
      check_indices(row);
      wanted |= moves[row].sources();
    }
    answer_ = &runner_->run(*program_->usual().weights, *this, moves, wanted);
    if (answer_->overflowed()) {
      const Resident& single = program_->in_single_precision();
      if (!fallback_) fallback_ = program_->lend_runner(single, capacity());
      answer_ = &fallback_->run(*single.weights, *this, moves, wanted);
    }
    answered_rows_ = rows;
    for (std::size_t row = 0; row < rows; ++row) {
      const OutputSet returned = wanted & ~moves[row].sources();
      for (int index = 0; index < std::ssize(signature().outputs); ++index) {
        if (returned & output_bit(index)) store(index, row, answer_->output(index, row));
      }
    }
  }

  /// A stray index would be a stray read on the device.
  void check_indices(std::size_t row) const {
    const PriorRequest& request = moves_[row].request;
    const auto size = [&](int index) {
      return index < 0 ? 0 : signature().outputs[index].shape.size(input(row).board);
    };
    if (request.moves == 0) return;
    const std::size_t logits = size(request.output) + size(request.then);
    const auto indices = moves_[row].indices();
    const std::size_t last = *std::max_element(indices.begin(), indices.end());
    if (last + (request.blend != 0 ? 1 : 0) < logits) return;
    throw Error("the network has " + std::to_string(logits) + " logits, but row " +
                std::to_string(row) + " asks for index " + std::to_string(last));
  }

  const DeviceProgram* program_;
  Depot::Loan<Runner> runner_;
  Depot::Loan<Runner> fallback_;
  std::vector<std::uint32_t> indices_;
  std::vector<Moves> moves_;
  const Staging* answer_ = nullptr;
  std::size_t answered_rows_ = 0;
};

inline std::unique_ptr<Session> DeviceProgram::make_session(std::size_t rows) const {
  return std::make_unique<DeviceSession>(*this,
                                         lend_runner(usual_, std::max<std::size_t>(rows, 1)));
}

class DeviceCompiler final : public Compiler {
 public:
  explicit DeviceCompiler(const CudaOptions& options, std::size_t scratch_limit = 128 << 20)
      : depot_(std::make_shared<Depot>(options, scratch_limit)) {}

  [[nodiscard]] std::string name() const override {
    return "cuda (device " + std::to_string(depot_->device.index()) + ", " + depot_->device.name() +
           (depot_->options.precision == Precision::fp16 ? ", fp16)" : ", fp32)");
  }

  [[nodiscard]] std::shared_ptr<const Program> compile(Graph graph) const override {
    return std::make_shared<DeviceProgram>(std::move(graph), depot_);
  }

 private:
  std::shared_ptr<Depot> depot_;
};

}  // namespace hornbeam::nn::detail::cuda
