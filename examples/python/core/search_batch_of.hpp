#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "python/core/array_evaluator.hpp"
#include "python/core/search_of.hpp"

namespace hornbeam::python {

template <class E, class Spec>
class SearchBatchOf final : public AnySearchBatch {
 public:
  using G = typename Spec::G;
  using Member = std::shared_ptr<SearchOf<Spec>>;

  SearchBatchOf(const Spec& spec, std::vector<Member> searches)
      : spec_(spec), searches_(std::move(searches)) {}

  [[nodiscard]] std::shared_ptr<AnySearch> search(std::size_t index) const override {
    return searches_.at(index);
  }

  void run(const AnyNetwork& network, const BatchLimits& limits) override {
    require_idle("run");
    const AnyEvaluator<G>& evaluator = own<NetworkOf<G>>(network, game()).evaluator;
    begin_with(network.serial);
    if (network.is_function) discard_if_changed(evaluator);
    const std::size_t parts = std::min<std::size_t>(limits.threads, searches_.size());
    const auto work = [&](std::size_t part, const Poll& poll) {
      const std::size_t first = part * searches_.size() / parts;
      const std::size_t count = (part + 1) * searches_.size() / parts - first;
      const std::size_t all = count * limits.leaves;
      const std::size_t rows = limits.batch > 0          ? limits.batch
                               : network.takes_any_batch ? all
                                                         : evaluator.batch_size();
      Batch<G> batch(evaluator, std::min(rows, all));
      Turns turns{std::span(searches_).subspan(first, count), limits, now_and_then(poll)};
      while (turns.fill(batch, [](std::size_t /*search*/) {})) {
        batch.evaluate();
        batch.apply();
      }
    };
    parts == 1 ? work(0, limits.poll) : on_other_threads(parts, limits.poll, work);
  }

  Leaves gather(const BatchLimits& limits, const std::vector<std::size_t>& sizes) override {
    require_idle("gather");
    begin_with(0);
    const std::size_t all = searches_.size() * limits.leaves;
    const std::size_t capacity = sizes.empty() ? all : std::min(all, sizes.back());
    if (!batch_ || batch_->capacity() != capacity) batch_.emplace(by_hand_, capacity);
    Leaves leaves;
    Turns turns{searches_, limits, now_and_then(limits.poll), next_};
    try {
      turns.fill(*batch_,
                 [&](std::size_t search) { leaves.searches.resize(batch_->size(), search); });
      next_ = turns.next;
      if (!batch_->empty()) unpack(sizes, leaves);
    } catch (...) {
      drop();
      throw;
    }
    return leaves;
  }

  void apply(std::span<const float> logits, std::span<const float> values) override {
    const std::vector<ArrayRow>& all = inputs();
    for (std::size_t row = 0; row < batch_->size(); ++row)
      reader_.read(all[row], logits, values, row, batch_->results()[row]);
    batch_->apply();
  }

  void drop() override {
    if (batch_) batch_->drop();
  }

  RootArrays result() override {
    const Layout layout = searches_.front()->position().layout();
    for (const Member& search : searches_) require_same(search->position().layout(), layout);
    const std::size_t actions = layout.actions;
    const std::size_t size = searches_.size() * actions;
    RootArrays all{std::vector<std::int32_t>(size), Numbers(size), Numbers(size), Numbers(size),
                   std::vector<std::uint8_t>(size)};
    all.actions = actions;
    for (const Member& search : searches_) add_root(search->plain(), all);
    return all;
  }

  void reset(const Positions& positions) override {
    require_idle("reset");
    change_roots([&](std::size_t i) { return std::optional(searches_[i]->at(*positions.at(i))); });
  }

  void advance(const std::vector<std::optional<AnyMove>>& moves) override {
    require_idle("advance");
    change_roots([&](std::size_t i) {
      return moves.at(i) ? std::optional(searches_[i]->after(*moves[i])) : std::nullopt;
    });
  }

 private:
  /// The searches take turns, so that a batch which is too small for all neglects none.
  struct Turns {
    std::span<const Member> searches;
    const BatchLimits& limits;
    Poll poll;
    std::size_t next = 0;

    /// Returns false once all are done. Calls `added(search)` after each has had its turn.
    template <class Added>
    bool fill(Batch<G>& batch, Added added) {
      poll();
      for (std::size_t left = searches.size(); left > 0 && !batch.full(); --left) {
        step(searches[next]->plain(), batch);
        added(next);
        next = next + 1 == searches.size() ? 0 : next + 1;
      }
      return !batch.empty();
    }

