#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "hornbeam/core/leaf.hpp"
#include "hornbeam/search/arena.hpp"
#include "hornbeam/search/atomic.hpp"
#include "hornbeam/search/bounds.hpp"

// The memory of a tree. Only opened moves have a Node; the others cost one prior each. With
// transpositions, several nodes may link to one body.
//
//   Node                    Body                        Segment          Segment
//   counts, means           utility                  .> next ----------> next
//   link -----------------> first_segment ----------'   Node             Node, Node  (1, 2, 4, ...)
//   prior, move             frontier, bounds, birth
//                           a Summary, if values are recomputed
//                           a prior for each legal move
//                           payload
namespace hornbeam::detail {

/// A node's link is one of these, or else the index of its body.
namespace state {
inline constexpr Index unborn = 0;    ///< Its move and prior are not written yet.
inline constexpr Index open = 1;      ///< A leaf that anyone may claim.
inline constexpr Index claimed = 2;   ///< A leaf in someone's batch.
inline constexpr Index finished = 3;  ///< The game is over; the means are its exact value.
inline constexpr Index lost = 4;      ///< Likewise, with a result that a proof can use.
inline constexpr Index drawn = 5;
inline constexpr Index won = 6;
/// Plus n: the position of n moves ago again, and so a draw while that one is in the tree.
inline constexpr Index repeated = 7;
}  // namespace state

inline bool is_finished(Index link) { return link >= state::finished && link <= state::won; }
/// Whether a node so far below the root counts as a draw by repetition.
inline bool is_repeated(Index link, std::size_t depth = Arena::first_index) {
  return link > state::repeated && link < Arena::first_index && link - state::repeated <= depth;
}
inline bool is_body(Index link) { return link >= Arena::first_index; }

/// Visits, visits in flight and the player to move share a word, so that one addition turns a
/// visit in flight into a finished one.
struct Counts {
  static constexpr int in_flight_shift = 32;
  static constexpr int player_shift = 60;
  static constexpr std::uint64_t settled_bit = std::uint64_t{1} << 63;

  std::uint64_t word = 0;

  [[nodiscard]] std::uint32_t visits() const { return static_cast<std::uint32_t>(word); }
  [[nodiscard]] std::uint32_t in_flight() const { return (word >> in_flight_shift) & 0xFFFFFFF; }
  [[nodiscard]] int player() const { return static_cast<int>(word >> player_shift & 7); }
  /// The result is proven, and the means are its exact value.
  [[nodiscard]] bool settled() const { return (word & settled_bit) != 0; }
};

/// Counts and means are relaxed throughout: they guard no other data, and a stale one only sends a
/// playout a slightly different way.
template <class Move, class Value, class PriorBits>
struct Node {
  static constexpr std::size_t width = Floats<Value>{}.size();

  Atomic<std::uint64_t> count_word;
  std::array<Atomic<double>, width> means;  ///< Double, since a float mean stalls at 2^24 visits.
  Atomic<Index> link;  ///< Stored with release and loaded with acquire: it publishes the two
  PriorBits prior;     ///< fields below it, and later the body.
  Move move;

  [[nodiscard]] Counts counts() const { return {count_word.load(relaxed)}; }

  /// For the player to move at this node.
  [[nodiscard]] Value value() const {
    Floats<Value> parts;
    for (std::size_t i = 0; i < width; ++i) parts[i] = static_cast<float>(means[i].load(relaxed));
    return std::bit_cast<Value>(parts);
  }

  void hold(std::uint64_t visits) { count_word.add(visits << Counts::in_flight_shift, relaxed); }
  void let_go(std::uint64_t visits) {
    count_word.subtract(visits << Counts::in_flight_shift, relaxed);
  }

  void set_value(const Value& value) {
    const auto parts = std::bit_cast<Floats<Value>>(value);
    for (std::size_t i = 0; i < width; ++i) means[i].store(parts[i], relaxed);
  }

  /// Returns whether it was not settled before.
  bool settle() { return !Counts{count_word.set_bits(Counts::settled_bit, relaxed)}.settled(); }
  /// Only while no batch is out.
  void unsettle() { count_word.store(counts().word & ~Counts::settled_bit, relaxed); }

  /// Takes back some of the visits, whose mean was `value`. Only while no batch is out.
  void forget(const Value& value, std::uint64_t visits) {
    const auto parts = std::bit_cast<Floats<Value>>(value);
    count_word.subtract(visits, relaxed);
    const double share = static_cast<double>(visits) / counts().visits();
    for (std::size_t i = 0; i < width; ++i) {
      const double mean = means[i].load(relaxed);
      means[i].store(mean - (parts[i] - mean) * share, relaxed);
    }
  }

