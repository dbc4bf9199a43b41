#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

#include "hornbeam/core/random.hpp"
#include "hornbeam/games/go/passing.hpp"
#include "hornbeam/search/lcb.hpp"
#include "hornbeam/search/value_choice.hpp"

/// From a finished search to the move that is played, with variety or in a human's style.
namespace hornbeam::go {

/// The defaults are those of KataGo's GTP engine.
struct MoveChoice {
  float temperature = 0.1f;  ///< A move's chance goes with its selection value to the power 1 / T.
  float early_temperature = 0.5f;
  float halflife = 19;    ///< The moves in which T goes half way from early to late, on 19x19.
  float only_below = 1;   ///< T changes only the part of a chance that lies below this.
  float subtract = 0;     ///< Visits taken from each move, but at most 1/64 of the leader's.
  float prune = 1;        ///< Moves with fewer visits, and under 1/64 of the leader's, get none.
  float human_share = 0;  ///< How much of the choice follows a human policy.
  bool search_decides_pass = false;  ///< The human policy then only chooses among the stones.
  /// piKL (Jacob et al., 2022): a human move's chance falls by e for each so much utility lost.
  float pikl_lambda = 1e9f;
  /// That of the search, if it has one. Its scores then take the place of the visits and the LCB.
  std::optional<ValueChoice> by_value{};
};

/// `early` at the start of a game, going towards `late`. Small boards get there sooner.
inline float fade(const Position& position, float halflife, float early, float late) {
  const auto moves = static_cast<float>(position.move_count() + position.setup().stones.size());
  const float side = std::sqrt(static_cast<float>(position.width() * position.height()));
  return late + (early - late) * std::exp2(-moves / halflife * 19 / side);
}

namespace detail {

inline double sum_of(const std::vector<double>& numbers) {
  return std::accumulate(numbers.begin(), numbers.end(), 0.0);
}

/// Each move's visits, less those that PUCT would not have given it had it known the values: the
/// policy target pruning of Wu (2019), section 3.2.
inline std::vector<double> pruned_visits(const Report<Position>& report) {
  const auto& most = *std::ranges::max_element(report.moves, {}, &MoveReport<Position>::visits);
  std::vector<double> values;
  for (const MoveReport<Position>& move : report.moves) {
    const auto visits = static_cast<double>(move.visits);
    const double gap = most.score - (move.score - move.prior_bonus);
    const double due = gap > 0 ? std::ceil((1 + visits) * move.prior_bonus / gap - 1) : visits;
    values.push_back(most.visits == 0 ? move.prior
                     : &move == &most ? visits
                                      : std::clamp(due, 0.0, visits));
  }
  return values;
}

/// Raises the first move above each other one, and further as its confidence bound is better: by
/// the square of how much wider the other's interval would have to be, which is at most 5 times.
inline void favour_leader(std::vector<double>& values, const Report<Position>& report,
                          const LcbOptions& lcb) {
  const auto bound = [&](const MoveReport<Position>& move) {
    return lower_confidence_bound(move, move.value.utility_sq, lcb);
  };
  for (std::size_t i = 1; i < values.size(); ++i) {
    const MoveReport<Position>& move = report.moves[i];
    const double width = std::max(move.utility - bound(move), 1e-6f);
    const double lead = std::max(bound(report.moves[0]) - bound(move), 0.0f);
    const double factor =
        lcb.least_share > 1 || move.visits == 0 ? 1 : (width + lead) / (width + lead / 5);
    values[0] = std::max(values[0], factor * factor * values[i]);
  }
}

/// The visits that would give each move its score, if all had the first one's utility and prior.
/// None has more than the first, which the player may have preferred for other reasons.
inline std::vector<double> visits_by_score(const Report<Position>& report,
                                           const ValueChoice& choice) {
  const auto score =
      [scorer = choice.move_scorer({.visits = static_cast<std::uint32_t>(report.visits)})](
          const MoveReport<Position>& move) {
        return scorer({.prior = move.prior,
                       .utility = move.utility,
                       .visits = static_cast<std::uint32_t>(move.visits)});
      };
  const MoveReport<Position>& first = report.moves.front();
  std::vector<double> values;
  for (const MoveReport<Position>& move : report.moves) {
    const double deficit = std::max(score(first) - score(move), 0.0f);
    values.push_back(static_cast<double>(first.visits) * std::exp(-deficit / choice.visits));
  }
  return values;
}

/// The human policy of the report's moves, lowered where the search has found them bad.
inline std::vector<double> pikl_policy(const Report<Position>& report, const Position& position,
                                       std::span<const float> human, float lambda) {
  // A move whose visits were all weightless has none in the report, and still has its value.
  const auto is_searched = [](const MoveReport<Position>& move) {
    return move.visits > 0 || move.own_utility.has_value();
  };
  double sum = 0;
  double searched = 0;
  for (const MoveReport<Position>& move : report.moves) {
    sum += is_searched(move) ? move.utility : 0;
    searched += is_searched(move) ? 1 : 0;
  }
  std::vector<double> logits;
  for (const MoveReport<Position>& move : report.moves) {
    const double utility = is_searched(move) ? move.utility : sum / std::max(searched, 1.0);
    const float prior = human[move.move.index(position.width(), position.height())];
    logits.push_back(std::log(std::max(prior, 1e-30f)) + utility / std::max(lambda, 1e-9f));
  }
  const double greatest = std::ranges::max(logits);
  for (double& logit : logits) logit = std::exp(logit - greatest);
  return logits;
}

inline void mix_in_human(std::vector<double>& values, const Report<Position>& report,
                         std::vector<double> policy, const MoveChoice& choice) {
  const auto is_fixed = [&](std::size_t i) {
    return choice.search_decides_pass && report.moves[i].move.is_pass();
  };
  double total = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    total += is_fixed(i) ? 0 : values[i];
    if (is_fixed(i)) policy[i] = 0;
  }
  const double scale = total / std::max(sum_of(policy), 1e-300);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!is_fixed(i)) values[i] += choice.human_share * (scale * policy[i] - values[i]);
  }
}

