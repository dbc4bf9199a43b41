#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <new>
#include <span>
#include <string>
#include <vector>

#include "hornbeam/core/error.hpp"
#include "hornbeam/search/tree/move_order.hpp"
#include "hornbeam/search/tree/node.hpp"

namespace hornbeam::detail {

/// A thread's share of a tree's memory.
struct ThreadAllocator {
  Arena::Block block{};
  bool past_budget = false;  ///< For the root, so that there is always a move.
};

/// The shape of the tree: making, finding and freeing nodes and edges. All of it is lock-free, and
/// safe from many threads except `clear`, `attach`, `observe` and what sets the root or the clock.
template <class Move, class Value, class Storage, class EdgeData = NoData,
          class Transition = NoTransition>
class Tree {
 public:
  using Bits = typename Storage::Bits;
  using Edge =
      detail::Edge<Move, typename ChosenMeans<Storage, Value>::Type, Bits, EdgeData, Transition>;

  Tree() { clear(0); }

  /// An edge from nowhere, which holds the root's statistics and links to its node.
  [[nodiscard]] Edge& root() { return root_; }
  [[nodiscard]] const Edge& root() const { return root_; }
  [[nodiscard]] Arena& arena() { return arena_; }
  [[nodiscard]] const Arena& arena() const { return arena_; }
  [[nodiscard]] Node& node(Index index) const { return *arena_.at<Node>(index); }
  /// Of a node with its attachments.
  [[nodiscard]] std::size_t header_bytes() const { return header_bytes_; }
  [[nodiscard]] std::size_t payload_bytes() const { return payload_bytes_; }

  /// Counts playouts, and may wrap. It tells the recycler a node's age.
  [[nodiscard]] std::uint32_t clock() const { return clock_offset_ + root_.counts().visits(); }
  void set_clock(std::uint32_t now) { clock_offset_ = now - root_.counts().visits(); }

  /// Makes room for a `T` in every node, until `clear`. Only in an empty tree.
  template <class T>
  Attachment<T> attach() {
    static_assert(alignof(T) <= Arena::unit_bytes);
    constexpr std::size_t alignment = std::max(alignof(T), sizeof(Bits));
    const auto aligned = [](std::size_t bytes) { return (bytes + alignment - 1) & -alignment; };
    const std::size_t offset = aligned(header_bytes_);
    header_bytes_ = offset + aligned(sizeof(T));
    return {offset};
  }
  /// Until `clear`.
  void observe(NodeObserver& observer) { observers_.push_back(&observer); }

  /// Whether an allocation failed with nothing left to recycle.
  [[nodiscard]] bool full() const { return full_.load(relaxed); }
  void forget_full() { full_.store(false, relaxed); }

  [[nodiscard]] std::span<Bits> priors(Node& node, std::size_t moves) const {
    return {reinterpret_cast<Bits*>(reinterpret_cast<std::byte*>(&node) + header_bytes_), moves};
  }

  [[nodiscard]] std::span<std::byte> payload(Node& node) const {
    const std::span<Bits> before = priors(node, node.frontier().moves);
    return {reinterpret_cast<std::byte*>(before.data() + before.size()), payload_bytes_};
  }

  /// Room for a position's evaluation, or 0. It is taken before the evaluation, so none is wasted.
  Index make_node(std::size_t moves, std::uint32_t birth, ThreadAllocator& allocator) {
    if (node_bytes(moves) > max_node_bytes) throw_too_large(moves);
    const Index index = allocate(Arena::units_for(node_bytes(moves)), allocator);
    if (index == 0) return 0;
    Node& made = *new (arena_.at<void>(index)) Node;
    made.first_segment.store(0, relaxed);
    made.frontier_word.store(Frontier{.moves = static_cast<std::uint32_t>(moves)}.word(), relaxed);
    made.proof_word.store(0, relaxed);
    made.birth = birth;
    if (header_bytes_ > sizeof(Node)) {
      std::memset(static_cast<void*>(&made + 1), 0, header_bytes_ - sizeof(Node));
    }
    return index;
  }

  /// Stores an evaluation in a node that is not yet published. A chance event that has its
  /// probabilities keeps them.
  void fill(Node& node, std::span<const float> given, float prior_sum, float utility) const {
    if (!node.frontier().chance) set_priors(node, given, prior_sum);
    node.utility_bits.store(std::bit_cast<std::uint32_t>(utility), relaxed);
  }

  void set_priors(Node& node, std::span<const float> given, float prior_sum) const {
    const std::span<Bits> packed = priors(node, given.size());
    const float scale = 1 / prior_sum;
    Bits best = 0;
    for (std::size_t i = 0; i < given.size(); ++i) {
      packed[i] = Storage::pack(given[i] * scale);
      best = std::max(best, packed[i]);
    }
    const Frontier frontier{.moves = static_cast<std::uint32_t>(given.size()),
                            .next = static_cast<std::uint32_t>(position_of<Bits>(packed, best))};
    node.frontier_word.store(frontier.word(), relaxed);
  }

