#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "hornbeam/core/compiler.hpp"
#include "hornbeam/core/transition.hpp"
#include "hornbeam/search/tree/arena.hpp"
#include "hornbeam/search/tree/atomic.hpp"
#include "hornbeam/search/tree/means.hpp"

namespace hornbeam::detail {

/// An edge's link is one of these, or else the index of its node. Saved trees hold these numbers.
namespace link_state {
inline constexpr Index unset = 0;     ///< The edge's move and prior are not written yet.
inline constexpr Index open = 1;      ///< A leaf that anyone may claim.
inline constexpr Index claimed = 2;   ///< A leaf in someone's batch.
inline constexpr Index finished = 3;  ///< The game is over, and the edge's value is exact.
inline constexpr Index lost = 4;      ///< Likewise, and the solver has noted the result.
inline constexpr Index drawn = 5;
inline constexpr Index won = 6;
/// From here up: the game goes on, but a method has ended the line, and may reopen it. This one
/// itself marks an exact answer that is no proof.
inline constexpr Index adjudicated = 7;
}  // namespace link_state

inline bool is_node(Index link) { return link >= Arena::first_index; }
/// Whether playouts end at the edge, with the value that it has.
inline bool is_terminal(Index link) { return link >= link_state::finished && !is_node(link); }
inline bool is_game_over(Index link) { return is_terminal(link) && link < link_state::adjudicated; }

/// Visits, playouts in flight and the player to move share a word, so that one addition turns a
/// playout in flight into a visit.
struct Counts {
  static constexpr int in_flight_shift = 32;
  static constexpr int player_shift = 60;
  static constexpr std::uint64_t proven_bit = std::uint64_t{1} << 63;

  std::uint64_t word = 0;

  [[nodiscard]] std::uint32_t visits() const { return static_cast<std::uint32_t>(word); }
  [[nodiscard]] std::uint32_t in_flight() const { return (word >> in_flight_shift) & 0xFFFFFFF; }
  /// Who is to move after the edge. Known from its first visit on.
  [[nodiscard]] int player() const { return static_cast<int>(word >> player_shift & 7); }
  /// The edge's value is exact, and no longer a mean.
  [[nodiscard]] bool proven() const { return (word & proven_bit) != 0; }
};

/// An edge's reward and discount, where values are returns. Whoever claims the edge writes them,
/// and they are relaxed like its mean, which selection reads with them.
template <class Transition>
struct StoredTransition {
  static NoTransition load() { return {}; }
  static void store(NoTransition /*transition*/) {}
};

template <class Value>
struct StoredTransition<Transition<Value>> {
  std::array<Atomic<float>, field_count<Value>> reward;
  Atomic<float> discount;

  [[nodiscard]] Transition<Value> load() const {
    return {value_of_fields<Value>([this](std::size_t i) { return reward[i].load(relaxed); }),
            discount.load(relaxed)};
  }

  void store(const Transition<Value>& transition) {
    for (std::size_t i = 0; i < reward.size(); ++i)
      reward[i].store(field_of(transition.reward, i), relaxed);
    discount.store(transition.discount, relaxed);
  }
};

/// A move and its statistics. The counts are relaxed throughout: they guard no other data, and a
/// stale one only sends a playout a slightly different way.
template <class Move, class Means, class PriorBits, class Data, class Transition = NoTransition>
struct Edge {
  using Value = typename Means::Value;

  Atomic<std::uint64_t> count_word;
  Means means;
  /// Stored with release and loaded with acquire: it publishes the fields below, and later the
  /// node.
  Atomic<Index> link;
  PriorBits prior;
  Move move;
  HORNBEAM_NO_UNIQUE_ADDRESS StoredTransition<Transition> stored_transition;
  HORNBEAM_NO_UNIQUE_ADDRESS mutable Data data;  ///< The selection rule's own.

  [[nodiscard]] Counts counts() const { return {count_word.load(relaxed)}; }
  /// For the player who is to move after the edge, and without the move's reward.
  [[nodiscard]] Value value() const { return means.value(); }

  [[nodiscard]] Transition transition() const { return stored_transition.load(); }
  void set_transition(const Transition& transition) { stored_transition.store(transition); }

  /// Carries a value of the position after the edge, where `from` is to move, to the player `to`
  /// before it: negated for an opponent, and with the move's reward and discount.
  template <class Values>
  [[nodiscard]] Value carry_up(const Values& values, const Value& after, int from, int to) const {
    return with_reward(transition(), values.cross(after, from, to));
  }

  void set_value(const Value& value) {
    Doubles<Value> fields;
    for (std::size_t i = 0; i < fields.size(); ++i) fields[i] = field_of(value, i);
    means.set_fields(fields);
  }

  void add_virtual_loss(std::uint64_t playouts) { count_word.add(in_flight(playouts), relaxed); }
  void remove_virtual_loss(std::uint64_t playouts) {
    count_word.subtract(in_flight(playouts), relaxed);
  }

  /// Adds visits, and removes the virtual loss of the playouts that are `leaving`. Returns the new
  /// visits.
  std::uint32_t count_visits(std::uint64_t visits, std::uint64_t leaving) {
    const std::uint64_t change = visits - in_flight(leaving);
    return Counts{count_word.add(change, relaxed) + change}.visits();
  }

  /// The same, and takes `mean`, which is that of these visits, into the running mean.
  void add_visits(const Value& mean, std::uint64_t visits, std::uint64_t leaving) {
    means.add(
        mean, static_cast<double>(visits), [&] { return count_visits(visits, leaving); },
        [&] { return counts().visits(); });
  }

  /// The same for the thread that claimed the edge, and so has it to itself. Its visits are the
  /// first, unless the edge's subtree was recycled.
  void add_first_visits(const Value& mean, int player, std::uint64_t visits,
                        std::uint64_t leaving) {
    if (counts().visits() > 0) return add_visits(mean, visits, leaving);
    set_value(mean);
    const auto player_bits = static_cast<std::uint64_t>(player) << Counts::player_shift;
    count_word.add(player_bits + visits - in_flight(leaving), relaxed);
  }

  /// Takes back some of the visits, whose mean was `mean`. Only while no batch is out.
  void remove_visits(const Value& mean, std::uint64_t visits) {
    count_word.subtract(visits, relaxed);
    const double share = static_cast<double>(visits) / counts().visits();
    Doubles<Value> fields = means.fields();
    for (std::size_t i = 0; i < fields.size(); ++i)
      fields[i] -= (field_of(mean, i) - fields[i]) * share;
    means.set_fields(fields);
  }

  /// Returns whether it was not proven before.
  bool mark_proven() { return !Counts{count_word.set_bits(Counts::proven_bit, relaxed)}.proven(); }
  /// Only while no batch is out.
  void unmark_proven() { count_word.store(counts().word & ~Counts::proven_bit, relaxed); }

 private:
  static std::uint64_t in_flight(std::uint64_t playouts) {
    return playouts << Counts::in_flight_shift;
  }
};

/// The data of a rule that keeps none.
struct NoData {};

static_assert(sizeof(Edge<std::uint16_t, DoubleMeans<float>, std::int16_t, NoData>) == 24);
static_assert(sizeof(Edge<std::uint16_t, DoubleMeans<Wdl>, std::int16_t, NoData>) == 40);
static_assert(sizeof(Edge<std::uint16_t, PackedWdlMeans, std::int16_t, NoData>) == 24);

}  // namespace hornbeam::detail
