#include "engines/go/commands/agreement.hpp"

#include <cmath>

#include "hornbeam/play/go/counting.hpp"

namespace hornbeam::go_engine {
namespace {

/// Of the stones of `counted`, those are dead that are named, or that no longer stand in `later`.
float margin_without(const go::Position& counted, const go::Position& later,
                     const std::vector<go::Move>& dead) {
  const int width = counted.width();
  std::vector<bool> named(width * counted.height());
  for (const go::Move stone : dead) named[stone.index(width, counted.height())] = true;
  std::vector<float> ownership(named.size());
  for (int i = 0; i < static_cast<int>(ownership.size()); ++i) {
    const go::Move point = go::Move::at(i % width, i / width);
    const go::Color color = counted.at(point);
    if (color == go::Color::none) continue;
    const bool lives = later.at(point) == color && !named[i];
    ownership[i] = lives == (color == counted.color_to_move()) ? 1 : -1;
  }
  return go::count_by_agreement(counted, ownership).white_margin;
}

std::optional<float> common_margin(const go::Position& counted, const go::Position& later,
                                   const DeadClaims& claims) {
  const float by_black = margin_without(counted, later, claims[0]);
  const float by_white = margin_without(counted, later, claims[1]);
  if (by_black != by_white && by_black * by_white <= 0) return std::nullopt;
  return std::abs(by_black) < std::abs(by_white) ? by_black : by_white;
}

}  // namespace

std::optional<float> agreed_margin(const go::Position& position, const DeadClaims& claims) {
  return common_margin(position, position, claims);
}

float played_out_margin(const go::Position& stopped, const go::Position& end,
                        const DeadClaims& claims) {
  // Under territory scoring a capture costs points, so the later play only shows what was dead.
  const go::Position& counted = end.rules().scoring == go::Scoring::area ? end : stopped;
  if (const std::optional<float> margin = common_margin(counted, end, claims)) return *margin;
  std::vector<go::Move> given_up;
  for (const go::Color color : {go::Color::black, go::Color::white}) {
    for (const go::Move stone : claims[go::player_of(color)]) {
      if (end.at(stone) == color) given_up.push_back(stone);
    }
  }
  return margin_without(counted, end, given_up);
}

}  // namespace hornbeam::go_engine
