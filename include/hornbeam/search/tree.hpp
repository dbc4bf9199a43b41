#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <span>
#include <string>

#include "hornbeam/core/error.hpp"
#include "hornbeam/search/arena.hpp"
#include "hornbeam/search/node.hpp"
#include "hornbeam/search/priors.hpp"
#include "hornbeam/search/registry.hpp"

namespace hornbeam::detail {

/// The shape of the tree: making, finding and recycling nodes. All of it is lock-free, and safe
/// from many threads except `clear` and `set_root`.
template <class Move, class Value, class Priors>
class Tree {
 public:
  using Bits = typename Priors::Bits;
  using Node = detail::Node<Move, Value, Bits>;

  /// A thread's share of the memory. The root may pass the budget, so that there is always a move.
  struct Purse {
    Arena::Block block{};
    bool past_budget = false;
  };

  Tree() { clear(0, false); }

  [[nodiscard]] Node& root() { return root_; }
  [[nodiscard]] const Node& root() const { return root_; }
  [[nodiscard]] Arena& arena() { return arena_; }
  [[nodiscard]] const Arena& arena() const { return arena_; }
  [[nodiscard]] Body& body(Index index) const { return *arena_.at<Body>(index); }
  [[nodiscard]] std::size_t payload_bytes() const { return payload_bytes_; }

  [[nodiscard]] Registry<Value>& registry() { return registry_; }
  /// For the registry: a function from units to memory.
  auto allocator(Purse& purse) {
    return [this, &purse](Index units) { return allocate(units, purse); };
  }
  [[nodiscard]] bool has_summaries() const { return header_bytes_ > sizeof(Body); }
  static Summary<Value>& summary(Body& body) {
    return *reinterpret_cast<Summary<Value>*>(&body + 1);
  }
  [[nodiscard]] Summary<Value>& summary(Index index) const { return summary(body(index)); }

  /// Whether an allocation failed with nothing left to recycle.
  [[nodiscard]] bool full() const { return full_.load(relaxed); }
  void forget_full() { full_.store(false, relaxed); }

  [[nodiscard]] std::span<Bits> priors(Body& body, std::size_t moves) const {
    return {reinterpret_cast<Bits*>(reinterpret_cast<std::byte*>(&body) + header_bytes_), moves};
  }

  [[nodiscard]] std::span<std::byte> payload(Body& body) const {
    const std::span<Bits> before = priors(body, body.frontier().moves);
    return {reinterpret_cast<std::byte*>(before.data() + before.size()), payload_bytes_};
  }

  /// Room for a position's evaluation, or 0. It is taken before the evaluation, so none is wasted.
  Index make_body(std::size_t moves, Purse& purse) {
    if (body_bytes(moves) > max_body_bytes) throw_too_large(moves);
    const Index index = allocate(Arena::units_for(body_bytes(moves)), purse);
    if (index == 0) return 0;
    Body& made = *new (arena_.at<void>(index)) Body;
    made.first_segment.store(0, relaxed);
    made.frontier_word.store(Frontier{.moves = static_cast<std::uint32_t>(moves)}.word(), relaxed);
    made.bounds_word.store(Bounds::unfinished().word(), relaxed);
    made.birth = 0;
    if (has_summaries()) new (&summary(made)) Summary<Value>;
    return index;
  }

  /// Stores an evaluation in a body that is not yet published.
  void fill(Body& body, std::span<const float> given, float prior_sum, float utility) const {
    const std::span<Bits> packed = priors(body, given.size());
    const float scale = 1 / prior_sum;
    Bits best = 0;
    for (std::size_t i = 0; i < given.size(); ++i) {
      packed[i] = Priors::pack(given[i] * scale);
      best = std::max(best, packed[i]);
    }
    const Frontier frontier{.moves = static_cast<std::uint32_t>(given.size()),
                            .next = static_cast<std::uint32_t>(position_of<Bits>(packed, best))};
    body.frontier_word.store(frontier.word(), relaxed);
    body.utility_bits.store(std::bit_cast<std::uint32_t>(utility), relaxed);
  }

