#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>

#include "engines/go/analysis/memory_pool.hpp"
#include "engines/go/analysis/query.hpp"

namespace hornbeam::go_engine {

/// The search of one turn of a query. `gather` and the const members are safe from many threads;
/// the others need the job to themselves.
class Job {
 public:
  using Evaluator = Evaluators::Evaluator;

  Job(std::shared_ptr<const Query> query, std::size_t turn)
      : query_(std::move(query)), turn_(turn) {}

  /// Replays the game, and chooses how to use the networks.
  void prepare(Evaluators& evaluators);
  /// Takes the evaluation of the prepared position. `batch` must be empty, and of `evaluator()`.
  void start(RootOutputs outputs, Batch<go::Position>& batch, MemoryPool& memory);
  /// Once it is done short of the job's limits, it is time for `resume`.
  Gathered gather(Batch<go::Position>& batch, std::size_t leaves);
  /// Begins the next slice of the search, or makes room in a full tree. It takes only moments, and
  /// may have to be called again. Returns false if there is no room to be had.
  bool resume();

  [[nodiscard]] const Query& query() const { return *query_; }
  [[nodiscard]] std::size_t turn() const { return turn_; }
  [[nodiscard]] const go::Position& position() const { return state_->position; }
  [[nodiscard]] const NetworkUse& use() const { return state_->use; }
  [[nodiscard]] const std::shared_ptr<const Evaluator>& evaluator() const {
    return state_->evaluator;
  }
  [[nodiscard]] bool has_started() const { return state_ && state_->search; }
  [[nodiscard]] bool reached_limit() const;
  [[nodiscard]] Json answer(bool interim) const;

 private:
  using Clock = std::chrono::steady_clock;

  /// Apart, because thousands of jobs may be waiting.
  struct State {
    go::Position position;
    NetworkUse use{};
    std::shared_ptr<const Evaluator> evaluator{};
    Clock::time_point start = Clock::now();
    RunOptions<go::Position> limits{};
    std::uint64_t slice_end = 0;
    bool has_moves = true;  ///< Whether the query's filter leaves any.
    std::optional<MemoryPool::Share> memory{};
    std::optional<Root> root{};
    std::optional<Search> search{};
  };

  void next_slice();

  std::shared_ptr<const Query> query_;
  std::size_t turn_;
  std::unique_ptr<State> state_;
};

}  // namespace hornbeam::go_engine
