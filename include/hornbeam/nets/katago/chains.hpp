#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "hornbeam/nets/katago/verdict_memo.hpp"

namespace hornbeam::katago::detail {

/// What the chains of one board are like.
struct Chains {
  std::array<Points, 3> by_liberties{};  ///< The stones with exactly 1, 2 and 3.
  Points laddered{};
  /// The moves that catch each colour's chains of two liberties.
  go::detail::Sides ladder_starts{};

  friend bool operator==(const Chains&, const Chains&) = default;
};

/// Follows the chains from one board to any other. It counts liberties again only beside the points
/// that differ, and reads again only the ladders that had looked at one of them.
class ChainTracker {
 public:
  ChainTracker() { weak_.reserve(go::max_size * go::max_size); }

  /// The result lasts until the next call.
  const Chains& read(const Board& board, Point ko) {
    const Points changed = move_to(board);
    const Points nearby = changed | changed.around();
    drop_chains(nearby);
    board_ = board;
    const std::size_t kept = weak_.size();
    for (const Color color : {Color::black, Color::white}) add_chains(nearby & board.stones(color));
    chains_.laddered = {};
    chains_.ladder_starts = {};
    for (std::size_t i = 0; i < weak_.size(); ++i) {
      WeakChain& chain = weak_[i];
      if (i >= kept || (chain.reading.footprint & changed).any())
        chain.reading = verdicts_.read(board, grid_, chain.stone, chain.liberties);
      if (chain.reading.verdict != 0) mark_ladder(chain, ko);
    }
    return chains_;
  }

 private:
  /// One with a liberty or two.
  struct WeakChain {
    Points stones{};
    Point stone = no_point;  ///< The first.
    Liberties liberties{};
    Reading reading{};

    [[nodiscard]] bool in_atari() const { return liberties[1] == no_point; }
  };

  /// Returns the points that differ. The size limits a ladder's depth, so with it all of them do.
  Points move_to(const Board& board) {
    Points changed = (board.stones(Color::black) ^ board_.stones(Color::black)) |
                     (board.stones(Color::white) ^ board_.stones(Color::white));
    if ((board.all() ^ board_.all()).any()) {
      changed = board.all() | board_.all();
      grid_.resize(board);
    }
    grid_.update(board, changed);
    return changed;
  }

  void drop_chains(const Points& nearby) {
    Points& three = chains_.by_liberties[2];
    for (const Points& stones : board_.stones()) three -= nearby.flood(three & stones);
    for (std::size_t i = weak_.size(); i-- > 0;) {
      if (!(weak_[i].stones & nearby).any()) continue;
      chains_.by_liberties[weak_[i].in_atari() ? 0 : 1] -= weak_[i].stones;
      weak_[i] = weak_.back();
      weak_.pop_back();
    }
  }

  /// The `seeds` are of one colour.
  void add_chains(const Points& seeds) {
    const std::uint64_t start = grid_.walks();
    seeds.for_each([&](Point seed) {
      if (grid_.was_reached(seed, start)) return;
      const Grid::Survey chain = grid_.survey(seed, 4);
      const std::size_t count = chain.liberties.size();
      if (count > 3) return;
      for (const Point stone : chain.stones) chains_.by_liberties[count - 1].add(stone);
      if (count < 3) add_weak(chain);
    });
  }

  void add_weak(const Grid::Survey& found) {
    WeakChain& chain = weak_.emplace_back();
    for (const Point stone : found.stones) chain.stones.add(stone);
    chain.stone = std::ranges::min(found.stones);
    const auto [low, high] = std::minmax(found.liberties.front(), found.liberties.back());
    chain.liberties = {low, high == low ? no_point : high};
  }

  void mark_ladder(const WeakChain& chain, Point ko) {
    bool is_caught = chain.in_atari();
    Points& starts = chains_.ladder_starts[go::player_of(grid_.at(chain.stone))];
    for (int i = 0; i < 2 && !chain.in_atari(); ++i) {
      if ((chain.reading.verdict >> i & 1) == 0 || chain.liberties[i] == ko) continue;
      starts.add(chain.liberties[i]);
      is_caught = true;
    }
    if (is_caught) chains_.laddered |= chain.stones;
  }

  Board board_;
  Grid grid_;
  Chains chains_;
  std::vector<WeakChain> weak_;
  VerdictMemo verdicts_;
};

}  // namespace hornbeam::katago::detail
