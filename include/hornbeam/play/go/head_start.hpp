#pragma once

#include <algorithm>
#include <cmath>

#include "hornbeam/games/go/position.hpp"

namespace hornbeam::go {

/// The points by which handicap and komi put Black ahead at the start. As in KataGo, a komi of 7 is
/// fair, and a stone is worth 15 points of area or 14 of territory.
inline float head_start(const Position& position) {
  const Rules& rules = position.rules();
  const int extra = std::max(position.handicap() - 1, 0);
  const int bonus = detail::handicap_points(rules, position.handicap());
  return static_cast<float>(extra * (rules.scoring == Scoring::area ? 15 : 14) - bonus + 7) -
         position.komi();
}

/// KataGo's dynamic playout doubling advantage. Whoever starts behind is taken for the stronger
/// player, so that it fights on rather than play as if all were lost; and less so as it catches up.
class DynamicAdvantage {
 public:
  /// White's, for the next search. `per_point` is the most for each point of the head start.
  [[nodiscard]] float for_white(const Position& position, float per_point) const {
    const float lead = head_start(position);
    return std::copysign(std::max(most(position, per_point) - given_up_, 0.0f), lead) + 0.0f;
  }

  /// Takes what a search found for the player to move. It aims at a win rate of 5% to 25%.
  void observe(const Position& position, const Value& value, float per_point) {
    const int behind = head_start(position) >= 0 ? 1 : 0;
    const float chances = Values::cross(value, position.to_move(), behind).win_minus_loss;
    const float change = chances > -0.5f ? step : chances < -0.9f ? -step : 0;
    given_up_ = std::clamp(given_up_ + change, 0.0f, most(position, per_point));
  }

 private:
  static constexpr float step = 0.125f;

  /// A point counts for more on a small board. The networks were not trained beyond 2.75.
  static float most(const Position& position, float per_point) {
    if (std::min(position.width(), position.height()) <= 7) return 0;
    const float scale =
        std::pow(361.0f / static_cast<float>(position.width() * position.height()), 0.75f);
    const float excess = std::abs(head_start(position)) - std::max(4 / scale, 2.0f);
    return step * std::round(std::clamp(per_point * excess * scale, 0.0f, 2.75f) / step);
  }

  float given_up_ = 0;
};

}  // namespace hornbeam::go
