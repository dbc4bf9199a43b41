#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "hornbeam/games/go/board.hpp"

namespace hornbeam::katago::detail {

using go::Color;
using go::detail::Board;
using go::detail::neighbours;
using go::detail::no_point;
using go::detail::Point;
using go::detail::Points;

/// A board with a cell for each point. Ladders ask small questions about a few stones, which cells
/// answer sooner than sets of the whole board. It notes where it has looked, so that a caller knows
/// on which other boards the answers would be the same.
class Grid {
 public:
  template <class T>
  using Table = std::array<T, neighbours.size()>;

  /// What a walk over a chain found. The spans last until the next walk.
  struct Survey {
    std::span<const Point> stones;
    std::span<const Point> liberties;
  };

  struct Placement {
    bool legal = true;
    Point ko = no_point;
  };

  Grid() {
    cells_.fill(edge);
    changes_.reserve(4 * neighbours.size());  // Enough for the longest ladder.
  }

  [[nodiscard]] int width() const { return width_; }
  [[nodiscard]] int height() const { return height_; }

  /// Takes the size of `board`, whose points `update` must then copy.
  void resize(const Board& board) {
    width_ = std::bit_width(board.all().row(0));
    height_ = board.all().count() / width_;
  }

  /// Copies the `changed` points, which may lie off `board`.
  void update(const Board& board, const Points& changed) {
    static constexpr std::array colors{edge, Color::black, Color::white, Color::none};
    changed.for_each([&](Point point) {
      set(point, colors[board.stones(Color::black).has(point) +
                        2 * board.stones(Color::white).has(point) + 3 * board.empty().has(point)]);
    });
  }

  /// The footprint covers this only on or beside a point that `around` or `room` was asked about.
  [[nodiscard]] Color at(Point point) const { return cells_[point]; }

  const std::array<Point, 4>& around(Point point) {
    examined_.add(point);
    return neighbours[point];
  }

  /// The number of empty neighbours.
  int room(Point point) {
    examined_.add(point);
    return rooms_[point];
  }

  /// Walks over the chain of `stone`, and stops early once it has found `enough` liberties.
  Survey survey(Point stone, int enough) {
    const Color color = cells_[stone];
    const std::uint64_t walk = visits_[stone] = ++walks_;
    stones_[0] = stone;
    std::size_t stones = 1;
    std::size_t liberties = 0;
    for (std::size_t i = 0; i < stones && static_cast<int>(liberties) < enough; ++i) {
      // Without branches, which would be mispredicted at every other neighbour.
      for (const Point next : around(stones_[i])) {
        const bool is_new = visits_[next] != walk;
        visits_[next] = walk;
        stones_[stones] = liberties_[liberties] = next;
        stones += is_new & (cells_[next] == color);
        liberties += is_new & (cells_[next] == Color::none);
      }
    }
    return {{stones_.data(), stones}, {liberties_.data(), liberties}};
  }

  /// Exact if it is less than `enough`.
  int count_liberties(Point stone, int enough) {
    return static_cast<int>(survey(stone, enough).liberties.size());
  }

  /// With `was_reached`, this lets a loop over stones of one colour survey each chain once.
  [[nodiscard]] std::uint64_t walks() const { return walks_; }
  [[nodiscard]] bool was_reached(Point stone, std::uint64_t since) const {
    return visits_[stone] > since;
  }

  /// Plays a stone until `rewind`, which must follow a suicide too.
  Placement place(Color color, Point point) {
    const bool is_enclosed = room(point) == 0;
    const std::size_t start = time();
    change(point, color);
    bool is_linked = false;
    for (const Point next : neighbours[point]) {
      is_linked |= cells_[next] == color;
      if (cells_[next] == opponent(color) && room(next) == 0) capture_if_smothered(next);
    }
    if (!is_enclosed) return {};
    const std::size_t captured = time() - start - 1;
    if (captured == 0) return {.legal = count_liberties(point, 1) > 0};
    return {.ko = captured == 1 && !is_linked ? changes_.back().point : no_point};
  }

  [[nodiscard]] std::size_t time() const { return changes_.size(); }

  void rewind(std::size_t time) {
    for (; changes_.size() > time; changes_.pop_back())
      set(changes_.back().point, changes_.back().before);
  }

  void forget_footprint() { examined_ = {}; }
  /// The points that the answers since `forget_footprint` depend on, and some off the board.
  [[nodiscard]] Points footprint() const { return examined_ | examined_.around(); }

 private:
  static constexpr auto edge = static_cast<Color>(3);

  struct Change {
    Point point;
    Color before;
  };

  void set(Point point, Color color) {
    const int gain = int{color == Color::none} - int{cells_[point] == Color::none};
    cells_[point] = color;
    for (const Point next : neighbours[point]) rooms_[next] += gain;
  }

  void change(Point point, Color color) {
    changes_.push_back({point, cells_[point]});
    set(point, color);
  }

  void capture_if_smothered(Point stone) {
    const Survey chain = survey(stone, 1);
    if (!chain.liberties.empty()) return;
    for (const Point captured : chain.stones) change(captured, Color::none);
  }

  int width_ = 0;
  int height_ = 0;
  Table<Color> cells_;
  Table<std::int16_t> rooms_{};
  std::vector<Change> changes_;
  Points examined_{};

  std::uint64_t walks_ = 0;
  Table<std::uint64_t> visits_{};  ///< The last walk that reached each point.
  Table<Point> stones_{};
  Table<Point> liberties_{};
};

}  // namespace hornbeam::katago::detail