  /// For such a node that has its priors. `first` is one of the most probable outcomes.
  static void mark_chance(Node& node, std::size_t first) {
    const Frontier frontier{node.frontier().moves, 0, static_cast<std::uint32_t>(first), true};
    node.frontier_word.store(frontier.word(), relaxed);
  }

  /// Calls `visit(child, its link, its rank)` for the children that `frontier` counts, in the
  /// order of their priors.
  template <class Visit>
  void for_each_child(const Node& node, Frontier frontier, Visit visit) const {
    const Atomic<Index>* link = &node.first_segment;
    for (std::uint32_t first = 0; first < frontier.opened;) {
      // Acquire, paired with the release in slot: the segment's edges read as unborn or better.
      const Index index = link->load(acquire);
      if (index == 0) return;  // The frontier is relaxed, so it may run ahead of the segment.
      Segment& segment = *arena_.at<Segment>(index);
      const std::uint32_t end =
          std::min(first + Segment::capacity(first, frontier.moves), frontier.opened);
      for (Edge* child = edges(segment); first < end; ++first, ++child) {
        const Index child_link = child->link.load(acquire);
        if (child_link != link_state::unset) visit(*child, child_link, first);
      }
      link = &segment.next;
    }
  }

  template <class Visit>
  void for_each_child(const Node& node, Visit visit) const {
    for_each_child(node, node.frontier(), visit);
  }

  /// If another playout has opened child `rank` meanwhile, and the next move is as probable,
  /// no rule can tell them apart. Returns that one's rank then, and otherwise `rank`.
  [[nodiscard]] std::uint32_t rank_or_equally_probable(Node& node, std::uint32_t rank) const {
    const Frontier frontier = node.frontier();
    if (frontier.opened <= rank || frontier.exhausted()) return rank;
    const std::span<const Bits> all = priors(node, frontier.moves);
    const auto likelier = [next = all[frontier.next]](Bits prior) { return prior > next; };
    return std::count_if(all.begin(), all.end(), likelier) <= rank ? frontier.opened : rank;
  }

  /// Gives an edge to the most probable move that has none, which must be child `rank`. `moves`
  /// are the position's legal moves. Null if another thread was first or no memory is left.
  Edge* open_child(Node& node, std::uint32_t rank, std::span<const Move> moves,
                   ThreadAllocator& allocator) {
    const Frontier frontier = node.frontier();
    if (moves.size() != frontier.moves) throw_moves_changed(frontier.moves, moves.size());
    Edge* child = frontier.opened == rank ? slot(node, frontier, allocator) : nullptr;
    if (child == nullptr) return nullptr;
    std::uint64_t word = frontier.word();
    if (!node.frontier_word.compare_exchange(word, advanced(node, frontier).word(), relaxed))
      return nullptr;
    child->prior = priors(node, frontier.moves)[frontier.next];
    child->move = moves[frontier.next];
    child->link.store(link_state::open, release);
    return child;
  }

  /// As far as the memory goes. Only one thread may be at the node.
  void open_all(Node& node, std::span<const Move> moves, ThreadAllocator& allocator) {
    std::uint32_t rank = node.frontier().opened;
    while (rank < moves.size() && open_child(node, rank, moves, allocator) != nullptr) ++rank;
  }

  /// The root always gets room.
  void open_all_of_root(Node& node, std::span<const Move> moves, ThreadAllocator& allocator) {
    allocator.past_budget = true;
    open_all(node, moves, allocator);
    allocator.past_budget = false;
  }

  /// The frontier after one more move is opened.
  [[nodiscard]] Frontier advanced(Node& node, Frontier frontier) const {
    const std::span<const Bits> all = priors(node, frontier.moves);
    ++frontier.opened;
    frontier.next = frontier.chance ? next_outcome(all, frontier.next, frontier.opened)
                                    : next_to_open(all, frontier.next);
    return frontier;
  }

  /// Gives up a subtree in constant time. Later allocations take it apart, a node at a time.
  void retire(Index index) {
    for (NodeObserver* observer : observers_) {
      if (observer->stays_linked(node(index))) return;
    }
    retired_count_.add(1, relaxed);
    arena_.push(retired_, index);
  }

  /// For a walk that must come to each node once, however many edges lead there.
  bool is_first_visit(Index index, std::uint16_t lap) {
    return std::ranges::none_of(observers_, [&](NodeObserver* observer) {
      return observer->seen_in_lap(node(index), lap);
    });
  }

  /// Until a retired node is freed, an observer may still find it or count it, and how long that
  /// lasts depends on the allocations. This ends it now, for what must be repeatable.
  void free_observed_nodes() {
    while (!observers_.empty() && recycle_one() > 0) {
    }
  }

