#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hornbeam/core/error.hpp"
#include "hornbeam/core/number_text.hpp"
#include "hornbeam/core/random.hpp"
#include "hornbeam/play/match/schedule.hpp"

namespace hornbeam {

/// A constant to tune.
struct Tunable {
  std::string name{};
  double start = 0;
  double least = 0;
  double most = 1;
  /// The two sides play with this much more and less. It should cost 10 to 20 Elo at the optimum:
  /// a smaller step is lost in the games' luck.
  double step = (most - least) / 8;
};

/// Simultaneous perturbation stochastic approximation (Spall, 1992), as a match between two players
/// who stand on opposite sides of the present values. Each game moves these towards its winner's.
///
/// Nothing depends on how many games there are to be, and the same games in the same order give the
/// same values. So a run is resumed, or made longer, by adding its games again.
class Spsa {
 public:
  using Values = std::vector<double>;  ///< One for each tunable.

  explicit Spsa(std::vector<Tunable> tunables, std::uint64_t seed = 0)
      : tunables_(std::move(tunables)), seed_(seed) {
    if (tunables_.empty()) throw Error("there is nothing to tune");
    for (const Tunable& tunable : tunables_) {
      check(tunable);
      path_.front().push_back(tunable.start);
    }
  }

  /// Those of the first and of the second player in the game of this number.
  [[nodiscard]] std::array<Values, 2> sides(std::size_t game) const {
    return {moved(game, 1), moved(game, -1)};
  }

  void add(const PlayedGame& game) {
    if (std::abs(game.result) > 1)
      throw Error("game " + std::to_string(game.number) + ": a result is 1, 0 or -1");
    // Spall's exponent. At first a win is worth a tenth of a step, and after 2,000 games a
    // sixtieth.
    const double gain = 0.1 / std::pow(1 + static_cast<double>(games()) / 100, 0.602);
    path_.push_back(moved(game.number, gain * game.result));
  }

  /// The mean of the later half of the path, which is less noisy than its end.
  [[nodiscard]] Values estimate() const {
    const std::span later = std::span(path_).subspan(path_.size() / 2);
    Values mean(tunables_.size());
    for (std::size_t i = 0; i < mean.size(); ++i) {
      for (const Values& values : later) mean[i] += values[i];
      mean[i] = within(tunables_[i], mean[i] / static_cast<double>(later.size()));
    }
    return mean;
  }

  [[nodiscard]] std::size_t games() const { return path_.size() - 1; }
  [[nodiscard]] const std::vector<Tunable>& tunables() const { return tunables_; }
  /// The values at the start, and after each game.
  [[nodiscard]] const std::vector<Values>& path() const { return path_; }

 private:
  static void check(const Tunable& tunable) {
    const auto& [name, start, least, most, step] = tunable;
    if (!(least < most) || !std::isfinite(most - least))
      throw Error(name + ": needs a finite range, with `least` below `most`");
    if (!(least <= start && start <= most)) {
      throw Error(name + ": starts at " + detail::number_text(start) + ", outside its range from " +
                  detail::number_text(least) + " to " + detail::number_text(most));
    }
    if (!(step > 0 && step <= most - least))
      throw Error(name + ": needs a step above 0, and at most as long as its range");
  }

  static double within(const Tunable& tunable, double value) {
    return std::clamp(value, tunable.least, tunable.most);
  }

  /// Both games of a pair go in the same direction, so that the opening's bias cancels.
  [[nodiscard]] Values moved(std::size_t game, double steps) const {
    Random random(combined_hash(seed_, game / 2, 's'));
    Values values = path_.back();
    for (std::size_t i = 0; i < values.size(); ++i) {
      const double sign = random.below(2) == 0 ? 1 : -1;
      values[i] = within(tunables_[i], values[i] + sign * steps * tunables_[i].step);
    }
    return values;
  }

  std::vector<Tunable> tunables_;
  std::uint64_t seed_;
  std::vector<Values> path_ = std::vector<Values>(1);
};

}  // namespace hornbeam
