#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "hornbeam/games/go/position.hpp"
#include "hornbeam/play/clock.hpp"

namespace hornbeam::go_engine {

/// One player's clock as GTP describes it. It runs by itself where a controller sends no
/// `time_left`.
class GameClock {
 public:
  /// From the words of `kata-time_settings`: the kind of clock, then its numbers.
  static GameClock parse(std::span<const std::string_view> words);

  void restart();
  /// GTP's `time_left`: no stones means main time. In byo-yomi they count the periods.
  void set_left(Seconds time, int stones);
  void spend(Seconds time);

  /// How long to think about a move; empty if there is no clock.
  [[nodiscard]] std::optional<Seconds> allowance(const go::Position& position, Seconds lag) const;

 private:
  /// With `only_left`, there were no settings, but a `time_left`.
  enum class Kind {
    none,
    absolute,
    byoyomi,
    canadian,
    fischer,
    fischer_capped,
    unknown,
    only_left
  };

  Kind kind_ = Kind::unknown;
  Clock start_;
  Clock now_;
  std::optional<Seconds> most_main_;
  std::optional<Seconds> most_per_move_;
};

}  // namespace hornbeam::go_engine
