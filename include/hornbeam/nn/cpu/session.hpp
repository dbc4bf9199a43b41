#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>
#include <variant>
#include <vector>

#include "hornbeam/core/team.hpp"
#include "hornbeam/nn/cpu/chunking.hpp"
#include "hornbeam/nn/cpu/moves.hpp"
#include "hornbeam/nn/cpu/subnormals.hpp"

namespace hornbeam::nn::detail::cpu {

/// How many threads can each get `share` multiplications from the average step.
inline std::size_t threads_for(const Plan& plan, std::size_t multiplications, std::size_t share) {
  return std::clamp<std::size_t>(multiplications / plan.steps.size() / share, 1, Team::max_members);
}

class CpuSession final : public Session {
 public:
  /// Is told the index of each step before that runs.
  using Prepare = std::function<void(std::size_t)>;

  CpuSession(const Program& program, const Plan& plan, const Kernels& kernels, std::size_t rows,
             Prepare prepare = {})
      : Session(program, rows),
        plan_(&plan),
        kernels_(&kernels),
        prepare_(std::move(prepare)),
        multiplications_(plan.multiplications(plan.board)),
        shared_(threads_for(plan, multiplications_, least_share) > 1),
        scratch_size_(plan.scratch_size()),
        chunking_(plan),
        extent_(chunking_.extent(capacity())),
        boards_(extent_.rows),
        starts_(extent_.rows + 1),
        tensors_(plan.shapes.size()),
        memory_(lay_out()) {}

 private:
  /// With fewer multiplications than this, a thread's part takes less time than moving its data
  /// from core to core.
  static constexpr std::size_t least_share = 500'000;

  /// Places constants, buffers and scratch space in one block, and points the views at them. What
  /// only helpers need comes last, and takes no memory until one touches it.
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
    const std::size_t planes = plan_->planes_size(extent_, shared_);
    Block block(size + planes + (shared_ ? Team::max_members : 1) * scratch_size_);
    float* const base = block.data();
    std::fill_n(std::fill_n(base, widest, 0.0f), widest, 1.0f);
    for (std::size_t node = 0; node < tensors_.size(); ++node) {
      const Shape shape = plan_->shapes[node];
      const int buffer = plan_->buffer_of[node];
      tensors_[node] = {buffer < 0 ? nullptr : base + offsets[buffer],
                        plan_->geometry.pad(shape.channels), shape};
    }
    chunk_ = {.session = this,
              .starts = starts_.data(),
              .tensors = tensors_.data(),
              .scratch = base + size + planes,
              .planes = base + size,
              .zeros = base,
              .ones = base + widest};
    return block;
  }

  void compute(std::size_t rows, OutputSet wanted, Team* team) override {
    const FlushSubnormals flush;
    Team::Leader leader(shared_ ? team : nullptr);
    std::size_t cost_left = 0;
    for (std::size_t row = 0; row < rows; ++row) cost_left += chunking_.cost(input(row).board);
    for (std::size_t row = 0; row < rows; row += chunk_.rows()) {
      cost_left -= start_chunk(row, rows, cost_left);
      const std::size_t work = multiplications_ * starts_[chunk_.rows()] / plan_->board.points();
      const std::size_t most_threads = threads_for(*plan_, work, least_share);
      for (std::size_t i = 0; i < plan_->steps.size(); ++i) {
        if (prepare_) prepare_(i);
        if (plan_->steps[i].needed_by & wanted) run_step(plan_->steps[i], leader, most_threads);
      }
      for (int i = 0; i < std::ssize(plan_->outputs); ++i) {
        if (wanted & output_bit(i)) emit(i);
      }
    }
  }

  void run_step(const Step& step, Team::Leader& leader, std::size_t most_threads) {
    const std::size_t parts = is_divisible(step) ? std::min(leader.members(), most_threads) : 1;
    const int phases = std::holds_alternative<step::Winograd>(step.kernel) ? 3 : 1;
    for (int phase = 0; phase < phases; ++phase) {
      chunk_.part = {0, parts, phase};
      if (parts == 1) {
        kernels_->run(step, chunk_);
        continue;
      }
      leader.run(parts, [&](std::size_t part, std::size_t seat) {
        const FlushSubnormals flush;
        Chunk mine = chunk_;
        mine.part.index = part;
        mine.scratch += seat * scratch_size_;
        kernels_->run(step, mine);
      });
    }
  }

  /// Whether its kernel heeds `Chunk::part`, and has enough to share.
  [[nodiscard]] bool is_divisible(const Step& step) const {
    const Step::Kernel& kernel = step.kernel;
    const auto* dense = std::get_if<step::Dense>(&kernel);
    if (dense && dense->panels.columns > slab_columns) return true;
    const auto* norm = std::get_if<step::Norm>(&kernel);
    const bool whole = std::holds_alternative<step::Move>(kernel) ||
                       std::holds_alternative<step::Sparse>(kernel) ||
                       std::holds_alternative<step::Pick>(kernel) ||
                       std::holds_alternative<op::Pairs>(kernel) ||
                       (norm && norm->kind == op::Norm::Kind::board_rms);
    return !whole && plan_->shapes[step.output].spatial;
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
  Prepare prepare_;
  std::size_t multiplications_;  ///< Of the largest board.
  bool shared_;
  std::size_t scratch_size_;
  Chunking chunking_;
  Extent extent_;
  std::vector<Board> boards_;
  std::vector<std::size_t> starts_;
  std::vector<View> tensors_;
  Chunk chunk_;
  Block memory_;
};

}  // namespace hornbeam::nn::detail::cpu
