#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cmath>
#include <numbers>
#include <span>
#include <string>
#include <string_view>

#include "hornbeam/games/go/move.hpp"
#include "hornbeam/nets/katago/model.hpp"

namespace hornbeam::katago {
namespace detail {

/// The players and the game that a human-style network is to imitate.
struct Profile {
  std::array<int, 2> ranks{1, 1};  ///< Black's and White's: 1 is 9 dan, 10 is 1 kyu, 29 is 20 kyu.
  bool professional = false;       ///< Otherwise a game on KGS with byo-yomi.
  std::chrono::year_month_day date{};
};

/// Takes a number from the front of `text`; -1 if there is none.
inline int take_number(std::string_view& text) {
  int number = -1;
  text.remove_prefix(std::from_chars(text.data(), text.data() + text.size(), number).ptr -
                     text.data());
  return number;
}

/// 0 unless it is from 20k to 9d.
inline int parse_rank(std::string_view text) {
  const int number = take_number(text);
  if (number >= 1 && number <= 9 && text == "D") return 10 - number;
  return number >= 1 && number <= 20 && text == "K" ? 9 + number : 0;
}

inline Profile parse_profile(const std::string& name) {
  using std::chrono::year;
  const std::string upper = go::detail::upper_case(go::detail::trim(name));
  const std::string kind = upper.substr(0, upper.find('_'));
  std::string_view rest = std::string_view(upper).substr(std::min(kind.size() + 1, upper.size()));
  if (kind == "PROYEAR") {
    const int number = take_number(rest);
    if (rest.empty() && number >= 1800 && number <= 2023)
      return {{1, 1}, true, year{number} / 6 / 1};
  } else if (kind == "RANK" || kind == "PREAZ") {
    const std::size_t gap = rest.find('_');
    const int black = parse_rank(rest.substr(0, gap));
    const int white = gap == std::string_view::npos ? black : parse_rank(rest.substr(gap + 1));
    const auto date = kind == "RANK" ? year{2020} / 3 / 1 : year{2016} / 9 / 1;
    if (black > 0 && white > 0) return {{black, white}, false, date};
  }
  throw Error("unknown profile " + go::detail::quote(name) +
              "; use rank_ or preaz_ with one or two ranks from 20k to 9d, as in rank_5k_2d, or "
              "proyear_ with a year from 1800 to 2023");
}

/// The metadata input, of which all but the ranks and the board's size is worked out once.
class Metadata {
 public:
  explicit Metadata(const Profile& profile) : ranks_(profile.ranks) {
    const bool online = !profile.professional;
    const auto set = [&](int index, double value) { common_[index] = static_cast<float>(value); };
    common_[0] = common_[1] = 1;  // Both players are human.
    set(74, online ? 0.5 : 0);    // Whether the game was rated is unknown, or it was.
    set(online ? 79 : 75, 1);     // Byo-yomi, or an unknown clock.
    set(82, 0.4 * (std::log((online ? 1200 : 0) + 60) - 6.5));
    set(83, 0.3 * (std::log((online ? 30 : 0) + 1) - 3));
    set(84, 0.5 * (std::log((online ? 5 : 0) + 2) - 1.5));
    set(85, 0.25 * (std::log(2) - 1.5));
    const auto days =
        static_cast<double>(std::chrono::sys_days(profile.date).time_since_epoch().count());
    for (int i = 0; i < 32; ++i) {
      const double angle = 2 * std::numbers::pi * days / (7 * std::pow(80000, i / 31.0));
      set(87 + 2 * i, std::cos(angle));
      set(88 + 2 * i, std::sin(angle));
    }
    constexpr int kgs = 2;
    constexpr int gogod = 5;
    constexpr int go4go = 6;
    set(151 + (online ? kgs : profile.date.year() <= std::chrono::year{2020} ? gogod : go4go), 1);
  }

  void write(std::span<float> out, int player, int points) const {
    std::ranges::copy(common_, out.begin());
    std::fill_n(out.begin() + 6, ranks_[player], 1.0f);
    std::fill_n(out.begin() + 40, ranks_[1 - player], 1.0f);
    out[86] = static_cast<float>(0.5 * std::log(points / 361.0));
  }

 private:
  std::array<int, 2> ranks_;
  std::array<float, metadata_count> common_{};
};

}  // namespace detail

/// Throws unless this is a valid `EvaluatorOptions::profile`, which only a human-style network
/// checks by itself.
inline void check_profile(const std::string& name) { detail::parse_profile(name); }

}  // namespace hornbeam::katago
