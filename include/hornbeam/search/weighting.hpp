#pragma once

#include <cmath>
#include <numbers>
#include <span>

#include "hornbeam/search/selection.hpp"

// KataGo's ways of weighting a node's moves in its value. Each is the hook `weigh` of rule.hpp,
// which the options of `Recompute` call as they would a rule's.
namespace hornbeam {

/// Takes weight from moves that are worse than the more probable ones before them, and have far
/// more of it than their prior explains: virtual loss or noise sent those playouts, not merit.
struct NoisePruning {
  float scale = 0.15f;  ///< The loss of utility at which 1/e of the excess is left.

  void weigh(std::span<ChildStats> moves) const {
    float weight = 0;
    float prior = 0;
    float utility_sum = 0;
    for (ChildStats& move : moves) {
      if (weight > 0 && prior > 0) {
        const float gap = utility_sum / weight - move.utility;
        const float fair = 2 * weight * move.prior / prior;
        if (gap > 0 && move.weight > fair) {
          move.weight = fair + (move.weight - fair) * std::exp(-gap / scale);
        }
      }
      weight += move.weight;
      prior += move.prior;
      utility_sum += move.weight * move.utility;
    }
  }
};

/// Shifts weight from moves that are clearly below the mean to the others. The total stays.
struct ValueWeighting {
  float exponent = 0.25f;

  void weigh(std::span<ChildStats> moves) const {
    if (moves.size() < 2) return;
    float before = 0;
    float utility_sum = 0;
    for (const ChildStats& move : moves) {
      before += move.weight;
      utility_sum += move.weight * move.utility;
    }
    float after = 0;
    for (ChildStats& move : moves) {
      const float z =
          (move.utility - utility_sum / before) * std::sqrt(1.5f * std::sqrt(move.weight));
      const float chance = student_t3(z) + 1e-4f;
      // KataGo's exponent, at a fraction of the cost.
      after += move.weight *=
          exponent == 0.25f ? std::sqrt(std::sqrt(chance)) : std::pow(chance, exponent);
    }
    for (ChildStats& move : moves) move.weight *= before / after;
  }

 private:
  /// The distribution function of Student's t with three degrees of freedom.
  static float student_t3(float z) {
    const float x = z * std::numbers::inv_sqrt3_v<float>;
    return 0.5f + std::numbers::inv_pi_v<float> * (x / (1 + x * x) + std::atan(x));
  }
};

}  // namespace hornbeam
