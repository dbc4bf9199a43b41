#pragma once

#include <cmath>
#include <cstddef>
#include <limits>
#include <span>

namespace hornbeam {

/// How one entrant of a series did. A game's score is the plain sum of its rewards and its outcome.
struct MeanScore {
  std::size_t games = 0;
  double mean = 0;
  /// The 95% interval of the mean, by Student's t over the rotations. It needs two of them.
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
  std::size_t wins = 0;  ///< The games in which it scored more than every other entrant.
};

namespace detail {

/// The 97.5% quantile of Student's t, by Fisher's expansion: within 0.2% from 3 degrees of freedom.
inline double student_t_975(std::size_t degrees) {
  if (degrees <= 2) return degrees == 1 ? 12.7062 : 4.3027;
  const double x = 1 / static_cast<double>(degrees);
  return 1.959964 + x * (2.372271 + x * (2.822499 + x * (2.555850 + x * 1.589534)));
}

/// Of independent samples, at least one.
inline MeanScore mean_with_interval(std::span<const double> samples) {
  const auto count = static_cast<double>(samples.size());
  MeanScore score;
  for (const double sample : samples) score.mean += sample;
  score.mean /= count;
  if (samples.size() < 2) return score;
  double squares = 0;
  for (const double sample : samples) squares += (sample - score.mean) * (sample - score.mean);
  const double radius =
      student_t_975(samples.size() - 1) * std::sqrt(squares / (count - 1) / count);
  score.low = score.mean - radius;
  score.high = score.mean + radius;
  return score;
}

}  // namespace detail
}  // namespace hornbeam
