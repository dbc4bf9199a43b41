#pragma once

#include <cstdint>

#include "hornbeam/core/random.hpp"
#include "hornbeam/games/go/points.hpp"

namespace hornbeam::go::detail {

using hornbeam::detail::combine;

/// Zobrist keys for black stones, white stones and, under `Color::none`, other marks on points.
constexpr std::uint64_t key_of(Color color, Point point) {
  return hornbeam::detail::mix(0x9E3779B97F4A7C15 * (3U * point + player_of(color) + 1));
}

inline std::uint64_t key_of(Color color, const Points& points) {
  std::uint64_t key = 0;
  points.for_each([&](Point point) { key ^= key_of(color, point); });
  return key;
}

/// What a stone does, beyond standing on its point.
struct Effect {
  Points removed{};  ///< The captured stones, or the player's own chain with the new stone.
  Point ko = no_point;
  bool captures = false;
  bool suicide = false;
};

/// The stones alone. Chains are found by flooding when they are needed, which most moves avoid, so
/// there is nothing to keep up to date and a board is small enough to copy.
class Board {
 public:
  Board() = default;
  Board(int width, int height) : empty_(Points::rectangle(width, height)) {}

  [[nodiscard]] const Points& stones(Color color) const { return stones_[player_of(color)]; }
  [[nodiscard]] const Sides& stones() const { return stones_; }
  [[nodiscard]] const Points& empty() const { return empty_; }
  [[nodiscard]] Points all() const { return stones_[0] | stones_[1] | empty_; }
  [[nodiscard]] std::uint64_t key() const { return key_; }

  [[nodiscard]] Color at(Point point) const {
    if (stones_[0].has(point)) return Color::black;
    return stones_[1].has(point) ? Color::white : Color::none;
  }

  [[nodiscard]] Points chain(Color color, Point point) const {
    return Points::of(point).flood(stones(color));
  }
  [[nodiscard]] Points liberties(const Points& chain) const { return chain.around() & empty_; }

  static int count_neighbours(Point point, const Points& among) {
    int count = 0;
    for (const Point next : neighbours[point]) count += among.has(next) ? 1 : 0;
    return count;
  }

  /// The chains of `color` in atari that hold one of the points `among`.
  [[nodiscard]] Points in_atari(Color color, const Points& among) const {
    Points found;
    (among - empty_.around_twice()).for_each_part(stones(color), [&](const Points& chain) {
      if (liberties(chain).is_single()) found |= chain;
    });
    return found;
  }

  /// What a stone on the empty `point` would do.
  [[nodiscard]] Effect preview(Color color, Point point) const {
    const Points& theirs = stones(opponent(color));
    Effect effect;
    bool has_liberty = false;
    for (const Point next : neighbours[point]) {
      has_liberty |= empty_.has(next);
      // The one empty neighbour that every adjacent stone has is `point` itself.
      if (!theirs.has(next) || count_neighbours(next, empty_) > 1) continue;
      if (!effect.removed.has(next))
        effect.captures |= smother(next, theirs, point, effect.removed);
    }
    if (has_liberty) return effect;
    if (!effect.captures) {
      effect.suicide = smother(point, stones(color), point, effect.removed);
    } else if (count_neighbours(point, stones(color)) == 0 && effect.removed.is_single()) {
      effect.ko = effect.removed.first();
    }
    return effect;
  }

  [[nodiscard]] std::uint64_t key_after(Color color, Point point, const Effect& effect) const {
    const std::uint64_t key = key_ ^ key_of(color, point);
    if (!effect.captures && !effect.suicide) return key;
    return key ^ key_of(effect.suicide ? color : opponent(color), effect.removed);
  }

  void place(Color color, Point point, const Effect& effect = {}) {
    key_ = key_after(color, point, effect);
    stones_[player_of(color)].add(point);
    empty_.remove(point);
    if (!effect.captures && !effect.suicide) return;
    stones_[player_of(effect.suicide ? color : opponent(color))] -= effect.removed;
    empty_ |= effect.removed;
  }

  void take_back(Color color, Point point, const Effect& effect) {
    key_ = key_after(color, point, effect);
    if (effect.captures || effect.suicide) {
      stones_[player_of(effect.suicide ? color : opponent(color))] |= effect.removed;
      empty_ -= effect.removed;
    }
    stones_[player_of(color)].remove(point);
    empty_.add(point);
  }

  /// The empty points where a stone of `color` would capture nothing and have no liberty.
  [[nodiscard]] Points suicides(Color color) const {
    const Points open = empty_ & empty_.around();
    Points enclosed = empty_ - open;
    if (!enclosed.any()) return enclosed;
    // A chain with such a stone keeps a liberty, whichever enclosed point is filled.
    const Points airy = open.around() | empty_.around_twice();
    enclosed -= airy.flood(stones(color)).around();
    if (!enclosed.any()) return enclosed;
    const Points& theirs = stones(opponent(color));
    const Points doubtful = stones(color) | (theirs - airy.flood(theirs));
    (enclosed & doubtful.around()).for_each([&](Point point) {
      if (!preview(color, point).suicide) enclosed.remove(point);
    });
    return enclosed;
  }

 private:
  /// Adds the chain of `start` to `removed` if it has no liberty but `filled`.
  bool smother(Point start, const Points& stones, Point filled, Points& removed) const {
    const Points air = empty_ - Points::of(filled);
    for (Points chain = Points::of(start);;) {
      const Points next = chain.around();
      if ((next & air).any()) return false;
      const Points added = (next & stones) - chain;
      if (!added.any()) {
        removed |= chain;
        return true;
      }
      chain |= added;
    }
  }

  Sides stones_{};
  Points empty_{};
  std::uint64_t key_ = 0;
};

}  // namespace hornbeam::go::detail
