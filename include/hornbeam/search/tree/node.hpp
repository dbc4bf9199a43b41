#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "hornbeam/search/tree/edge.hpp"

// The memory of a tree. Only opened moves have an Edge; the others cost one prior each. With
// transpositions, several edges may link to one node.
//
//   Edge                    Node                        Segment          Segment
//   counts, means           own utility              .> next ----------> next
//   link -----------------> first_segment ----------'   Edge             Edge, Edge  (1, 2, 4, ...)
//   prior, move             frontier, birth
//                           the attachments of the methods that are on
//                           a prior for each legal move
//                           payload
namespace hornbeam::detail {

/// How far a node's moves have been opened. One word, so that one compare-and-swap wins a child.
struct Frontier {
  static constexpr int bits = 20;
  static constexpr std::uint64_t mask = (1 << bits) - 1;

  std::uint32_t moves = 0;   ///< The number of legal moves.
  std::uint32_t opened = 0;  ///< How many of them have an edge.
  std::uint32_t next = 0;    ///< Which of them is opened next.
  bool chance = false;       ///< They are the outcomes of a chance event.

  static Frontier of(std::uint64_t word) {
    return {static_cast<std::uint32_t>(word & mask),
            static_cast<std::uint32_t>(word >> bits & mask),
            static_cast<std::uint32_t>(word >> 2 * bits & mask), word >> 3 * bits != 0};
  }
  [[nodiscard]] std::uint64_t word() const {
    return moves | std::uint64_t{opened} << bits | std::uint64_t{next} << 2 * bits |
           std::uint64_t{chance} << 3 * bits;
  }
  [[nodiscard]] bool exhausted() const { return opened == moves; }
};

/// An evaluated position.
struct Node {
  Atomic<std::uint32_t> utility_bits;  ///< Of its own evaluation. Links the stack once retired.
  Atomic<Index> first_segment;
  Atomic<std::uint64_t> frontier_word;
  /// The solver's, and 0 at first. It is not an attachment because it would be padding otherwise.
  Atomic<std::uint32_t> proof_word;
  std::uint32_t birth;  ///< The tree's clock when it was made.

  /// Relaxed: a child is published by its own link, and a segment by the word that points to it.
  [[nodiscard]] Frontier frontier() const { return Frontier::of(frontier_word.load(relaxed)); }
  [[nodiscard]] float utility() const { return std::bit_cast<float>(utility_bits.load(relaxed)); }
};

/// Where a method's own `T` lies in every node. `Tree::attach` gives one. Its bytes are 0 at first.
template <class T>
struct Attachment {
  std::size_t offset = 0;

  T& of(Node& node) const {
    return *reinterpret_cast<T*>(reinterpret_cast<std::byte*>(&node) + offset);
  }
};

/// For a method whose attachment refers to something beyond its node.
class NodeObserver {
 public:
  /// An edge has given the node up. Returns whether another still leads there.
  virtual bool stays_linked(Node& /*node*/) { return false; }
  /// Returns whether this round of the recycler has been to the node by another edge.
  virtual bool seen_in_lap(Node& /*node*/, std::uint16_t /*lap*/) { return false; }
  virtual void will_free(Node& /*node*/) {}

 protected:
  ~NodeObserver() = default;
};

/// A run of sibling edges, which follow it in memory and never move.
struct alignas(8) Segment {
  Atomic<Index> next;

  /// The size of the segment that starts at child `first` of a node with `moves` legal moves.
  static constexpr std::uint32_t capacity(std::uint32_t first, std::uint32_t moves) {
    return std::min({first + 1, moves - first, std::uint32_t{32}});
  }
};

static_assert(sizeof(Node) == 24 && sizeof(Segment) == 8);

}  // namespace hornbeam::detail
