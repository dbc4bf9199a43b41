#pragma once

#include <algorithm>
#include <cstddef>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "hornbeam/games/go/position.hpp"

/// The rules once more, slowly and literally, with no bit sets, hashes or undo.
namespace naive {

using namespace hornbeam::go;
using Set = std::set<int>;

inline char other(char color) { return color == 'X' ? 'O' : 'X'; }

struct Grid {
  int width = 0;
  std::string cells{};

  static Grid of(const Position& position) {
    Grid grid{position.width()};
    for (int i = 0; i < position.width() * position.height(); ++i) {
      grid.cells += "XO."[static_cast<int>(position.at(Move::at(i % grid.width, i / grid.width)))];
    }
    return grid;
  }

  [[nodiscard]] int size() const { return static_cast<int>(cells.size()); }

  [[nodiscard]] std::vector<int> adjacent(int p) const {
    std::vector<int> points;
    if (p >= width) points.push_back(p - width);
    if (p % width > 0) points.push_back(p - 1);
    if (p % width < width - 1) points.push_back(p + 1);
    if (p + width < size()) points.push_back(p + width);
    return points;
  }

  /// The connected points from `p` whose contents are among `kinds`.
  [[nodiscard]] Set part(int p, const std::string& kinds) const {
    Set found{p};
    for (std::vector<int> open{p}; !open.empty();) {
      const int at = open.back();
      open.pop_back();
      for (const int next : adjacent(at)) {
        if (kinds.find(cells[next]) != std::string::npos && found.insert(next).second)
          open.push_back(next);
      }
    }
    return found;
  }

  [[nodiscard]] std::set<Set> parts(const std::string& kinds) const {
    std::set<Set> all;
    Set seen;
    for (int p = 0; p < size(); ++p) {
      if (kinds.find(cells[p]) == std::string::npos || seen.contains(p)) continue;
      const Set found = part(p, kinds);
      seen.insert(found.begin(), found.end());
      all.insert(found);
    }
    return all;
  }

  [[nodiscard]] Set beside(const Set& points, char kind) const {
    Set found;
    for (const int p : points) {
      for (const int next : adjacent(p)) {
        if (cells[next] == kind) found.insert(next);
      }
    }
    return found;
  }

  [[nodiscard]] Set chain(int p) const { return part(p, {cells[p]}); }
  [[nodiscard]] Set liberties(int p) const { return beside(chain(p), '.'); }
  [[nodiscard]] bool in_atari(int p) const { return liberties(p).size() == 1; }

  /// Returns the ko point, or -1. After a suicide `p` is empty.
  int place(int p, char color) {
    cells[p] = color;
    Set captured;
    for (const int next : beside({p}, other(color))) {
      if (liberties(next).empty()) captured.merge(chain(next));
    }
    for (const int stone : captured) cells[stone] = '.';
    if (liberties(p).empty()) {
      for (const int stone : chain(p)) cells[stone] = '.';
      return -1;
    }
    return captured.size() == 1 && chain(p).size() == 1 && in_atari(p) ? *captured.begin() : -1;
  }

  /// The stone that a move at `p` would capture as a ko, or -1.
  [[nodiscard]] int ko_capture(int p, char color) const {
    std::vector<int> weak;
    for (const int next : adjacent(p)) {
      if (cells[next] != other(color)) return -1;
      if (in_atari(next)) weak.push_back(next);
    }
    return cells[p] == '.' && weak.size() == 1 && chain(weak[0]).size() == 1 ? weak[0] : -1;
  }
};

/// Gives `color` its pass-alive chains and the regions that they secure.
inline void add_pass_alive(const Grid& grid, char color, bool suicide, std::string& area) {
  std::set<Set> chains = grid.parts({color});
  if (chains.empty()) return;
  std::set<Set> regions = grid.parts({'.', other(color)});
  const auto touches = [&](int p, const Set& chain) {
    return std::ranges::any_of(grid.adjacent(p), [&](int next) { return chain.contains(next); });
  };
  for (bool changed = true; changed;) {
    changed = false;
    for (const Set& chain : std::set(chains)) {
      const auto is_vital = [&](const Set& region) {
        return std::ranges::all_of(
            region, [&](int p) { return (!suicide && grid.cells[p] != '.') || touches(p, chain); });
      };
      if (std::ranges::count_if(regions, is_vital) >= 2) continue;
      changed = chains.erase(chain) > 0;
      std::erase_if(regions, [&](const Set& region) {
        return std::ranges::any_of(region, [&](int p) { return touches(p, chain); });
      });
    }
  }
  for (const Set& region : regions) {
    const auto invaders =
        std::ranges::count_if(region, [&](int p) { return grid.cells[p] != '.'; });
    const auto interior =
        std::ranges::count_if(region, [&](int p) { return grid.beside({p}, color).empty(); });
    if (invaders == 0 || interior <= 1) chains.insert(region);
  }
  for (const Set& points : chains) {
    for (const int p : points) area[p] = color;
  }
}

inline Grid area_map(const Grid& grid, bool suicide) {
  Grid area{grid.width, std::string(grid.size(), '.')};
  for (const char color : {'X', 'O'}) add_pass_alive(grid, color, suicide, area.cells);
  for (const char color : {'X', 'O'}) {
    if (grid.parts({color}).empty()) continue;
    for (const Set& region : grid.parts({'.', other(color)})) {
      if (std::ranges::any_of(region, [&](int p) { return grid.cells[p] != '.'; })) continue;
      for (const int p : region) area.cells[p] = area.cells[p] == '.' ? color : area.cells[p];
    }
  }
  for (int p = 0; p < grid.size(); ++p)
    area.cells[p] = area.cells[p] == '.' ? grid.cells[p] : area.cells[p];
  return area;
}

struct Game {
  using State = std::tuple<std::string, char, Set>;

