#pragma once

#include <algorithm>
#include <array>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "hornbeam/nets/katago/grid.hpp"

namespace hornbeam::katago::detail {

/// Bit i says that a chain is caught if its i-th liberty is taken; in atari, that it is caught.
using Verdict = unsigned;

/// The one or two liberties of a chain, in ascending order. In atari the second is `no_point`.
using Liberties = std::array<Point, 2>;

struct LadderLimits {
  int depth = 0;  ///< A line of so many moves counts as caught.
  int moves = 0;  ///< A reading of so many moves counts as escaped.

  static LadderLimits of(int width, int height) { return {3 * width * height / 2, 25'000}; }
};

/// The chain that a ladder chases, and the points beside it. It only grows as a line goes on, so
/// one list serves a whole reading.
class Target {
 public:
  [[nodiscard]] std::span<const Point> points() const { return {points_.data(), size_}; }
  [[nodiscard]] bool has(Point point) const { return listed_[point]; }

  void start(Grid& grid, Point stone) {
    truncate(0);
    listed_[stone] = true;
    points_[size_++] = stone;
    extend(grid, stone);
  }

  /// Takes in the listed `stone` and the chains that it connects.
  void extend(Grid& grid, Point stone) {
    const Color color = grid.at(stone);
    std::size_t next = size_;
    list_neighbours(grid, stone);
    for (; next < size_; ++next) {
      if (grid.at(points_[next]) == color) list_neighbours(grid, points_[next]);
    }
  }

  void truncate(std::size_t size) {
    while (size_ > size) listed_[points_[--size_]] = false;
  }

 private:
  void list_neighbours(Grid& grid, Point stone) {
    for (const Point next : grid.around(stone)) {
      points_[size_] = next;
      size_ += std::exchange(listed_[next], true) ? 0 : 1;
    }
  }

  Grid::Table<Point> points_{};
  Grid::Table<bool> listed_{};
  std::size_t size_ = 0;
};

/// Reads out ladders as the networks were trained to see them, shortcuts and limits included: a
/// truer answer would be the wrong input. Suicide is illegal, and of all ko rules only the simple
/// one applies. The order of the moves matters too, since a reading gives up after so many.
class LadderReader {
 public:
  /// For the chain of `stone`. `target` is working space, and `grid` is left as it was found.
  LadderReader(Grid& grid, Target& target, Point stone, LadderLimits limits)
      : grid_(grid),
        target_(target),
        defender_(grid.at(stone)),
        attacker_(opponent(defender_)),
        limits_(limits) {
    target.start(grid, stone);
  }

  Verdict read(Liberties liberties) {
    const auto [a, b] = liberties;
    if (b == no_point) return is_caught(a) ? 1 : 0;
    return (is_caught_by(a, b) ? 1 : 0) | (is_caught_by(b, a) ? 2 : 0);
  }

 private:
  /// Bounds on the liberties of a defender's stone, from its neighbours alone.
  struct Prospect {
    int least = 0;
    int most = 0;
  };

  /// Where to look for an attacker's chain in atari: by default, everywhere beside the target. If
  /// the defender's last turn left none, only at the two moves since and the points newly listed.
  struct Suspects {
    std::size_t listed_from = 0;
    Point extension = no_point;
    Point atari = no_point;
  };

  /// Plays a stone, and takes it back once `judge` has seen the result.
  template <class Judge>
  bool try_move(Color color, Point point, Judge judge) {
    const std::size_t time = grid_.time();
    const Grid::Placement placement = grid_.place(color, point);
    const bool result = placement.legal && judge(placement.ko);
    grid_.rewind(time);
    return result;
  }

  bool is_caught(Point liberty) {
    moves_ = 0;
    return defend(liberty, {}, 0) && moves_ < limits_.moves;
  }

  bool is_caught_by(Point point, Point liberty) {
    return try_move(attacker_, point, [&](Point /*ko*/) { return is_caught(liberty); });
  }

  Prospect prospect(Point point) {
    const int empty = grid_.room(point);
    if (empty >= 3) return {empty, empty};
    int captures = 0;
    int best_link = 0;
    int gains = 0;
    for (const Point next : neighbours[point]) {
      if (grid_.at(next) == attacker_ && grid_.room(next) <= 1) {
        const Grid::Survey chain = grid_.survey(next, 2);
        if (chain.liberties.size() > 1) continue;
        ++captures;
        gains += static_cast<int>(chain.stones.size());
      } else if (grid_.at(next) == defender_ && !target_.has(next)) {
        const int link = grid_.count_liberties(next, 4) - 1;
        best_link = std::max(best_link, link);
        gains += link;
      }
    }
    return {captures + std::max(empty, best_link), empty + gains};
  }

  /// Adds the moves that capture the chains of these `points`, which lie beside the target.
  void find_captures(std::span<const Point> points, std::uint64_t since, Points& found) {
    for (const Point point : points) {
      if (grid_.at(point) != attacker_ || grid_.room(point) > 1 || grid_.was_reached(point, since))
        continue;
      const Grid::Survey chain = grid_.survey(point, 2);
      if (chain.liberties.size() == 1) found.add(chain.liberties[0]);
    }
  }

  /// The moves that capture a chain beside the target.
  Points captures(const Suspects& suspects) {
    Points found;
    const std::uint64_t start = grid_.walks();
    find_captures(target_.points().subspan(suspects.listed_from), start, found);
    if (suspects.listed_from == 0) return found;
    find_captures(neighbours[suspects.extension], start, found);
    find_captures({&suspects.atari, 1}, start, found);
    return found;
  }

  /// Whether the target, which has one `liberty`, is caught though its owner is to move.
  bool defend(Point liberty, const Suspects& suspects, int depth) {
    if (depth >= limits_.depth) return true;
    const Prospect extension = prospect(liberty);
    if (extension.least >= 3) return false;
    Points moves = captures(suspects);
    moves.remove(liberty);
    if (!moves.any())
      return extension.most <= 1 || !escapes_by(liberty, {target_.points().size(), liberty}, depth);
    for (Point point = moves.first(); point != no_point; point = moves.first()) {
      if (escapes_by(point, {}, depth)) return false;
      moves.remove(point);
    }
    return !escapes_by(liberty, {}, depth);
  }

  bool escapes_by(Point point, const Suspects& suspects, int depth) {
    return try_move(defender_, point, [&](Point ko) {
      if (++moves_ >= limits_.moves) return true;
      const std::size_t size = target_.points().size();
      if (target_.has(point)) target_.extend(grid_, point);
      const bool caught = attack(ko, suspects, depth + 1);
      target_.truncate(size);
      return !caught;
    });
  }

  /// Whether the attacker, who is to move, catches the target.
  bool attack(Point ko, const Suspects& suspects, int depth) {
    if (depth >= limits_.depth) return true;
    int count = 0;
    std::uint32_t last_two = 0;
    for (const Point point : target_.points()) {
      const bool is_liberty = grid_.at(point) == Color::none;
      last_two = is_liberty ? last_two << 16 | point : last_two;
      count += is_liberty ? 1 : 0;
    }
    if (count != 2) return count < 2;
    const Point a = last_two >> 16;
    const Point b = last_two & 0xFFFF;
    return attack_either(std::min(a, b), std::max(a, b), ko, suspects, depth);
  }

  bool attack_either(Point a, Point b, Point ko, const Suspects& suspects, int depth) {
    const int room_a = grid_.room(a);
    const int room_b = grid_.room(b);
    if (room_a + room_b == 0 && is_costly_ko(a) && is_costly_ko(b) && !captures({}).any())
      return true;
    const bool is_forced =
        std::max(room_a, room_b) >= 3 && std::ranges::count(neighbours[a], b) == 0;
    if (is_forced && std::min(room_a, room_b) >= 3) return false;
    if (is_forced ? room_b >= 3 : is_more_urgent(b, a)) std::swap(a, b);
    return (a != ko && catches_by(a, b, suspects, depth)) ||
           (!is_forced && b != ko && catches_by(b, a, suspects, depth));
  }

  /// What the attacker captures never touches the target, so the other `liberty` is its last.
  bool catches_by(Point point, Point liberty, Suspects suspects, int depth) {
    suspects.atari = point;
    return try_move(attacker_, point, [&](Point ko) {
      if (++moves_ >= limits_.moves) return false;
      return ko != no_point ? depth + 1 >= limits_.depth : defend(liberty, suspects, depth + 1);
    });
  }

  /// A ko for the attacker that the defender cannot afford to fill.
  bool is_costly_ko(Point point) {
    return try_move(attacker_, point, [](Point ko) { return ko != no_point; }) &&
           try_move(defender_, point,
                    [&](Point /*ko*/) { return grid_.count_liberties(point, 3) <= 2; });
  }

  bool is_more_urgent(Point point, Point other) {
    // A link to five liberties makes a gain of 8 or more, so any lower gain is exact. Large chains
    // need counting out only to compare two such gains.
    const int rough = gain(point, 5);
    const int other_rough = gain(other, 5);
    if (std::min(rough, other_rough) < 8) return rough > other_rough;
    return gain(point, INT_MAX) > gain(other, INT_MAX);
  }

  /// What the defender would get by playing on its liberty `point`, in half liberties.
  int gain(Point point, int enough) {
    int sum = 2 * grid_.room(point);
    for (const Point next : neighbours[point]) {
      if (grid_.at(next) != defender_) continue;
      const int count = target_.has(next) ? 2 : grid_.count_liberties(next, enough);
      sum += count > 1 ? 2 * count - 3 : 0;
    }
    return sum;
  }

  Grid& grid_;
  Target& target_;
  Color defender_;
  Color attacker_;
  LadderLimits limits_;
  int moves_ = 0;
};

}  // namespace hornbeam::katago::detail
