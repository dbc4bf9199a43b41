#include "engines/go/gtp/game_clock.hpp"

#include <algorithm>
#include <array>

#include "engines/common/cli/words.hpp"

namespace hornbeam::go_engine {

GameClock GameClock::parse(std::span<const std::string_view> words) {
  constexpr std::array<std::size_t, 6> numbers{0, 1, 3, 3, 2, 4};
  const std::size_t kind =
      tools::parse_choice(words.empty() ? "" : words[0],
                          {"none", "absolute", "byoyomi", "canadian", "fischer", "fischer-capped"});
  if (words.size() != 1 + numbers[kind]) {
    throw Error(std::string(words[0]) + " takes " + std::to_string(numbers[kind]) +
                " numbers, not " + std::to_string(words.size() - 1));
  }
  const auto seconds = [&](int i, double least = 0) {
    return Seconds(tools::parse_real(words[i], least, 1e30));
  };
  GameClock clock;
  Clock& start = clock.start_;
  clock.kind_ = static_cast<Kind>(kind);
  if (clock.kind_ != Kind::none) start.main = seconds(1);
  if (clock.kind_ == Kind::byoyomi || clock.kind_ == Kind::canadian) {
    const auto count = static_cast<int>(tools::parse_integer(words[3], 0, 1'000'000));
    start.period = seconds(2);
    start.period_moves = clock.kind_ == Kind::byoyomi ? std::min(count, 1) : count;
    // GTP writes "no limit" as overtime in which no stone need be played.
    const bool has_period = start.period > Seconds(0);
    if (clock.kind_ == Kind::canadian && has_period && count == 0) {
      clock.kind_ = Kind::none;
    } else if (!has_period || count == 0) {
      clock.kind_ = Kind::absolute;
    }
  }
  if (clock.kind_ == Kind::fischer || clock.kind_ == Kind::fischer_capped)
    start.increment = seconds(2);
  if (clock.kind_ == Kind::fischer_capped) {
    if (const Seconds cap = seconds(3, -1e30); cap >= Seconds(0)) clock.most_main_ = cap;
    if (const Seconds cap = seconds(4, -1e30); cap >= Seconds(0)) clock.most_per_move_ = cap;
  }
  clock.restart();
  return clock;
}

void GameClock::restart() {
  now_ = start_;
  if (kind_ == Kind::only_left) kind_ = Kind::unknown;
}

void GameClock::set_left(Seconds time, int stones) {
  if (kind_ == Kind::unknown || kind_ == Kind::only_left) {
    kind_ = Kind::only_left;
    now_ = stones == 0 ? Clock{.main = time} : Clock{.period = time, .period_moves = stones};
    return;
  }
  now_ = start_;
  if (stones == 0 || (kind_ != Kind::byoyomi && kind_ != Kind::canadian)) {
    now_.main = time;
    return;
  }
  // KGS has been seen to send main time with a count of stones. No period is longer than a period.
  now_.main = {};
  // Controllers send what is left of the main time, such as 0, with the count of the periods that
  // have yet to begin. With one to spare, it is better to risk a period than to play unthinking.
  const bool is_fresh = kind_ == Kind::byoyomi
                            ? time <= Seconds(0) || (stones > 1 && time < start_.period / 4)
                            : time <= Seconds(0) && stones >= start_.period_moves;
  now_.period_left = is_fresh ? start_.period : std::min(time, start_.period);
  now_.period_moves_left = kind_ == Kind::byoyomi ? 1 : stones;
}

void GameClock::spend(Seconds time) {
  now_.main -= time;
  if (now_.period_moves > 0 && now_.main < Seconds(0)) {
    if (now_.period_moves_left == 0) {
      now_.period_left = now_.period;
      now_.period_moves_left = now_.period_moves;
    }
    now_.period_left += now_.main;
    now_.main = {};
    --now_.period_moves_left;
  }
  now_.main += now_.increment;
  if (most_main_) now_.main = std::min(now_.main, *most_main_);
}

std::optional<Seconds> GameClock::allowance(const go::Position& position, Seconds lag) const {
  if (kind_ == Kind::none || kind_ == Kind::unknown) return std::nullopt;
  int empty = 0;
  for (int y = 0; y < position.height(); ++y) {
    for (int x = 0; x < position.width(); ++x) {
      if (position.at(go::Move::at(x, y)) == go::Color::none) ++empty;
    }
  }
  // Each player fills about a third of the empty points, and a game may end with a long clean-up.
  const double moves_left = 10 + empty / 3.0;
  const Seconds share = time_for_move(now_, {.overhead = lag, .moves_left = moves_left});
  if (!most_per_move_) return share;
  return std::min(share, std::max(0.95 * (*most_per_move_ - lag), Seconds(0)));
}

}  // namespace hornbeam::go_engine
