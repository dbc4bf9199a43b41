#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "hornbeam/core/game.hpp"
#include "hornbeam/search/methods/hooks.hpp"
#include "hornbeam/search/methods/recomputer.hpp"

namespace hornbeam::detail {

/// A link of `link_state::adjudicated` plus n marks the position of n moves ago again. That is a
/// draw at an edge so deep that the earlier one is in the tree.
inline bool is_repetition(Index link, std::size_t depth = Arena::first_index) {
  return link > link_state::adjudicated && !is_node(link) &&
         link - link_state::adjudicated <= depth;
}

/// A position that already stood at or below the root counts as a draw, as in Lc0.
template <class S>
class TwofoldDraws {
 public:
  using Value = typename S::Value;

  explicit TwofoldDraws(Paths<S>& paths) : paths_(paths) {}
  static bool is_on(const S& search) {
    return OptsInToRepetition<typename S::Game> && search.options.twofold_draws;
  }

  bool on(const hook::LeafReached<S>& at) {
    std::size_t distance = 0;
    if constexpr (OptsInToRepetition<typename S::Game>)
      distance = at.position.repetition_distance();
    if (distance == 0 || distance > at.step.depth) return false;
    const auto link = static_cast<Index>(link_state::adjudicated + distance);
    if (is_node(link)) return false;  // Too long ago for a link to say.
    const Value draw = checked_outcome(paths_.search.values, {}, at.step.player);
    at.step.new_link = link;
    paths_.answer(at.step, draw, at.step.in_flight);
    paths_.counters.finished_games += at.step.in_flight;
    return true;
  }

  static bool on(const hook::Reopen<S>& at) { return has_lapsed(at.link, at.step.depth); }

  /// Once the root has moved past a position, its return is no longer a draw, so the visits that
  /// ended in such draws are taken back. To bound the time, this looks only along the much-visited
  /// lines; playouts reopen the rest as they meet them.
  void on(const hook::Advanced<S>& /*event*/) {
    auto& tree = paths_.search.tree;
    const std::uint32_t clock = tree.clock();
    least_visits_ = tree.root().counts().visits() / 256;
    nodes_left_ = 2048;
    revoke_below(tree.root(), 0);
    tree.set_clock(clock);
  }

 private:
  struct Revoked {
    Value mean{};
    std::uint64_t visits = 0;

    void add(const Value& value, std::uint64_t count) {
      visits += count;
      const float share = static_cast<float>(count) / static_cast<float>(visits);
      mean = value_of_fields<Value>([&](std::size_t i) {
        return field_of(mean, i) + (field_of(value, i) - field_of(mean, i)) * share;
      });
    }
  };

  static bool has_lapsed(Index link, std::size_t depth) {
    return is_repetition(link) && !is_repetition(link, depth);
  }

  Revoked revoke_below(typename S::Edge& edge, std::uint32_t depth) {
    S& search = paths_.search;
    const Index link = edge.link.load(relaxed);
    const Counts counts = edge.counts();
    if (has_lapsed(link, depth)) {
      edge.count_word.store(0, relaxed);
      edge.link.store(link_state::open, relaxed);
      return {edge.value(), counts.visits()};
    }
    if (!is_node(link) || counts.proven() || counts.visits() < least_visits_ ||
        depth >= Arena::first_index || --nodes_left_ < 0) {
      return {};
    }
    Node& node = search.tree.node(link);
    Revoked all;
    search.tree.for_each_child(node, [&](auto& child, auto, auto) {
      const int player = child.counts().player();
      const Revoked part = revoke_below(child, depth + 1);
      if (part.visits > 0)
        all.add(search.values.cross(part.mean, player, counts.player()), part.visits);
    });
    // In a graph, some of them may have come by another path.
    all.visits = std::min<std::uint64_t>(all.visits, counts.visits() - 1);
    if (all.visits == 0) return {};
    edge.remove_visits(all.mean, all.visits);
    if (search.options.recompute)
      edge.set_value(recomputer_.recompute(node, counts.player(), depth));
    return all;
  }

  Paths<S>& paths_;
  Recomputer<S> recomputer_{paths_};
  std::uint32_t least_visits_ = 0;
  int nodes_left_ = 0;
};

}  // namespace hornbeam::detail
