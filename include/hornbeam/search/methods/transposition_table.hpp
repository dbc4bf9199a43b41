#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <utility>

#include "hornbeam/search/tree/key_table.hpp"
#include "hornbeam/search/tree/node.hpp"

namespace hornbeam::detail {

/// What a node needs to be shared. All of it is relaxed.
struct Transposition {
  /// Written before the node is published. In halves, so that the struct has no padding.
  std::array<std::uint32_t, 2> key_halves;
  Atomic<Index> slot;  ///< Its place in the table, which counts the edges that lead here.
  Atomic<std::uint32_t> checked_path;  ///< The last way here that was seen to give the key.
  Atomic<bool> shared;                 ///< More than one edge has led here.
  std::uint16_t lap;                   ///< In which the recycler was last here.

  [[nodiscard]] std::uint64_t key() const { return std::bit_cast<std::uint64_t>(key_halves); }
  void set_key(std::uint64_t key) { key_halves = std::bit_cast<decltype(key_halves)>(key); }
};

/// Finds nodes by key, and keeps each alive while an edge leads there.
class TranspositionTable final : public NodeObserver {
 public:
  template <class Tree>
  void attach_to(Tree& tree) {
    entries_ = tree.template attach<Transposition>();
    nodes_.clear(tree.arena());
    tree.observe(*this);
  }

  [[nodiscard]] Transposition& of(Node& node) const { return entries_.of(node); }

  /// The node with this key, which the caller must link to or retire; or 0.
  [[nodiscard]] Index find(std::uint64_t key) const { return nodes_.find(key).piece; }
  void prefetch_keys(std::span<const std::uint64_t> keys) const { nodes_.prefetch_paths(keys); }

  /// Lets others find a node that is complete. Fails if `allocate(units)` gives no memory.
  template <class Allocate>
  bool insert(Index index, Node& node, Allocate allocate) {
    return nodes_.insert(of(node).key(), index, allocate, of(node).slot);
  }

  bool stays_linked(Node& node) override {
    const Index slot = of(node).slot.load(relaxed);
    return slot != 0 && !nodes_.release_slot(slot);
  }

  bool seen_in_lap(Node& node, std::uint16_t lap) override {
    return std::exchange(of(node).lap, lap) == lap;
  }

 private:
  Attachment<Transposition> entries_;
  KeyTable nodes_;
};

}  // namespace hornbeam::detail