  /// Frees one retired node with its segments, and retires its children's nodes in its place.
  /// Returns the units that it freed.
  [[gnu::noinline]] std::size_t recycle_one() {
    const Index index = arena_.pop(retired_);
    if (index == 0) return 0;
    const Frontier frontier = node(index).frontier();
    for_each_child(node(index), frontier, [&](const Edge&, Index link, std::uint32_t) {
      if (is_node(link)) retire(link);
    });
    for (NodeObserver* observer : observers_) observer->will_free(node(index));
    const Index node_units = Arena::units_for(node_bytes(frontier.moves));
    std::size_t freed = node_units;
    std::uint32_t first = 0;
    for (Index segment = node(index).first_segment.load(relaxed); segment != 0;) {
      const Index next = arena_.at<Segment>(segment)->next.load(relaxed);
      const std::uint32_t capacity = Segment::capacity(first, frontier.moves);
      arena_.free(segment, segment_units(capacity));
      freed += segment_units(capacity);
      first += capacity;
      segment = next;
    }
    arena_.free(index, node_units);
    retired_count_.subtract(1, release);  // Paired with the acquire in allocate_at_the_budget.
    return freed;
  }

  static Edge blank_edge() {
    Edge edge{};
    edge.link.store(link_state::open, relaxed);
    return edge;
  }

  /// The caller answers for the node of the root that is replaced.
  void set_root(const Edge& edge) {
    root_ = edge;
    root_.unmark_proven();  // Playouts must get past it.
    forget_full();
  }

  Index allocate(Index units, ThreadAllocator& allocator) {
    if (any_retired()) recycle_one();  // Even if there is a piece, or a backlog would build up.
    Index index = arena_.reuse(units);
    for (int i = 0; index == 0 && i < recycled_in_passing && any_retired() && recycle_one(); ++i) {
      index = arena_.reuse(units);
    }
    if (index == 0) index = arena_.carve(units, allocator.block);
    return index != 0 ? index : allocate_at_the_budget(units, allocator);
  }

  /// The same as a function from units to memory.
  auto allocating_from(ThreadAllocator& allocator) {
    return [this, &allocator](Index units) { return allocate(units, allocator); };
  }

  /// Empties the tree in constant time. Every allocator must be emptied too.
  void clear(std::size_t payload_bytes) {
    arena_.clear();
    observers_.clear();
    retired_.store(0, relaxed);
    retired_count_.store(0, relaxed);
    set_root(blank_edge());
    payload_bytes_ = payload_bytes;
    header_bytes_ = sizeof(Node);
  }

 private:
  static constexpr std::size_t max_node_bytes = 2'000'000;  // Keeps moves within Frontier::bits.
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

  static Edge* edges(Segment& segment) { return reinterpret_cast<Edge*>(&segment + 1); }

  [[nodiscard]] std::size_t node_bytes(std::size_t moves) const {
    return header_bytes_ + moves * sizeof(Bits) + payload_bytes_;
  }

  static Index segment_units(std::uint32_t capacity) {
    return Arena::units_for(sizeof(Segment) + capacity * sizeof(Edge));
  }

  /// The place of the next child, with a new segment if it needs one.
  Edge* slot(Node& node, Frontier frontier, ThreadAllocator& allocator) {
    Atomic<Index>* link = &node.first_segment;
    for (std::uint32_t first = 0;;) {
      const std::uint32_t capacity = Segment::capacity(first, frontier.moves);
      Index index = link->load(acquire);
      if (index == 0) index = append_segment(*link, capacity, allocator);
      if (index == 0) return nullptr;
      Segment& segment = *arena_.at<Segment>(index);
      if (frontier.opened < first + capacity) return edges(segment) + (frontier.opened - first);
      first += capacity;
      link = &segment.next;
    }
  }

  Index append_segment(Atomic<Index>& link, std::uint32_t capacity, ThreadAllocator& allocator) {
    const Index index = allocate(segment_units(capacity), allocator);
    if (index == 0) return 0;
    Segment& made = *new (arena_.at<void>(index)) Segment;
    made.next.store(0, relaxed);
    std::uninitialized_value_construct_n(edges(made), capacity);
    Index winner = 0;
    // Release publishes the zeroed edges; acquire, on failure, sees those of the winner.
    if (link.compare_exchange(winner, index, acq_rel)) return index;
    arena_.free(index, segment_units(capacity));
    return winner;
  }

  [[nodiscard]] bool any_retired() const { return static_cast<Index>(retired_.load(relaxed)) != 0; }

  [[gnu::noinline]] Index allocate_at_the_budget(Index units, ThreadAllocator& allocator) {
    for (int i = 0; i < recycled_at_the_budget && recycle_one(); ++i) {
      if (const Index index = arena_.reuse(units)) return index;
    }
    // Read first: a count of 0 then means that all recycled memory is there for split to find.
    const bool more_to_come = retired_count_.load(acquire) != 0;
    if (const Index index = arena_.split(units)) return index;
    if (allocator.past_budget) return arena_.carve(units, allocator.block, true);
    if (!more_to_come) full_.store(true, relaxed);
    return 0;
  }

  Arena arena_;
  std::vector<NodeObserver*> observers_;
  std::uint32_t clock_offset_ = 0;
  std::size_t header_bytes_ = sizeof(Node);
  std::size_t payload_bytes_ = 0;
  Atomic<bool> full_{};
  alignas(64) Arena::Stack retired_{};
  Atomic<std::uint32_t> retired_count_{};  ///< Includes those that a thread is taking apart.
  alignas(64) Edge root_{};
};

}  // namespace hornbeam::detail
