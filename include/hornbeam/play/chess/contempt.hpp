#pragma once

#include <algorithm>
#include <cmath>
#include <locale>
#include <numbers>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>

#include "hornbeam/core/error.hpp"
#include "hornbeam/core/number_text.hpp"
#include "hornbeam/core/values.hpp"
#include "hornbeam/games/chess/position.hpp"
#include "hornbeam/io/strings.hpp"
#include "hornbeam/search/report.hpp"

// Lc0's contempt: from ratings and draw rates to a `WdlRescale`.
namespace hornbeam::chess {

/// Who has the advantage in Elo. In `play` it is the player to move at the root.
enum class ContemptMode { play, white_side_analysis, black_side_analysis, disable };

/// The defaults change no evaluation.
struct ContemptOptions {
  float elo = 0;  ///< By how much the player is stronger than the opponent.
  ContemptMode mode = ContemptMode::play;
  float max_elo = 420;    ///< The most of `elo` that counts, either way.
  float attenuation = 1;  ///< Scales the effect of `elo`.
  /// The player's own rating, in rapid games. If above 0, the draw rate follows from the two
  /// ratings, and `draw_rate_target` and `book_exit_bias` do not count.
  float calibration_elo = 0;
  float draw_rate_target = 0;        ///< Wanted in even positions; at 0, the network's own.
  float draw_rate_reference = 0.5f;  ///< The network's own, in even positions.
  /// The advantage in the openings with which `elo` was measured; 1 wins half of all games.
  float book_exit_bias = 0.65f;
  float max_scale = WdlRescale{}.max_scale;
};

namespace detail {

/// Each Elo point changes the logarithm of the odds of a game pair by this much.
inline constexpr double log_odds_per_elo = std::numbers::ln10 / 200;

/// How the two players together differ from perfect ones, in the terms of `WdlRescale`.
struct Accuracy {
  double scale = 0;      ///< In even positions.
  double advantage = 0;  ///< Of the stronger player, in such positions.
};

inline double scale_for_draw_rate(double rate) {
  return 1 / (2 * std::atanh(std::clamp(rate, 0.001, 0.999)));
}

/// The advantage that is worth `elo` in pairs of games from the book's positions.
inline Accuracy accuracy_by_draw_rate(const ContemptOptions& options, double elo) {
  const double scale = scale_for_draw_rate(
      options.draw_rate_target > 0 ? options.draw_rate_target : options.draw_rate_reference);
  const auto slope = [scale](double margin) { return std::pow(std::cosh(margin / scale / 2), -2); };
  const double slopes = slope(1 - options.book_exit_bias) + slope(1 + options.book_exit_bias);
  // Where nearly every game is drawn, the slopes vanish, and any advantage in Elo is decisive.
  return {scale, scale * log_odds_per_elo * elo / std::max(slopes, 1e-30)};
}

/// Lc0's model of playing strength: a player's scale falls along a logistic curve in the rating,
/// and the advantage is the area under that curve between the two ratings.
inline Accuracy accuracy_by_rating(double own, double opponent) {
  constexpr double weakest_scale = 15;
  constexpr double elo_per_fold = 425;
  const auto softplus = [](double x) { return std::log1p(std::exp(x)); };
  const auto weakness = [&](double rating) {
    const double game_pair_rating = rating + 125 * softplus((2737 - rating) / 250);
    return 6.75 - game_pair_rating / elo_per_fold - std::log(weakest_scale);
  };
  const auto scale = [&](double rating) {
    return weakest_scale / (1 + std::exp(-weakness(rating)));
  };
  const double area = softplus(weakness(opponent)) - softplus(weakness(own));
  return {std::hypot(scale(own), scale(opponent)) / std::numbers::sqrt2,
          log_odds_per_elo * weakest_scale * elo_per_fold * area};
}

inline void check_contempt(const ContemptOptions& options) {
  const auto within = [](const char* name, double value, int least, int most) {
    if (value >= least && value <= most) return;
    throw Error(std::string("the contempt's ") + name + " must be from " + std::to_string(least) +
                " to " + std::to_string(most) + ", not " + hornbeam::detail::number_text(value));
  };
  if (std::isnan(options.elo)) throw Error("the contempt's elo must be a number");
  within("max_elo", options.max_elo, 0, 10'000);
  within("attenuation", options.attenuation, -10, 10);
  within("calibration_elo", options.calibration_elo, 0, 10'000);
  within("draw_rate_target", options.draw_rate_target, 0, 1);
  within("draw_rate_reference", options.draw_rate_reference, 0, 1);
  within("book_exit_bias", options.book_exit_bias, -2, 2);
  within("max_scale", options.max_scale, 0, 10);
}

inline float parse_elo(std::string_view text) {
  std::istringstream stream{std::string(text)};
  stream.imbue(std::locale::classic());
  float elo = 0;
  if (stream >> elo && stream.eof()) return elo;
  throw Error("the contempt " + hornbeam::detail::quote(text) +
              " is not a number. Give a list such as 50,Stockfish=-100");
}

}  // namespace detail

/// For a search whose root has `player` to move. Throws if an option is out of range.
inline WdlRescale rescale_for(const ContemptOptions& options, int player) {
  detail::check_contempt(options);
  const double elo = std::clamp(options.elo, -options.max_elo, options.max_elo);
  const detail::Accuracy accuracy =
      options.calibration_elo > 0
          ? detail::accuracy_by_rating(options.calibration_elo, options.calibration_elo - elo)
          : detail::accuracy_by_draw_rate(options, elo);
  const double reference = detail::scale_for_draw_rate(options.draw_rate_reference);
  const double shift = options.attenuation * accuracy.advantage / (reference * reference);
  const bool for_white = options.mode == ContemptMode::play
                             ? player == white
                             : options.mode == ContemptMode::white_side_analysis;
  WdlRescale rescale{.ratio = static_cast<float>(accuracy.scale / reference)};
  if (options.mode != ContemptMode::disable && shift != 0)
    rescale.shift = static_cast<float>(for_white ? shift : -shift);
  // Settings that do the same are the same bytes, so that a search keeps its tree.
  if (rescale.is_on()) rescale.max_scale = options.max_scale;
  return rescale;
}

/// The Elo that a list such as `50,Stockfish=-100` gives against an opponent: that of the first
/// name which is part of `opponent`, in any case; else the last number without a name; else
/// `otherwise`. Throws if any entry is not of this form.
inline float contempt_against(std::string_view list, std::string_view opponent,
                              float otherwise = 0) {
  using hornbeam::detail::lower_case;
  using hornbeam::detail::trim;
  std::optional<float> by_name;
  while (!list.empty()) {
    const std::string_view entry = list.substr(0, list.find(','));
    list.remove_prefix(std::min(entry.size() + 1, list.size()));
    if (trim(entry).empty()) continue;
    const std::size_t sign = entry.rfind('=');
    const float elo = detail::parse_elo(trim(sign == entry.npos ? entry : entry.substr(sign + 1)));
    const std::string name = lower_case(trim(entry.substr(0, sign)));
    if (sign == entry.npos) {
      otherwise = elo;
    } else if (!by_name && !name.empty() && lower_case(opponent).find(name) != name.npos) {
      by_name = elo;
    }
  }
  return by_name.value_or(otherwise);
}

/// For showing: takes the share `objectivity` of the contempt out of a report's values again. The
/// draw rate stays as rescaled, and the order of the moves as it is. `values` is the search's value
/// model, and `player` is to move at its root.
inline void remove_contempt(Report<Position>& report, const WdlValues& values, int player,
                            float objectivity = 1) {
  if (values.rescale.shift == 0 || objectivity == 0) return;
  const auto correct = [&](auto& entry) {
    entry.value = values.rescale.unshifted(entry.value, player, objectivity);
    entry.utility = values.utility(entry.value, player);
  };
  correct(report);
  for (MoveReport<Position>& move : report.moves) correct(move);
}

}  // namespace hornbeam::chess