  /// Calls `visit(child, its link, its number)` for the children that `frontier` counts, in the
  /// order of their priors.
  template <class Visit>
  void for_each_child(const Body& body, Frontier frontier, Visit visit) const {
    const Atomic<Index>* link = &body.first_segment;
    for (std::uint32_t first = 0; first < frontier.opened;) {
      // Acquire, paired with the release in slot: the segment's nodes read as unborn or better.
      const Index index = link->load(acquire);
      if (index == 0) return;  // The frontier is relaxed, so it may run ahead of the segment.
      Segment& segment = *arena_.at<Segment>(index);
      const std::uint32_t end =
          std::min(first + Segment::capacity(first, frontier.moves), frontier.opened);
      for (Node* child = nodes(segment); first < end; ++first, ++child) {
        const Index child_link = child->link.load(acquire);
        if (child_link != state::unborn) visit(*child, child_link, first);
      }
      link = &segment.next;
    }
  }

  /// If another playout has opened child `number` meanwhile, and the next move is as probable,
  /// no rule can tell them apart. Returns that one's number then, and otherwise `number`.
  [[nodiscard]] std::uint32_t stand_in_for(Body& body, std::uint32_t number) const {
    const Frontier frontier = body.frontier();
    if (frontier.opened <= number || frontier.exhausted()) return number;
    const std::span<const Bits> all = priors(body, frontier.moves);
    const auto likelier = [next = all[frontier.next]](Bits prior) { return prior > next; };
    return std::count_if(all.begin(), all.end(), likelier) <= number ? frontier.opened : number;
  }

  /// Gives a node to the most probable move that has none, which must be child `number`. `moves`
  /// are the position's legal moves. Null if another thread was first or no memory is left.
  Node* open_child(Body& body, std::uint32_t number, std::span<const Move> moves, Purse& purse) {
    const Frontier frontier = body.frontier();
    if (moves.size() != frontier.moves) throw_moves_changed(frontier.moves, moves.size());
    Node* child = frontier.opened == number ? slot(body, frontier, purse) : nullptr;
    if (child == nullptr) return nullptr;
    std::uint64_t word = frontier.word();
    if (!body.frontier_word.replace(word, advanced(body, frontier).word(), relaxed)) return nullptr;
    child->prior = priors(body, frontier.moves)[frontier.next];
    child->move = moves[frontier.next];
    child->link.store(state::open, release);
    return child;
  }

  /// For the root, which always gets room. Only one thread may be at the body.
  void open_all(Body& body, std::span<const Move> moves, Purse& purse) {
    purse.past_budget = true;
    for (std::uint32_t number = body.frontier().opened; number < moves.size(); ++number) {
      open_child(body, number, moves, purse);
    }
    purse.past_budget = false;
  }

  /// The frontier after one more move is opened.
  [[nodiscard]] Frontier advanced(Body& body, Frontier frontier) const {
    const auto next = next_to_open<Bits>(priors(body, frontier.moves), frontier.next);
    return {frontier.moves, frontier.opened + 1, static_cast<std::uint32_t>(next)};
  }

  /// Gives up a subtree in constant time. Later allocations take it apart, a node at a time.
  void retire(Index body) {
    const Index slot = has_summaries() ? summary(body).slot.load(relaxed) : 0;
    if (slot != 0 && !registry_.let_go(slot)) return;  // Another node still leads there.
    retired_count_.add(1, relaxed);
    arena_.push(retired_, body);
  }

  /// Frees one retired body with its segments, and retires its children's bodies in its place.
  /// Returns the units that it freed.
  [[gnu::noinline]] std::size_t recycle_one() {
    const Index index = arena_.pop(retired_);
    if (index == 0) return 0;
    const Frontier frontier = body(index).frontier();
    for_each_child(body(index), frontier, [&](const Node&, Index link, std::uint32_t) {
      if (is_body(link)) retire(link);
    });
    if (has_summaries()) registry_.leave_bias(summary(index));
    const Index body_units = Arena::units_for(body_bytes(frontier.moves));
    std::size_t freed = body_units;
    std::uint32_t first = 0;
    for (Index segment = body(index).first_segment.load(relaxed); segment != 0;) {
      const Index next = arena_.at<Segment>(segment)->next.load(relaxed);
      const std::uint32_t capacity = Segment::capacity(first, frontier.moves);
      arena_.free(segment, segment_units(capacity));
      freed += segment_units(capacity);
      first += capacity;
      segment = next;
    }
    arena_.free(index, body_units);
    retired_count_.subtract(1, release);  // Paired with the acquire in allocate_at_the_budget.
    return freed;
  }

  static Node blank_node() {
    Node node{};
    node.link.store(state::open, relaxed);
    return node;
  }

  /// The caller answers for the body of the root that is replaced.
  void set_root(const Node& node) {
    root_ = node;
    root_.unsettle();  // Playouts must get past it.
    forget_full();
  }

