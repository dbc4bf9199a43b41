#pragma once

#include "hornbeam/games/go/board.hpp"
#include "hornbeam/games/go/rules.hpp"

namespace hornbeam::go::detail {

/// Whether two of the `regions` have no `needed` point but those `beside` a chain.
inline bool has_two_vital(const Points& beside, const Points& regions, const Points& needed) {
  const Points touched = beside & regions & needed;
  if (!touched.any() || touched.is_single()) return false;
  const Points vital = touched - (needed - beside).flood(regions);
  return vital.any() && (vital - Points::of(vital.first()).flood(regions)).any();
}

/// Benson's algorithm: the stones of `color` that cannot be captured even if it always passes.
inline Points pass_alive_stones(const Board& board, Color color, bool suicide) {
  const Points& own = board.stones(color);
  const Points others = board.all() - own;
  // A region is vital to a chain that touches all of these points in it.
  const Points needed = suicide ? others : board.empty();
  const Points beside_own = own.around();
  Points regions = others - (needed - beside_own).flood_far(others);
  if (!regions.any()) return {};
  // A chain that fails spoils its regions at once, and most often none is left after a few chains.
  // Lone stones that touch too few points of any region fail first, all together.
  regions -= (own - beside_own - regions.around_twice()).around().flood(regions);
  Points alive;
  for (Points open = regions.around() & own; open.any(); open = (regions.around() & own) - alive) {
    const Points chain = Points::of(open.first()).flood_far(own);
    const Points beside = chain.around();
    if (has_two_vital(beside, regions, needed)) {
      alive |= chain;
      continue;
    }
    const Points spoilt = beside.flood(regions);
    regions -= spoilt;
    alive -= spoilt.around().flood(alive);
  }
  return alive;
}

/// The pass-alive stones, and the regions among them in which the opponent cannot live.
inline Points pass_alive_area(const Board& board, Color color, bool suicide) {
  Points area = pass_alive_stones(board, color, suicide);
  if (!area.any()) return area;
  const Points& own = board.stones(color);
  const Points others = board.all() - own;
  const Points unspoilt = others - (own - area).around().flood_far(others);
  const Points interior = others - own.around();
  unspoilt.for_each_part(unspoilt, [&](const Points& region) {
    const bool invaded = (region & board.stones(opponent(color))).any();
    if (!invaded || (region & interior).count() <= 1) area |= region;
  });
  return area;
}

/// Tromp-Taylor areas, except that stones inside a pass-alive area count as captured.
inline Sides area_map(const Board& board, bool suicide) {
  Sides area{pass_alive_area(board, Color::black, suicide),
             pass_alive_area(board, Color::white, suicide)};
  const Points settled = area[0] | area[1];
  for (const Color color : {Color::black, Color::white}) {
    if (!board.stones(color).any()) continue;
    const Points contested = board.stones(opponent(color)).around().flood_far(board.empty());
    area[player_of(color)] |= (board.stones(color) | (board.empty() - contested)) - settled;
  }
  return area;
}

/// The points that each player is credited with.
struct ScoringMap {
  Sides owned{};
  int white_tax = 0;  ///< What White pays for its groups, less what Black pays.

  [[nodiscard]] int white_lead() const { return owned[1].count() - owned[0].count() - white_tax; }
};

/// Under territory scoring, only the stones among `countable` count when they are in seki.
inline ScoringMap scoring_map(const Board& board, const Rules& rules, const Sides& countable) {
  const Sides area = area_map(board, rules.suicide);
  if (rules.scoring == Scoring::area && rules.tax == Tax::none) return {area};
  const Points beside_neutral = (board.all() - area[0] - area[1]).around();
  ScoringMap map;
  for (const Color color : {Color::black, Color::white}) {
    const Points& own = area[player_of(color)];
    const Points seki = (beside_neutral | board.in_atari(color, own)).flood(own);
    const Points independent = own - seki;
    Points& owned = map.owned[player_of(color)] = independent;
    if (rules.scoring == Scoring::area) owned |= seki & board.stones(color);
    if (rules.tax == Tax::none) owned |= seki - board.stones(color);
    if (rules.tax != Tax::all) continue;
    independent.for_each_part(independent, [&](const Points& /*group*/) {
      map.white_tax += color == Color::white ? 2 : -2;
    });
  }
  if (rules.scoring == Scoring::area) return map;
  const Points taken = map.owned[0] | map.owned[1];
  for (const int player : {0, 1}) {
    map.owned[player] |= (board.stones()[player] & countable[player]) - taken;
  }
  return map;
}

}  // namespace hornbeam::go::detail
