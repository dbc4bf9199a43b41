#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "hornbeam/core/evaluator.hpp"
#include "hornbeam/core/team.hpp"
#include "hornbeam/search/run/thread_pool.hpp"

namespace hornbeam::detail {

/// The evaluator of a repeatable run: one thread searches, and this shares out each batch's
/// encoding and evaluation. It answers nothing on the spot, so what a cache holds cannot change the
/// order of the playouts.
template <class G>
class ParallelEvaluator {
 public:
  struct Lane {
    typename AnyEvaluator<G>::Inputs inputs;
    Rows<G> rows{};
    std::vector<std::size_t> origins{};  ///< Of each of its rows, in the whole batch.
  };

  struct Inputs {
    std::vector<G> positions{};
    std::vector<LeafPlace> places{};
    std::vector<Lane> lanes{};
    std::unique_ptr<ThreadPool> pool{};
    std::unique_ptr<Team> team{};
  };

  ParallelEvaluator(AnyEvaluator<G> evaluator, std::size_t threads)
      : evaluator_(std::move(evaluator)), threads_(threads) {}

  /// It must not depend on the number of threads.
  [[nodiscard]] std::size_t batch_size() const { return 4 * lane_rows(); }
  [[nodiscard]] std::uint64_t fingerprint() const { return evaluator_.fingerprint(); }
  [[nodiscard]] ObjectId object_id() const { return evaluator_.object_id(); }

  [[nodiscard]] Inputs make_inputs(std::size_t rows) const {
    Inputs inputs{.places = std::vector<LeafPlace>(rows)};
    const std::size_t workers = std::min(threads_, rows * evaluator_.threads_per_batch());
    while (inputs.lanes.size() < workers) {
      inputs.lanes.push_back({evaluator_.make_inputs(lane_rows())});
    }
    inputs.pool = std::make_unique<ThreadPool>(workers);
    inputs.team = std::make_unique<Team>(workers);
    return inputs;
  }

  static void encode(const Leaf<G>& leaf, Inputs& inputs) {
    if (leaf.row() < inputs.positions.size()) {
      inputs.positions[leaf.row()] = leaf.position();
    } else {
      inputs.positions.push_back(leaf.position());
    }
    inputs.places[leaf.row()] = {0, leaf.depth(), leaf.seed()};
  }

  void evaluate(Inputs& inputs, Results<G> results) const {
    const std::size_t rows = results.size();
    const std::size_t share = std::min(lane_rows(), (rows - 1) / inputs.lanes.size() + 1);
    const std::size_t shares = (rows - 1) / share + 1;
    // Tasks are begun in order, so those beyond the shares go to threads that would be idle.
    const std::size_t helpers = evaluator_.threads_per_batch() > 1 ? inputs.lanes.size() - 1 : 0;
    std::atomic<std::size_t> unfinished = shares;
    inputs.pool->run(shares + helpers, [&](std::size_t worker, std::size_t task) {
      if (task >= shares) return inputs.team->help_until([&] { return unfinished == 0; });
      const Countdown countdown{unfinished};
      run_lane(inputs, inputs.lanes[worker], results, task * share,
               std::min(rows, (task + 1) * share));
    });
  }

 private:
  /// Counts a share as finished even if it throws.
  struct Countdown {
    std::atomic<std::size_t>& unfinished;
    ~Countdown() { --unfinished; }
  };

  [[nodiscard]] std::size_t lane_rows() const {
    return std::max<std::size_t>(evaluator_.batch_size(), 1);
  }

  static void copy(const Result<G>& from, const Result<G>& to) {
    std::copy(from.priors().begin(), from.priors().end(), to.priors().begin());
    std::copy(from.payload().begin(), from.payload().end(), to.payload().begin());
    to.value() = from.value();
    to.notes() = from.notes();
  }

  void encode_in_lane(const Leaf<G>& leaf, Lane& lane, std::size_t origin) const {
    try {
      evaluator_.encode(leaf, lane.inputs);
    } catch (const GameFault& fault) {
      throw fault.in_row(origin);
    }
  }

  void run_lane(const Inputs& inputs, Lane& lane, Results<G> results, std::size_t first,
                std::size_t end) const {
    lane.rows.truncate(0);
    lane.origins.clear();
    for (std::size_t origin = first; origin < end; ++origin) {
      LeafPlace place = inputs.places[origin];
      place.row = lane.rows.size();
      auto answer = Answer::later;
      const Result<G> wanted = results[origin];
      const Leaf<G> leaf(inputs.positions[origin],
                         lane.rows.push(wanted.moves(), wanted.payload().size(), wanted.notes()),
                         place, answer);
      encode_in_lane(leaf, lane, origin);
      if (answer == Answer::later) {
        lane.origins.push_back(origin);
      } else {
        copy(leaf, wanted);
        lane.rows.truncate(place.row);
      }
    }
    if (!lane.origins.empty()) {
      in_rows_of(lane.origins, [&] {
        evaluator_.evaluate(lane.inputs, Results<G>(lane.rows, inputs.team.get()));
      });
    }
    for (std::size_t row = 0; row < lane.origins.size(); ++row) {
      copy(lane.rows[row], results[lane.origins[row]]);
    }
  }

  AnyEvaluator<G> evaluator_;
  std::size_t threads_;
};

}  // namespace hornbeam::detail
