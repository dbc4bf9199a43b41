#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "hornbeam/core/feeder.hpp"
#include "hornbeam/core/threads.hpp"
#include "hornbeam/eval/batch_queue.hpp"
#include "hornbeam/eval/device.hpp"

namespace hornbeam {

namespace detail {

template <class G>
class QueueFeeder : public Feeder<G> {
 public:
  QueueFeeder(std::shared_ptr<BatchQueue<G>> queue, std::size_t rows)
      : queue_(std::move(queue)), seen_(queue_->join()), rows_(rows) {}
  QueueFeeder(const QueueFeeder&) = delete;
  QueueFeeder& operator=(const QueueFeeder&) = delete;
  ~QueueFeeder() override { queue_->leave(); }

  Gathered feed(const typename Feeder<G>::Gather& gather) override {
    auto* slot = queue_->borrow(seen_);
    if (slot == nullptr) return Gathered::blocked;
    const auto give_back = [this, was_empty = slot->batch.empty()](auto* lent) {
      queue_->give_back(*lent, was_empty);
    };
    const std::unique_ptr<typename BatchQueue<G>::Slot, decltype(give_back)> loan(slot, give_back);
    const std::size_t rows = rows_ > 0 ? rows_ : slot->usual_rows;
    if (slot->batch.empty() && slot->batch.capacity() != rows)
      slot->batch = Batch<G>(slot->evaluator, rows);
    return gather(slot->batch);
  }

  void wait() override { queue_->wait(seen_); }

 private:
  std::shared_ptr<BatchQueue<G>> queue_;
  typename BatchQueue<G>::Seen seen_;
  std::size_t rows_;
};

/// The queue together with the threads that serve it.
template <class G>
class RunningPool final : public Dispatcher<G>,
                          public std::enable_shared_from_this<RunningPool<G>> {
 public:
  RunningPool(std::vector<Device<G>> members, PoolOptions options)
      : devices(checked(std::move(members))), queue(devices, std::move(options)) {}
  ~RunningPool() override { queue.close(); }

  /// Apart from the constructor, so that the destructor runs if a thread cannot be started.
  void start() {
    for (std::size_t device = 0; device < devices.size(); ++device) {
      // One more than may evaluate, so that the device works on while a batch is applied.
      for (int i = 0; i <= devices[device].threads; ++i) {
        threads_.emplace_back([this, device] { queue.serve(device); });
      }
    }
  }

  std::unique_ptr<Feeder<G>> feeder(std::size_t rows) override {
    return std::make_unique<QueueFeeder<G>>(
        std::shared_ptr<BatchQueue<G>>(this->shared_from_this(), &queue), rows);
  }

  const AnyEvaluator<G>& next_working() {
    const std::vector<DeviceReport> reports = queue.reports();
    std::size_t device = turn_++ % devices.size();
    while (reports[device].dropped) device = (device + 1) % devices.size();
    return devices[device].evaluator;
  }

  const std::vector<Device<G>> devices;
  BatchQueue<G> queue;

 private:
  static std::vector<Device<G>> checked(std::vector<Device<G>> members) {
    if (members.empty()) throw Error("a device pool needs at least one device");
    for (std::size_t i = 0; i < members.size(); ++i) {
      const std::string place = "device " + std::to_string(i) + " of the pool ";
      if (members[i].threads < 1) throw Error(place + "needs at least one thread");
      if (members[i].evaluator.fingerprint() != members[0].evaluator.fingerprint()) {
        throw Error(place + "has another network, or other options, than device 0");
      }
    }
    // Whoever puts evaluators into one pool says that they are alike, so they share its trees.
    ObjectId id = members[0].evaluator.object_id();
    for (const Device<G>& member : members) {
      const ObjectId own = member.evaluator.object_id();
      if (own.hash != id.hash) id = {combine(id.hash, own.hash), id.may_change || own.may_change};
    }
    for (Device<G>& member : members) EvaluatorAccess::set_object_id(member.evaluator, id);
    return members;
  }

  std::atomic<std::size_t> turn_ = 0;
  std::vector<JoiningThread> threads_;
};

}  // namespace detail

/// One evaluator over several devices of any speeds, each with its own batch size. The pool starts
/// threads that evaluate and apply batches; the threads of `Search::run` then only gather, and two
/// are enough. Any number of searches may share it, and so may copies of it.
///
/// A device that throws or gives NaN is dropped, and its leaves go to the others. If the last
/// one fails too, its error is thrown to everyone who is feeding the pool, and all are tried again.
template <class G>
class DevicePool {
 public:
  /// Lets one thread feed many searches, as self-play does.
  class Feeder {
   public:
    /// Like `search.gather`, but into the pool's next batch; blocked also while it has none.
    template <class Search>
    Gathered gather(Search& search, GatherOptions options = {}) {
      options.patient = true;
      return feeder_->feed([&](Batch<G>& batch) { return search.gather(batch, options); });
    }

    /// Call this when all searches are blocked. It returns once a batch has been applied, or after
    /// a few milliseconds.
    void wait() { feeder_->wait(); }

   private:
    friend DevicePool;
    explicit Feeder(std::unique_ptr<detail::Feeder<G>> feeder) : feeder_(std::move(feeder)) {}

    std::unique_ptr<detail::Feeder<G>> feeder_;
  };

  explicit DevicePool(std::vector<Device<G>> devices, PoolOptions options = {})
      : pool_(std::make_shared<detail::RunningPool<G>>(std::move(devices), std::move(options))) {
    pool_->start();
  }

  [[nodiscard]] Feeder feeder() const { return Feeder(pool_->feeder(0)); }
  [[nodiscard]] std::vector<DeviceReport> reports() const { return pool_->queue.reports(); }

  // As a plain evaluator, in a `Batch` of one's own, it gives each batch to the next device in
  // turn.
  using Inputs = typename AnyEvaluator<G>::Inputs;
  [[nodiscard]] Inputs make_inputs(std::size_t rows) const {
    return pool_->next_working().make_inputs(rows);
  }
  void encode(const Leaf<G>& leaf, Inputs& inputs) const { inputs->encode(leaf); }
  void evaluate(Inputs& inputs, Results<G> results) const { inputs->evaluate(results); }
  [[nodiscard]] std::size_t batch_size() const { return pool_->devices[0].evaluator.batch_size(); }
  [[nodiscard]] std::uint64_t fingerprint() const {
    return pool_->devices[0].evaluator.fingerprint();
  }
  [[nodiscard]] detail::ObjectId object_id() const {
    return pool_->devices[0].evaluator.object_id();
  }

 private:
  friend AnyEvaluator<G>;

  [[nodiscard]] detail::Dispatcher<G>* dispatcher() const { return pool_.get(); }

  std::shared_ptr<detail::RunningPool<G>> pool_;
};

}  // namespace hornbeam
