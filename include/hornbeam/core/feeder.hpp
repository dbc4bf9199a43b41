#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <thread>
#include <utility>

#include "hornbeam/core/batch.hpp"
#include "hornbeam/core/team.hpp"

namespace hornbeam::detail {

/// One thread's way of getting leaves evaluated and applied, now or later.
template <class G>
class Feeder {
 public:
  using Gather = std::function<Gathered(Batch<G>&)>;

  virtual ~Feeder() = default;

  /// Lends `gather` a batch and sees to the rest. Blocked also if there is no batch to lend.
  virtual Gathered feed(const Gather& gather) = 0;
  /// Gives the core away for a short while, after `feed` was blocked.
  virtual void wait() = 0;
};

/// An evaluator with threads of its own.
template <class G>
class Dispatcher {
 public:
  virtual ~Dispatcher() = default;
  /// With `rows` of 0, each device has its own batch size.
  virtual std::unique_ptr<Feeder<G>> feeder(std::size_t rows) = 0;
};

/// Evaluates on the feeding thread, with no hand-off: the way for networks on the CPU. While it
/// is blocked, the thread helps the others of its team, if it has one, to evaluate.
template <class G>
class OwnFeeder final : public Feeder<G> {
 public:
  OwnFeeder(Batch<G> batch, Team* team) : batch_(std::move(batch)), team_(team) {}

  Gathered feed(const typename Feeder<G>::Gather& gather) override {
    const Gathered gathered = gather(batch_);
    batch_.evaluate_with(team_);
    batch_.apply();
    if (gathered == Gathered::ready) waits_ = 0;
    return gathered;
  }

  void wait() override {
    if (team_ && team_->help()) {
      waits_ = 0;
    } else if (++waits_ < 16) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
  }

 private:
  Batch<G> batch_;
  Team* team_;
  std::size_t waits_ = 0;
};

struct EvaluatorAccess {
  /// Null unless it has threads of its own.
  template <class G>
  static Dispatcher<G>* dispatcher(const AnyEvaluator<G>& evaluator) {
    return evaluator.dispatcher_;
  }

  template <class G>
  static void set_object_id(AnyEvaluator<G>& evaluator, ObjectId id) {
    evaluator.object_id_ = id;
  }
};

template <class G>
std::unique_ptr<Feeder<G>> make_feeder(const AnyEvaluator<G>& evaluator, std::size_t rows,
                                       Team* team = nullptr) {
  if (Dispatcher<G>* pool = EvaluatorAccess::dispatcher(evaluator)) return pool->feeder(rows);
  return std::make_unique<OwnFeeder<G>>(Batch<G>(evaluator, rows), team);
}

}  // namespace hornbeam::detail
