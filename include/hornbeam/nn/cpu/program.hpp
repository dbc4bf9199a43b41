#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "hornbeam/nn/backend.hpp"
#include "hornbeam/nn/cpu/moves.hpp"
#include "hornbeam/nn/cpu/plan.hpp"
#include "hornbeam/nn/cpu/subnormals.hpp"
#include "hornbeam/nn/precision.hpp"

namespace hornbeam::nn::detail::cpu {

/// Decides how many rows go through the network together. More rows share each trip of the
/// weights from memory, and fewer keep their tensors in cache.
class Chunking {
 public:
  explicit Chunking(const Plan& plan)
      : tiling_(plan.tiling), board_(plan.board), budget_(std::max(cost_of(48), cost(board_))) {}

  /// In points, counting those of partly filled tiles.
  [[nodiscard]] std::size_t cost(Board board) const {
    const std::size_t points = tiling_ ? tiling_->tiles(board) * tiling_->points() : board.points();
    return std::max(points, least_cost);
  }

  [[nodiscard]] std::size_t budget() const { return budget_; }

  /// Beyond this many rows, the weights' trip is hidden behind the arithmetic. Small tiles have
  /// less of that to hide it behind.
  [[nodiscard]] std::size_t best_rows(Board board) const {
    const bool small_tiles = tiling_ && tiling_->height == 4;
    return divide_up(cost_of(small_tiles ? 48 : tiling_ ? 32 : 22), cost(board));
  }

  /// A chunk may pass the budget by its last row, or mixed boards would leave small chunks over.
  [[nodiscard]] Extent extent(std::size_t rows) const {
    const std::size_t points = std::min(budget_ + cost(board_), rows * cost(board_));
    return {std::min(rows, divide_up(budget_, least_cost)), points,
            tiling_ ? points / tiling_->points() : 0};
  }

 private:
  static constexpr std::size_t least_cost = 16;  ///< It bounds the rows of a chunk.

  /// Of so many squares as high as a tile. Without convolutions, 16 points stand for one.
  [[nodiscard]] std::size_t cost_of(std::size_t tiles) const {
    return tiles * (tiling_ ? tiling_->height * tiling_->height : 16);
  }

  std::optional<Tiling> tiling_;
  Board board_;
  std::size_t budget_ = 0;
};

class CpuSession final : public Session {
 public:
  CpuSession(const Program& program, const Plan& plan, const Kernels& kernels, std::size_t rows)
      : Session(program, rows),
        plan_(&plan),
        kernels_(&kernels),
        chunking_(plan),
        extent_(chunking_.extent(capacity())),
        boards_(extent_.rows),
        starts_(extent_.rows + 1),
        tensors_(plan.shapes.size()),
        memory_(lay_out()) {}

 private:
  /// Places constants, buffers and scratch space in one block, and points the views at them.
  Block lay_out() {
    std::size_t widest = 0;
    for (const Shape shape : plan_->shapes) {
      widest = std::max(widest, round_up(shape.channels, line_floats));
    }
    std::size_t size = 2 * widest;
    std::vector<std::size_t> offsets;
    for (const Shape shape : plan_->buffers) {
      offsets.push_back(size);
      size += extent_.vectors(shape) * round_up(shape.channels, line_floats) + line_floats;
    }
    Block block(size + plan_->scratch_size(extent_));
    float* const base = block.data();
    std::fill_n(std::fill_n(base, widest, 0.0f), widest, 1.0f);
    for (std::size_t node = 0; node < tensors_.size(); ++node) {
      const Shape shape = plan_->shapes[node];
      if (const int buffer = plan_->buffer_of[node]; buffer >= 0) {
        tensors_[node] = {base + offsets[buffer], plan_->geometry.pad(shape.channels), shape};
      }
    }
    chunk_ = {this, 0, {}, starts_.data(), tensors_.data(), base + size, base, base + widest};
    return block;
  }

  void compute(std::size_t rows, OutputSet wanted) override {
    const FlushSubnormals flush;
    std::size_t cost_left = 0;
    for (std::size_t row = 0; row < rows; ++row) cost_left += chunking_.cost(input(row).board);
    for (std::size_t row = 0; row < rows; row += chunk_.rows()) {
      cost_left -= start_chunk(row, rows, cost_left);
      for (const Step& step : plan_->steps) {
        if (step.needed_by & wanted) kernels_->run(step, chunk_);
      }
      for (int i = 0; i < std::ssize(plan_->outputs); ++i) {
        if (wanted & output_bit(i)) emit(i);
      }
    }
  }

  /// Takes an even share of what is left, as a small last chunk would be slow. Returns its cost.
  std::size_t start_chunk(std::size_t first, std::size_t end, std::size_t cost_left) {
    const std::size_t share = cost_left / divide_up(cost_left, chunking_.budget());
    std::size_t cost = 0;
    std::size_t count = 0;
    for (; first + count < end && cost < share; ++count) {
      const Board board = input(first + count).board;
      cost += chunking_.cost(board);
      boards_[count] = board;
      starts_[count + 1] = starts_[count] + board.points();
    }
    chunk_.first_row = first;
    chunk_.boards = {boards_.data(), count};
    return cost;
  }

  void emit(int index) {
    const View& view = tensors_[plan_->outputs[index]];
    const std::uint32_t channels = view.shape.channels;
    for (std::size_t row = 0; row < chunk_.rows(); ++row) {
      const float* from = chunk_.start(view, row);
      const auto to = output_buffer(index, chunk_.first_row + row);
      const auto indices = selection(index, chunk_.first_row + row);
      if (indices.empty()) {
        copy_runs(from, view.stride, to.data(), channels, to.size() / channels, channels);
      }
      for (std::size_t i = 0; i < indices.size(); ++i) {
        to[i] = from[indices[i] / channels * view.stride + indices[i] % channels];
      }
    }
  }

  const Plan* plan_;
  const Kernels* kernels_;
  Chunking chunking_;
  Extent extent_;
  std::vector<Board> boards_;
  std::vector<std::size_t> starts_;
  std::vector<View> tensors_;
  Chunk chunk_;
  Block memory_;
};

class CpuProgram final : public Program {
 public:
  CpuProgram(Graph graph, const Kernels& kernels)
      : Program(graph.signature), kernels_(kernels), plan_(std::move(graph), kernels_) {}

  [[nodiscard]] std::unique_ptr<Session> make_session(std::size_t rows) const override {
    return std::make_unique<CpuSession>(*this, plan_, kernels_, rows);
  }

  [[nodiscard]] std::size_t batch_size(Board board) const override {
    return Chunking(plan_).best_rows(board);
  }

 private:
  Kernels kernels_;
  Plan plan_;
};

class CpuCompiler final : public Compiler {
 public:
  CpuCompiler(Kernels kernels, Precision precision) : kernels_(kernels), precision_(precision) {}

  [[nodiscard]] std::string name() const override {
    const bool coarse = precision_ == Precision::int16;
    return "cpu (" + std::string(kernels_.name) + (coarse ? ", int16)" : ")");
  }
  [[nodiscard]] std::shared_ptr<const Program> compile(Graph graph) const override {
    return std::make_shared<CpuProgram>(std::move(graph), kernels_);
  }

 private:
  Kernels kernels_;
  Precision precision_;
};

}  // namespace hornbeam::nn::detail::cpu