inline std::size_t draw_index(std::vector<double> weights, double temperature, double only_below,
                              Random& random) {
  const auto best = std::ranges::max_element(weights);
  if (temperature <= 1e-4 && only_below >= 1) return best - weights.begin();
  const double knee = std::min(*best, std::max(only_below * sum_of(weights), 1e-300));
  for (double& weight : weights) {
    if (weight < knee) weight = knee * std::pow(weight / knee, 1 / temperature);
  }
  double left = random.uniform() * sum_of(weights);
  for (std::size_t i = 0; i < weights.size(); ++i) {
    left -= weights[i];
    if (left < 0) return i;
  }
  return 0;
}

}  // namespace detail

/// KataGo's `playSelectionValue` of each move of a report, whose first move leads. `human` is a
/// policy by `Move::index`, or empty.
inline std::vector<double> selection_values(const Report<Position>& report,
                                            const Position& position, const MoveChoice& choice,
                                            const LcbOptions& lcb,
                                            std::span<const float> human = {}) {
  if (report.moves.empty()) return {};
  const bool by_value = choice.by_value && report.moves.front().visits > 0;
  std::vector<double> values =
      by_value ? detail::visits_by_score(report, *choice.by_value) : detail::pruned_visits(report);
  if (!by_value) detail::favour_leader(values, report, lcb);
  const double slight = values[0] / 64;
  for (double& value : values) {
    const bool is_pruned = value < std::min<double>(choice.prune, slight);
    value = is_pruned ? 0 : std::max(value - std::min<double>(choice.subtract, slight), 0.0);
  }
  if (choice.human_share > 0 && !human.empty()) {
    detail::mix_in_human(values, report,
                         detail::pikl_policy(report, position, human, choice.pikl_lambda), choice);
  }
  return values;
}

/// Draws the move to play from the report of `Player::choose`, whose decision about passing
/// stands: unless a human policy asks for them, it draws no pass and no move that `ownership`, for
/// the player to move, shows to be pointless.
inline Move draw_move(const Report<Position>& report, const Position& position,
                      std::span<const float> ownership, const MoveChoice& choice,
                      const LcbOptions& lcb, Random& random, std::span<const float> human = {}) {
  const bool imitates = choice.human_share > 0 && !human.empty();
  const bool human_may_pass = imitates && !choice.search_decides_pass;
  if (report.best_move.is_pass() && !human_may_pass) return report.best_move;
  if (report.moves.front().proof == Proof::win && !imitates) return report.best_move;
  std::vector<double> values = selection_values(report, position, choice, lcb, human);
  const std::vector<float> penalties = detail::ending_penalties(position, ownership);
  for (std::size_t i = 1; i < values.size(); ++i) {
    const Move move = report.moves[i].move;
    const bool is_pointless = penalties[move.index(position.width(), position.height())] > 0 ||
                              report.moves[i].proof == Proof::loss;
    if (move.is_pass() ? !human_may_pass : is_pointless && !imitates) values[i] = 0;
  }
  // The player has put another move before the best by score, and had its reasons.
  if (choice.by_value && !imitates && std::ranges::count(values, values[0]) > 1)
    return report.best_move;
  const float temperature =
      fade(position, choice.halflife, choice.early_temperature, choice.temperature);
  return report.moves[detail::draw_index(values, temperature, choice.only_below, random)].move;
}

}  // namespace hornbeam::go