  /// The visit of the thread that claimed the node and so has it to itself. It is the first, unless
  /// the node's subtree was recycled.
  void start(const Value& value, int player, std::uint64_t visits, std::uint64_t released) {
    if (counts().visits() > 0) return record(value, visits, released);
    set_value(value);
    const auto player_bits = static_cast<std::uint64_t>(player) << Counts::player_shift;
    count_word.add(player_bits + visits - (released << Counts::in_flight_shift), relaxed);
  }

  /// Turns visits in flight into finished ones, and returns all that there are now.
  std::uint32_t count(std::uint64_t visits, std::uint64_t released) {
    const std::uint64_t change = visits - (released << Counts::in_flight_shift);
    return Counts{count_word.add(change, relaxed) + change}.visits();
  }

  /// Adds visits whose mean is `value`. Means are kept rather than sums, so that a reader never
  /// pairs a new sum with an old count and sees a value out of range. The price is a tolerated
  /// race: two simultaneous back-ups may be weighted 1/(n + 2) each, not 1/(n + 1) and 1/(n + 2).
  void record(const Value& value, std::uint64_t visits, std::uint64_t released) {
    const auto parts = std::bit_cast<Floats<Value>>(value);
    std::array<double, width> seen;
    for (std::size_t i = 0; i < width; ++i) seen[i] = means[i].load(relaxed);
    const auto weight = static_cast<double>(visits);
    double share = weight / count(visits, released);
    for (std::size_t i = 0; i < width; ++i) {
      while (!means[i].replace(seen[i], seen[i] + (parts[i] - seen[i]) * share, relaxed)) {
        share = weight / counts().visits();  // However long this thread slept, it weighs no more.
      }
    }
  }
};

/// How far a node's moves have been opened. One word, so that one compare-and-swap wins a child.
struct Frontier {
  static constexpr int bits = 20;
  static constexpr std::uint64_t mask = (1 << bits) - 1;

  std::uint32_t moves = 0;   ///< The number of legal moves.
  std::uint32_t opened = 0;  ///< How many of them have a node.
  std::uint32_t next = 0;    ///< Which of them is opened next.

  static Frontier of(std::uint64_t word) {
    return {static_cast<std::uint32_t>(word & mask),
            static_cast<std::uint32_t>(word >> bits & mask),
            static_cast<std::uint32_t>(word >> 2 * bits)};
  }
  [[nodiscard]] std::uint64_t word() const {
    return moves | std::uint64_t{opened} << bits | std::uint64_t{next} << 2 * bits;
  }
  [[nodiscard]] bool exhausted() const { return opened == moves; }
};

/// What an evaluated position adds to its node. The priors and the payload follow it in memory.
struct Body {
  Atomic<std::uint32_t> utility_bits;  ///< Of its own evaluation. Links the stack once retired.
  Atomic<Index> first_segment;
  Atomic<std::uint64_t> frontier_word;
  Atomic<std::uint32_t> bounds_word;  ///< Relaxed: old bounds are wider, but still true.
  std::uint32_t birth;                ///< The search's count of playouts when it was made.

  /// Relaxed: a child is published by its own link, and a segment by the word that points to it.
  [[nodiscard]] Frontier frontier() const { return Frontier::of(frontier_word.load(relaxed)); }
  [[nodiscard]] float utility() const { return std::bit_cast<float>(utility_bits.load(relaxed)); }
  [[nodiscard]] Bounds bounds() const { return Bounds::of(bounds_word.load(relaxed)); }

  /// Returns whether that was news.
  bool narrow(Bounds limits) {
    for (std::uint32_t seen = bounds_word.load(relaxed);;) {
      const std::uint32_t narrowed = Bounds::of(seen).within(limits).word();
      if (narrowed == seen) return false;
      if (bounds_word.replace(seen, narrowed, relaxed)) return true;
    }
  }
};

/// A run of siblings, which follow it in memory and never move.
struct alignas(8) Segment {
  Atomic<Index> next;

  /// The size of the segment that starts at child `first` of a node with `moves` legal moves.
  static constexpr std::uint32_t capacity(std::uint32_t first, std::uint32_t moves) {
    return std::min({first + 1, moves - first, std::uint32_t{32}});
  }
};

static_assert(sizeof(Node<std::uint16_t, float, std::int16_t>) == 24);
static_assert(sizeof(Node<std::uint16_t, Wdl, std::int16_t>) == 40);
static_assert(sizeof(Body) == 24 && sizeof(Segment) == 8);

}  // namespace hornbeam::detail