  explicit Game(const Position& start)
      : grid(Grid::of(start)), rules(start.rules()), komi(start.komi()) {}

  Grid grid;
  Rules rules;
  float komi;
  char player = 'X';
  int ko = -1;
  int phase = 0;
  int passes = 0;
  bool button = rules.button;
  bool over = false;
  bool no_result = false;
  Set marks{};
  std::string settled{};
  std::set<std::tuple<std::string, char, int>> records{};
  std::set<State> passed_from{};
  std::vector<State> states{state(grid, player)};

  [[nodiscard]] bool superko() const { return rules.ko != Ko::simple && phase == 0; }
  [[nodiscard]] State state(const Grid& stones, char to_move) const {
    return {stones.cells, phase == 0 && rules.ko == Ko::positional ? '.' : to_move, marks};
  }

  /// The marked stone that a move at `p` would release, or -1.
  [[nodiscard]] int pass_for_ko(int p) const {
    const bool is_lone = grid.cells[p] == other(player) && grid.chain(p).size() == 1;
    const int stone = is_lone && grid.in_atari(p) ? p : grid.ko_capture(p, player);
    return marks.contains(stone) ? stone : -1;
  }

  [[nodiscard]] bool is_legal(int p) const {
    if (phase > 0 && pass_for_ko(p) >= 0) return true;
    if (grid.cells[p] != '.' || p == ko || records.contains({grid.cells, player, p})) return false;
    Grid next = grid;
    next.place(p, player);
    if (next.cells[p] == '.' && (!rules.suicide || next.cells == grid.cells)) return false;
    return !superko() || std::ranges::count(states, state(next, other(player))) == 0;
  }

  void play(int p) {
    over = no_result = false;
    ko = -1;
    if (p == grid.size()) return pass();
    passes = 0;
    if (phase > 0 && pass_for_ko(p) >= 0) {
      marks.erase(pass_for_ko(p));
    } else {
      const std::string before = grid.cells;
      const int made = grid.place(p, player);
      if (phase == 0) ko = made;
      std::erase_if(marks, [&](int stone) { return grid.cells[stone] == '.'; });
      if (phase > 0 && made >= 0) {
        marks.insert(p);
        records.insert({before, player, p});
      }
      if (rules.scoring == Scoring::territory && phase < 2) komi += player == 'X' ? 1 : -1;
    }
    player = other(player);
    states.push_back(state(grid, player));
    over = no_result = !superko() && std::ranges::count(states, states.back()) >= 3;
  }

  void pass() {
    bool ends = false;
    if (button || !superko()) states.clear();
    if (button) {
      button = false;
      komi += player == 'O' ? 0.5f : -0.5f;
    } else {
      const bool repeats = !passed_from.insert(state(grid, player)).second && !superko();
      ends = ++passes >= 2 || repeats;
    }
    player = other(player);
    over = ends && (rules.scoring == Scoring::area || phase == 2);
    if (ends && !over) {
      if (++phase == 2) settled = grid.cells;
      passes = 0;
      marks.clear();
      records.clear();
      passed_from.clear();
      states.clear();
    }
    states.push_back(state(grid, player));
  }

  [[nodiscard]] float white_margin() const {
    const Grid area = area_map(grid, rules.suicide);
    const bool by_area = rules.scoring == Scoring::area;
    std::string owners(grid.size(), '.');
    float margin = komi + (!button ? 0 : player == 'O' ? 0.5f : -0.5f);
    for (const char color : {'X', 'O'}) {
      for (const Set& component : area.parts({color})) {
        const bool seki =
            !area.beside(component, '.').empty() || std::ranges::any_of(component, [&](int p) {
              return grid.cells[p] == color && grid.in_atari(p);
            });
        if (!seki && rules.tax == Tax::all) margin += color == 'X' ? 2 : -2;
        for (const int p : component) {
          if (!seki || (grid.cells[p] == color ? by_area : rules.tax == Tax::none))
            owners[p] = color;
        }
      }
    }
    for (int p = 0; p < grid.size(); ++p) {
      if (!by_area && owners[p] == '.' && (phase < 2 || settled[p] == grid.cells[p]))
        owners[p] = grid.cells[p];
    }
    return margin + std::ranges::count(owners, 'O') - std::ranges::count(owners, 'X');
  }
};

}  // namespace naive
