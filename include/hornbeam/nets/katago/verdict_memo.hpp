#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "hornbeam/nets/katago/ladders.hpp"

namespace hornbeam::katago::detail {

/// A verdict, and the points that it depends on.
struct Reading {
  Verdict verdict = 0;
  Points footprint{};
};

/// The same local fight turns up all over a search tree, so most ladders have been read before. A
/// reading serves any board of its size that has the same stones in its footprint.
class VerdictMemo {
 public:
  /// For the chain whose first stone is `stone`. `grid` must hold `board`.
  Reading read(const Board& board, Grid& grid, Point stone, Liberties liberties) {
    const std::uint64_t tag = tag_of(grid, stone, liberties);
    Set& set = sets_[(tag * 0x9E3779B97F4A7C15 >> 48) % set_count];
    for (std::size_t way = 0; way < way_count; ++way) {
      const Entry& entry = set.entries[way];
      if (set.tags[way] != tag || !entry.fits(board)) continue;
      set.last_used[way] = ++uses_;
      return {entry.verdict, entry.footprint()};
    }
    grid.forget_footprint();
    const auto limits = LadderLimits::of(grid.width(), grid.height());
    const Verdict verdict = LadderReader(grid, target_, stone, limits).read(liberties);
    const Points footprint = grid.footprint();
    const auto way = std::ranges::min_element(set.last_used) - set.last_used.begin();
    set.tags[way] = tag;
    set.last_used[way] = ++uses_;
    set.entries[way] = {footprint - board.stones(Color::black),
                        footprint - board.stones(Color::white), verdict};
    return {verdict, footprint};
  }

 private:
  static constexpr std::size_t set_count = 128;
  /// One chain has many readings, which differ only further away, and they share a set.
  static constexpr std::size_t way_count = 8;

  /// The two sets together give both the footprint and its stones.
  struct Entry {
    Points not_black{};
    Points not_white{};
    Verdict verdict = 0;

    [[nodiscard]] Points footprint() const { return not_black | not_white; }

    [[nodiscard]] bool fits(const Board& board) const {
      const Points black = (footprint() - board.stones(Color::black)) ^ not_black;
      const Points white = (footprint() - board.stones(Color::white)) ^ not_white;
      return !(black | white).any();
    }
  };

  struct Set {
    std::array<std::uint64_t, way_count> tags{};
    std::array<std::uint64_t, way_count> last_used{};
    std::array<Entry, way_count> entries{};
  };

  /// The board's size, the three points and what is beside them, in 61 bits.
  static std::uint64_t tag_of(const Grid& grid, Point stone, Liberties liberties) {
    std::uint64_t tag = grid.width() * 32 + grid.height();
    for (const Point point :
         {stone, liberties[0], liberties[1] == no_point ? stone : liberties[1]}) {
      tag = tag << 9 | point;
      for (const Point next : neighbours[point]) tag = tag << 2 | go::player_of(grid.at(next));
    }
    return tag;
  }

  std::vector<Set> sets_ = std::vector<Set>(set_count);
  std::uint64_t uses_ = 0;
  Target target_;
};

}  // namespace hornbeam::katago::detail
