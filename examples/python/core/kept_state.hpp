#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "python/core/rules.hpp"

namespace hornbeam::python {

/// A state for each node of a search. The search still goes down from its root by `play`, but that
/// only follows a pointer, and the rules are asked once for each position. A node owns those below
/// it, so a search that advances frees the rest.
class KeptState final : public State {
 public:
  /// Once the nodes take `budget` bytes, further moves are played anew each time.
  KeptState(const Rules& rules, const State& root, std::size_t budget) {
    const auto shared = std::make_shared<Shared>(rules, budget);
    rules.in_one_go([&] { node_ = std::make_shared<Node>(shared, root.scratch(), PerPlayer{}); });
  }

  [[nodiscard]] std::unique_ptr<State> copy() const override {
    return std::make_unique<KeptState>(*this);
  }
  bool assign(const State& other) override {
    const auto* kept = dynamic_cast<const KeptState*>(&other);
    if (kept != nullptr) node_ = kept->node_;
    return kept != nullptr;
  }
  [[nodiscard]] std::unique_ptr<State> scratch() const override { return state().copy(); }
  [[nodiscard]] std::size_t bytes() const override { return sizeof(*this); }

  [[nodiscard]] int to_move() const override { return node_->to_move; }
  [[nodiscard]] std::optional<PerPlayer> outcome() const override { return node_->outcome; }
  [[nodiscard]] bool is_chance() const override { return node_->chance; }

  void legal_moves(MoveList<MoveId>& moves) const override {
    if (node_->outcome) return state().legal_moves(moves);
    std::ranges::copy(node_->moves, moves.extend(node_->moves.size()));
  }

  PerPlayer play(MoveId move) override {
    std::shared_ptr<Node> next = node_->child(move);
    if (!next) node_->shared->rules.in_one_go([&] { next = node_->make_child(move); });
    node_ = std::move(next);
    return node_->rewards;
  }

  [[nodiscard]] std::uint64_t transposition_key() const override {
    return node_->key.get([this] { return state().transposition_key(); });
  }
  [[nodiscard]] std::size_t repetition_distance() const override {
    return node_->repetition.get([this] { return state().repetition_distance(); });
  }
  [[nodiscard]] std::uint64_t pattern_key() const override { return state().pattern_key(); }
  [[nodiscard]] float probability(MoveId outcome) const override {
    return state().probability(outcome);
  }
  void encode(int symmetry, Input input) const override { state().encode(symmetry, input); }
  [[nodiscard]] std::int64_t action(MoveId move, int symmetry) const override {
    return state().action(move, symmetry);
  }
  [[nodiscard]] std::string text() const override { return state().text(); }
  [[nodiscard]] std::string move_text(MoveId move) const override {
    return state().move_text(move);
  }
  [[nodiscard]] std::shared_ptr<void> object() const override { return state().object(); }
  [[nodiscard]] std::shared_ptr<void> move_object(MoveId move) const override {
    return state().move_object(move);
  }
  [[nodiscard]] std::optional<MoveId> find(const AnyMove& move) const override {
    return state().find(move);
  }

 private:
  struct Shared {
    Shared(const Rules& given, std::size_t bytes) : rules(given), budget(bytes) {}

    const Rules& rules;
    std::size_t budget;
    std::atomic<std::size_t> used = 0;  // Relaxed: it guards nothing.
  };

  /// A number that methods ask for in every playout, but only if they are on.
  class Remembered {
   public:
    template <class Ask>
    std::uint64_t get(Ask ask) {
      // Acquire, paired with the release below. Threads that race store the same number.
      if (!known_.load(std::memory_order_acquire)) {
        number_.store(ask(), std::memory_order_relaxed);
        known_.store(true, std::memory_order_release);
      }
      return number_.load(std::memory_order_relaxed);
    }

   private:
    std::atomic<std::uint64_t> number_ = 0;
    std::atomic<bool> known_ = false;
  };

  class Node {
   public:
    Node(std::shared_ptr<Shared> all, std::unique_ptr<State> own, const PerPlayer& gains)
        : shared(std::move(all)), state(std::move(own)), rewards(gains) {
      MoveList<MoveId> legal;
      if (!outcome) state->legal_moves(legal);
      moves.assign(legal.begin(), legal.end());
      bytes_ = sizeof(Node) + state->bytes() + moves.size() * sizeof(MoveId);
      shared->used.fetch_add(bytes_, std::memory_order_relaxed);
    }

    /// Without recursion, since a line of forced moves may be deeper than a thread's stack.
    ~Node() {
      shared->used.fetch_sub(bytes_, std::memory_order_relaxed);
      while (!children_.empty()) {
        const std::shared_ptr<Node> last = std::move(children_.back().second);
        children_.pop_back();
        if (last.use_count() > 1) continue;
        const std::scoped_lock lock(last->mutex_);
        children_.insert(children_.end(), last->children_.begin(), last->children_.end());
        last->children_.clear();
      }
    }

    std::shared_ptr<Node> child(MoveId move) {
      const std::scoped_lock lock(mutex_);
      const auto found = std::ranges::find(children_, move, &Child::first);
      return found == children_.end() ? nullptr : found->second;
    }

    /// If the game throws, only a copy has been spoilt.
    std::shared_ptr<Node> make_child(MoveId move) {
      std::unique_ptr<State> next = state->copy();
      const PerPlayer gains = next->play(move);
      auto made = std::make_shared<Node>(shared, std::move(next), gains);
      if (shared->used.load(std::memory_order_relaxed) > shared->budget) return made;
      const std::scoped_lock lock(mutex_);
      children_.emplace_back(move, made);
      return made;
    }

    const std::shared_ptr<Shared> shared;
    const std::unique_ptr<const State> state;
    const PerPlayer rewards;  ///< Of the move that led here.
    const int to_move = state->to_move();
    const std::optional<PerPlayer> outcome = state->outcome();
    const bool chance = shared->rules.traits.chance && !outcome && state->is_chance();
    std::vector<MoveId> moves;
    Remembered key;
    Remembered repetition;

   private:
    using Child = std::pair<MoveId, std::shared_ptr<Node>>;

    std::size_t bytes_ = 0;
    std::mutex mutex_;  ///< Guards the children. The game is never called under it.
    std::vector<Child> children_;
  };

  [[nodiscard]] const State& state() const { return *node_->state; }

  std::shared_ptr<Node> node_;
};

}  // namespace hornbeam::python
