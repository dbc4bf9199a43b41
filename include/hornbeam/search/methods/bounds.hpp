#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdlib>

#include "hornbeam/search/tree/node.hpp"

namespace hornbeam::detail {

/// What is certain of a position's result under best play, for its player to move (Cazenave and
/// Saffidine, 2010). A draw is 0, a win in n moves `won - n` and a loss in n moves `n - won`, so
/// that quick wins and slow losses are better.
struct Bounds {
  static constexpr std::int16_t won = 30000;

  std::int16_t low = -won;
  std::int16_t high = won;

  static constexpr Bounds between(int low, int high) {
    return {static_cast<std::int16_t>(low), static_cast<std::int16_t>(high)};
  }
  static constexpr Bounds exactly(int score) { return between(score, score); }
  /// Of any position whose game is not over.
  static constexpr Bounds unfinished() { return between(1 - won, won - 1); }
  static constexpr Bounds win_in_one() { return exactly(won - 1); }

  /// Relaxed: old bounds are wider, but still true.
  static Bounds of(const Node& node) { return of(node.proof_word.load(relaxed)); }

  /// For a node that no other thread can see yet.
  void initialise(Node& node) const { node.proof_word.store(word(), relaxed); }

  /// Narrows a node's bounds to within these. Returns whether that was news.
  bool impose_on(Node& node) const {
    for (std::uint32_t seen = node.proof_word.load(relaxed);;) {
      const std::uint32_t narrowed = of(seen).within(*this).word();
      if (narrowed == seen) return false;
      if (node.proof_word.compare_exchange(seen, narrowed, relaxed)) return true;
    }
  }

  [[nodiscard]] bool wins() const { return low > 0; }
  [[nodiscard]] bool loses() const { return high < 0; }
  /// The result is known, though perhaps not how soon it comes.
  [[nodiscard]] bool proven() const { return wins() || loses() || closed(); }
  /// Nothing is left to learn.
  [[nodiscard]] bool closed() const { return low >= high; }
  /// Within how many moves a win or a loss is sure to come.
  [[nodiscard]] int distance() const { return won - std::abs(wins() ? low : high); }

  [[nodiscard]] Bounds within(Bounds other) const {
    return {std::max(low, other.low), std::min(high, other.high)};
  }

  /// As seen one move earlier, or one move later.
  [[nodiscard]] Bounds above(bool same_player) const { return moved(-1, same_player); }
  [[nodiscard]] Bounds below(bool same_player) const { return moved(1, same_player); }

  /// Where players alternate and only a move of one's own wins, a win takes an odd number of moves
  /// and a loss an even number.
  [[nodiscard]] Bounds with_parity() const {
    return between(low < 0 && low % 2 != 0 ? low + 1 : low,
                   high > 0 && high % 2 == 0 ? high - 1 : high);
  }

  friend bool operator==(const Bounds&, const Bounds&) = default;

 private:
  /// A node's word is 0 at first, which must stand for `unfinished`.
  static Bounds of(std::uint32_t word) {
    return std::bit_cast<Bounds>(word ^ std::bit_cast<std::uint32_t>(unfinished()));
  }
  [[nodiscard]] std::uint32_t word() const {
    return std::bit_cast<std::uint32_t>(*this) ^ std::bit_cast<std::uint32_t>(unfinished());
  }

  [[nodiscard]] Bounds moved(int step, bool same_player) const {
    const auto shift = [step](int score) {
      const int size = std::clamp<int>(std::abs(score) + step, 1, won);
      return score > 0 ? size : score < 0 ? -size : 0;
    };
    return same_player ? between(shift(low), shift(high)) : between(-shift(high), -shift(low));
  }
};

}  // namespace hornbeam::detail