  Index allocate(Index units, Purse& purse) {
    if (any_retired()) recycle_one();  // Even if there is a piece, or a backlog would build up.
    Index index = arena_.reuse(units);
    for (int i = 0; index == 0 && i < recycled_in_passing && any_retired() && recycle_one(); ++i) {
      index = arena_.reuse(units);
    }
    if (index == 0) index = arena_.carve(units, purse.block);
    return index != 0 ? index : allocate_at_the_budget(units, purse);
  }

  /// Empties the tree in constant time. Every purse must be emptied too.
  void clear(std::size_t payload_bytes, bool summaries) {
    arena_.clear();
    registry_.clear();
    retired_.store(0, relaxed);
    retired_count_.store(0, relaxed);
    set_root(blank_node());
    payload_bytes_ = payload_bytes;
    header_bytes_ = sizeof(Body) + (summaries ? sizeof(Summary<Value>) : 0);
  }

 private:
  static constexpr std::size_t max_body_bytes = 2'000'000;  // Keeps moves within Frontier::bits.
  // More than one, so that recycling outruns growth; few, so that no playout is held up for long.
  static constexpr int recycled_in_passing = 4;
  static constexpr int recycled_at_the_budget = 256;

  [[noreturn]] void throw_too_large(std::size_t moves) const {
    throw Error("a position with " + std::to_string(moves) + " legal moves and a payload of " +
                std::to_string(payload_bytes_) + " bytes is above a node's limit of 2 MB");
  }

  [[noreturn]] static void throw_moves_changed(std::size_t before, std::size_t now) {
    throw Error("legal_moves gave " + std::to_string(before) + " moves and then " +
                std::to_string(now) + " for one position. Run hornbeam::check_game on the game.");
  }

  static Node* nodes(Segment& segment) { return reinterpret_cast<Node*>(&segment + 1); }

  [[nodiscard]] std::size_t body_bytes(std::size_t moves) const {
    return header_bytes_ + moves * sizeof(Bits) + payload_bytes_;
  }

  static Index segment_units(std::uint32_t capacity) {
    return Arena::units_for(sizeof(Segment) + capacity * sizeof(Node));
  }

  /// The place of the next child, with a new segment if it needs one.
  Node* slot(Body& body, Frontier frontier, Purse& purse) {
    Atomic<Index>* link = &body.first_segment;
    for (std::uint32_t first = 0;;) {
      const std::uint32_t capacity = Segment::capacity(first, frontier.moves);
      Index index = link->load(acquire);
      if (index == 0) index = append_segment(*link, capacity, purse);
      if (index == 0) return nullptr;
      Segment& segment = *arena_.at<Segment>(index);
      if (frontier.opened < first + capacity) return nodes(segment) + (frontier.opened - first);
      first += capacity;
      link = &segment.next;
    }
  }

  Index append_segment(Atomic<Index>& link, std::uint32_t capacity, Purse& purse) {
    const Index index = allocate(segment_units(capacity), purse);
    if (index == 0) return 0;
    Segment& made = *new (arena_.at<void>(index)) Segment;
    made.next.store(0, relaxed);
    std::uninitialized_value_construct_n(nodes(made), capacity);
    Index winner = 0;
    // Release publishes the zeroed nodes; acquire, on failure, sees those of the winner.
    if (link.replace(winner, index, acq_rel)) return index;
    arena_.free(index, segment_units(capacity));
    return winner;
  }

  [[nodiscard]] bool any_retired() const { return static_cast<Index>(retired_.load(relaxed)) != 0; }

  [[gnu::noinline]] Index allocate_at_the_budget(Index units, Purse& purse) {
    for (int i = 0; i < recycled_at_the_budget && recycle_one(); ++i) {
      if (const Index index = arena_.reuse(units)) return index;
    }
    // Read first: a count of 0 then means that all recycled memory is there for split to find.
    const bool more_to_come = retired_count_.load(acquire) != 0;
    if (const Index index = arena_.split(units)) return index;
    if (purse.past_budget) return arena_.carve(units, purse.block, true);
    if (!more_to_come) full_.store(true, relaxed);
    return 0;
  }

  Arena arena_;
  Registry<Value> registry_{arena_};
  std::size_t header_bytes_ = sizeof(Body);
  std::size_t payload_bytes_ = 0;
  Atomic<bool> full_{};
  alignas(64) Arena::Stack retired_{};
  Atomic<std::uint32_t> retired_count_{};  ///< Includes those that a thread is taking apart.
  alignas(64) Node root_{};
};

}  // namespace hornbeam::detail
