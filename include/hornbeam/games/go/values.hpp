#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace hornbeam::go {

/// How a game ended.
struct Outcome {
  float white_margin = 0;  ///< White's points less Black's, with komi.
  bool no_result = false;  ///< A long cycle, such as a triple ko, voided the game.

  /// 1, 0 or -1, for player 0 (Black) or 1 (White).
  [[nodiscard]] constexpr float value_for(int player) const {
    return white_margin == 0 ? 0.0f : (white_margin > 0) == (player == 1) ? 1.0f : -1.0f;
  }

  friend constexpr bool operator==(const Outcome&, const Outcome&) = default;
};

/// What a position is worth to the player to move. An evaluator leaves the utility to `Values`.
struct Value {
  float win_minus_loss = 0;
  float no_result = 0;
  float score_mean = 0;  ///< The expected final margin.
  float score_mean_sq = 0;
  float lead = 0;  ///< The komi that would make the game even.
  float utility = 0;
  float utility_sq = 0;   ///< Its mean gives the variance that a confidence bound needs.
  float value_error = 0;  ///< How far a short search is expected to move `win_minus_loss`...
  float score_error = 0;  ///< ...and `score_mean`; both 0 where an evaluator has no estimate.

  [[nodiscard]] constexpr float winrate() const { return (1 + win_minus_loss) / 2; }
  [[nodiscard]] float score_stdev() const {
    return std::sqrt(std::max(0.0f, score_mean_sq - score_mean * score_mean));
  }
};

namespace detail {

/// The mean of (2/pi) atan(X) for a normal X, to about 1e-4, from a table whose coordinates map all
/// means and deviations into the unit square.
class SmoothedAtan {
 public:
  SmoothedAtan() {
    // (2/pi) atan(x) is the mean of erf(x w / sqrt 2) over a half-normal w, and the mean of that
    // over X is again an erf. In log w the integrand is smooth, so a plain sum converges fast.
    constexpr double step = 0.35;
    for (int node = -32; node <= 5; ++node) {
      const double w = std::exp(node * step);
      const double weight = step * w * std::exp(-w * w / 2) * std::sqrt(2 / std::numbers::pi);
      for (int row = 0; row <= rows; ++row) {
        const double stdev = row / (rows + 1e-6 - row);
        const double slope = w * std::sqrt((1 + stdev * stdev) / (2 + 2 * stdev * stdev * w * w));
        for (int column = 0; column <= columns; ++column) {
          const double ratio = column / (columns + 1e-6 - column);
          table_[row][column] += static_cast<float>(weight * std::erf(ratio * slope));
        }
      }
    }
  }

  float operator()(float mean, float stdev) const {
    const float size = std::abs(mean);
    const float u = columns * size / (size + std::sqrt(1 + stdev * stdev));
    const float v = rows * stdev / (1 + stdev);
    if (!std::isfinite(u + v)) return u + v;
    const int column = std::min(static_cast<int>(u), columns - 1);
    const int row = std::min(static_cast<int>(v), rows - 1);
    const auto along = [&](const auto& line) {
      return line[column] + (u - column) * (line[column + 1] - line[column]);
    };
    const float low = along(table_[row]);
    return std::copysign(low + (v - row) * (along(table_[row + 1]) - low), mean);
  }

 private:
  static constexpr int rows = 32;
  static constexpr int columns = 64;

  std::array<std::array<float, columns + 1>, rows + 1> table_{};
};

inline float smoothed_atan(float mean, float stdev) {
  if (stdev == 0) return mean == 0 ? 0 : std::atan(mean) * (2 / std::numbers::pi_v<float>);
  static const SmoothedAtan table;
  return table(mean, stdev);
}

}  // namespace detail

/// KataGo's utility: mostly winning, but also points, above all those near the expected score.
struct Values {
  using Value = go::Value;
  using Outcome = go::Outcome;

  float win_factor = 1;
  float static_score_factor = 0.1f;   ///< For points on a wide scale around an even score.
  float dynamic_score_factor = 0.3f;  ///< For points on a narrow scale around `center`.
  float center = 0;                   ///< A margin for White.
  float board_scale = 19;             ///< The square root of the number of points.
  float dynamic_scale = 0.75f;        ///< The narrow scale, as a share of `board_scale`.
  float no_result_utility = 0;        ///< For White.

  /// These settings for a board on which White is expected to win by `white_score`.
  [[nodiscard]] Values centered(int width, int height, float white_score = 0) const {
    Values values = *this;
    values.board_scale = std::sqrt(static_cast<float>(width * height));
    const float reach = dynamic_scale * values.board_scale;
    values.center = std::clamp(0.8f * white_score, white_score - reach, white_score + reach);
    return values;
  }

  /// Utilities lie within this distance of 0.
  [[nodiscard]] float utility_radius() const {
    return std::max(win_factor, std::abs(no_result_utility)) + static_score_factor +
           dynamic_score_factor;
  }

  /// For a saved tree: what shows only at larger scores than it tries the model on.
  [[nodiscard]] std::array<float, 3> sampled_settings() const {
    return {static_score_factor, dynamic_score_factor, dynamic_scale};
  }

  [[nodiscard]] Value of_outcome(const Outcome& outcome, int player) const {
    const float margin = player == 1 ? outcome.white_margin : -outcome.white_margin;
    return of_evaluation({.win_minus_loss = outcome.value_for(player),
                          .no_result = outcome.no_result ? 1.0f : 0.0f,
                          .score_mean = margin,
                          .score_mean_sq = margin * margin,
                          .lead = margin},
                         player);
  }

  [[nodiscard]] Value of_evaluation(Value value, int player) const {
    const float sign = player == 1 ? 1 : -1;
    const float stdev = value.score_stdev();
    const auto points = [&](float from, float scale) {
      const float unit = 1 / (scale * board_scale);
      return detail::smoothed_atan((value.score_mean - from) * unit, stdev * unit);
    };
    value.utility = win_factor * value.win_minus_loss + sign * no_result_utility * value.no_result +
                    static_score_factor * points(0, static_scale) +
                    dynamic_score_factor * points(sign * center, dynamic_scale);
    value.utility_sq = value.utility * value.utility;
    return value;
  }

  static Value cross(Value value, int from, int to) {
    const float sign = from == to ? 1 : -1;
    value.win_minus_loss *= sign;
    value.score_mean *= sign;
    value.lead *= sign;
    value.utility *= sign;
    return value;
  }

  static float utility(const Value& value, int /*player*/) { return value.utility; }

  static Value shifted(Value value, float change) {
    value.utility += change;
    value.utility_sq = value.utility * value.utility;
    return value;
  }

  /// How far a short search is expected to move the utility of one evaluation.
  [[nodiscard]] float uncertainty(const Value& value, int player) const {
    const auto slope = [&](float from, float scale) {
      const float width = scale * board_scale;
      const float offset = value.score_mean - from;
      return 2 / std::numbers::pi_v<float> * width / (width * width + offset * offset);
    };
    return win_factor * value.value_error +
           value.score_error *
               (static_score_factor * slope(0, static_scale) +
                dynamic_score_factor * slope(player == 1 ? center : -center, dynamic_scale));
  }

 private:
  static constexpr float static_scale = 2;
};

}  // namespace hornbeam::go