    /// Goes on until the search waits for the batch, or is done.
    void step(typename Spec::PlainSearch& search, Batch<G>& batch) {
      const std::size_t before = batch.size();
      while (true) {
        const Gathered gathered = search.gather(batch, {limits.visits, limits.leaves});
        if (batch.size() > before) return;
        if (gathered == Gathered::done && !needs_recycling(search)) return;
        poll();
      }
    }

    bool needs_recycling(typename Spec::PlainSearch& search) const {
      return search.root().visits() < limits.visits && search.options().recycle &&
             !search.position().outcome() && search.recycle();
    }
  };

  [[nodiscard]] const AnyGame& game() const { return *searches_.front()->game; }
  std::vector<ArrayRow>& inputs() { return batch_->template inputs<ArrayEvaluator<E>>(); }

  void require_idle(const char* call) const {
    if (batch_ && !batch_->empty())
      throw Error(std::string(call) + ": a batch is out. Apply or drop it first.");
  }

  /// Of all searches for which `next_root(index)` gives one, or if that throws, of none.
  template <class Next>
  void change_roots(Next next_root) {
    std::vector<std::optional<typename SearchOf<Spec>::NextRoot>> roots;
    roots.reserve(searches_.size());
    try {
      while (roots.size() < searches_.size()) roots.push_back(next_root(roots.size()));
    } catch (const Error& error) {
      throw Error("search " + std::to_string(roots.size()) + ": " + error.what());
    }
    for (std::size_t i = 0; i < roots.size(); ++i) {
      if (auto& root = roots[i]) searches_[i]->go_to(std::move(*root));
    }
  }

  /// Trees that another network built are discarded. 0 stands for `gather` and `apply`.
  void begin_with(std::uint64_t serial) {
    for (const Member& search : searches_) {
      if (search->network() != serial) search->discard_tree();
      search->prepared_for(serial);
    }
  }

  void discard_trees() {
    for (const Member& search : searches_) {
      search->discard_tree();
      search->prepared_for(search->network());
    }
  }

  /// `Search::run` finds out whether a function has learnt since it built a tree. The largest tree
  /// stands for all, since a call for each would cost what the batch saves.
  void discard_if_changed(const AnyEvaluator<G>& evaluator) {
    const auto visits = [](const Member& search) { return search->plain().root().visits(); };
    auto& largest = (*std::ranges::max_element(searches_, {}, visits))->plain();
    const std::uint64_t before = largest.root().visits();
    if (before == 1 || (before > 1 && largest.run(evaluator, {.visits = 1}).visits != before))
      discard_trees();
  }

  static void require_same(const Layout& layout, const Layout& other) {
    if (layout != other) throw Error("the searches of a batch need boards of one size");
  }

  void unpack(const std::vector<std::size_t>& sizes, Leaves& leaves) {
    const std::vector<ArrayRow>& all = inputs();
    std::vector<std::size_t> rows(batch_->size());
    std::iota(rows.begin(), rows.end(), 0);
    const std::size_t actions = all.front().layout.actions;
    for (const std::size_t row : rows) require_same(all[row].layout, all.front().layout);
    leaves.arrays = unpack_rows(all, rows, sizes);
    leaves.searches.resize(leaves.arrays.rows, -1);
    leaves.legal.resize(leaves.arrays.rows * actions);
    for (const std::size_t row : rows) {
      for (const int action : all[row].actions) leaves.legal[row * actions + action] = 1;
    }
  }

  void add_root(const typename Spec::PlainSearch& search, RootArrays& all) const {
    const G& position = search.position();
    const Report<G> report = search.report(1);
    const std::size_t row = all.action.size() * all.actions;
    const auto action = [&](auto move) {
      return action_of(spec_.encoder, position, move, all.actions);
    };
    const bool decides = !report.chance && !report.moves.empty();
    all.utility.push_back(report.utility);
    for (const float number : spec_.numbers(report.value, position.to_move()))
      all.values.push_back(number);
    all.action.push_back(decides ? action(report.best_move) : -1);
    all.moves.push_back(decides ? spec_.name(position, report.best_move) : AnyMove{});
    if (!decides) return;
    for (const MoveReport<G>& move : report.moves) {
      const std::size_t at = row + action(move.move);
      all.visits[at] = static_cast<std::int32_t>(move.visits);
      all.utilities[at] = move.utility;
      all.priors[at] = move.prior;
      all.policy[at] = move.policy;
      all.legal[at] = 1;
    }
  }

  const Spec& spec_;
  std::vector<Member> searches_;
  // For `gather` and `apply`.
  ArrayEvaluator<E> reader_{spec_.encoder, {}};
  AnyEvaluator<G> by_hand_{ArrayEvaluator<E>(reader_)};
  std::optional<Batch<G>> batch_;
  std::size_t next_ = 0;
};

}  // namespace hornbeam::python
