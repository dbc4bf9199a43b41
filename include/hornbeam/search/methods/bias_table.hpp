#pragma once

#include <bit>
#include <cstdint>
#include <new>
#include <span>

#include "hornbeam/search/tree/key_table.hpp"
#include "hornbeam/search/tree/node.hpp"
#include "hornbeam/search/tree/prefetch.hpp"

namespace hornbeam::detail {

/// How far evaluations have been from what searches below them found. One word, so that the two
/// sums always belong together.
struct Bias {
  float weighted_error = 0;
  float weight = 0;

  static Bias of(std::uint64_t word) { return std::bit_cast<Bias>(word); }
  [[nodiscard]] std::uint64_t word() const { return std::bit_cast<std::uint64_t>(*this); }
  [[nodiscard]] float mean() const { return weight > 1e-3f ? weighted_error / weight : 0; }

  /// Adds to the sums in `total`, and returns them. Relaxed: they guard nothing.
  Bias add_to(Atomic<std::uint64_t>& total) const {
    for (std::uint64_t seen = total.load(relaxed);;) {
      const Bias sum{of(seen).weighted_error + weighted_error, of(seen).weight + weight};
      if (total.compare_exchange(seen, sum.word(), relaxed)) return sum;
    }
  }
};

/// A node's part in the bias of its pattern.
struct BiasShare {
  std::uint64_t pattern;        ///< Names its bucket; 0 for none. Written before it is published.
  Atomic<std::uint64_t> given;  ///< What it has put into the bucket. Relaxed.
  Atomic<Index> slot;           ///< Release and acquire: it publishes the bucket.
};

/// The buckets of subtree value bias: a `Bias` for each pattern, which lives as long as a node has
/// a share in it. `allocate` is a function from units to memory, or 0.
class BiasTable final : public NodeObserver {
 public:
  template <class Tree>
  void attach_to(Tree& tree) {
    shares_ = tree.template attach<BiasShare>();
    arena_ = &tree.arena();
    buckets_.clear(*arena_);
    tree.observe(*this);
  }

  [[nodiscard]] BiasShare& share(Node& node) const { return shares_.of(node); }

  Bias peek(std::uint64_t pattern) {
    const KeyTable::Held held = buckets_.find(pattern);
    if (held.slot == 0) return {};
    const Bias bias = Bias::of(sums(held.slot).load(relaxed));
    leave(held.slot);
    return bias;
  }

  /// The sums of a node's bucket, which it keeps alive from now on. Null without memory.
  template <class Allocate>
  Atomic<std::uint64_t>* join(BiasShare& share, Allocate allocate) {
    Index slot = share.slot.load(acquire);
    if (slot != 0) return &sums(slot);
    Index held = buckets_.find(share.pattern).slot;
    if (held == 0) held = make_bucket(share.pattern, allocate);
    if (held == 0) return nullptr;
    if (share.slot.compare_exchange(slot, held, acq_rel)) return &sums(held);
    leave(held);
    return &sums(slot);
  }

  [[nodiscard]] Atomic<std::uint64_t>& sums(Index slot) const {
    return *arena_->at<Atomic<std::uint64_t>>(buckets_.piece(slot));
  }

  /// Ahead of `join`. The sums are found through the slot, so that must be fetched first.
  void prefetch_slot(Node& node) const {
    if (const Index slot = slot_of(node)) prefetch(arena_->at<void>(slot), 1);
  }
  void prefetch_sums(Node& node) const {
    if (const Index slot = slot_of(node)) prefetch_to_write(sums(slot));
  }
  /// Ahead of `peek`.
  void prefetch_patterns(std::span<const std::uint64_t> patterns) const {
    buckets_.prefetch_paths(patterns);
  }

  void will_free(Node& node) override {
    const Index slot = slot_of(node);
    if (slot == 0) return;
    const Bias given = Bias::of(share(node).given.load(relaxed));
    Bias{-withdrawn * given.weighted_error, -withdrawn * given.weight}.add_to(sums(slot));
    leave(slot);
  }

 private:
  static constexpr float withdrawn = 0.8f;  // KataGo's: what was learnt fades, but not at once.

  [[nodiscard]] Index slot_of(Node& node) const { return share(node).slot.load(acquire); }

  template <class Allocate>
  Index make_bucket(std::uint64_t pattern, Allocate allocate) {
    const Index piece = allocate(1);
    if (piece == 0) return 0;
    (new (arena_->at<void>(piece)) Atomic<std::uint64_t>)->store(0, relaxed);
    Atomic<Index> slot{};
    if (!buckets_.insert(pattern, piece, allocate, slot)) arena_->free(piece, 1);
    return slot.load(relaxed);
  }

  void leave(Index slot) {
    const Index piece = buckets_.piece(slot);
    if (buckets_.release_slot(slot)) arena_->free(piece, 1);
  }

  Attachment<BiasShare> shares_;
  Arena* arena_ = nullptr;
  KeyTable buckets_;
};

}  // namespace hornbeam::detail
