#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hornbeam/games/chess/position.hpp"
#include "hornbeam/search/report.hpp"

/// The arguments of UCI commands. Keywords may be in any case. Each parser throws an `Error` for a
/// command that cannot be obeyed, and adds a warning for each part that it passes over.
namespace hornbeam::chess_engine {

using Warnings = std::vector<std::string>;

struct Go {
  std::array<std::optional<Seconds>, 2> time{};  ///< For each player.
  std::array<Seconds, 2> increment{};
  int moves_to_go = 0;
  std::optional<Seconds> move_time{};
  std::uint64_t nodes = 0;  ///< 0 where not given, as are the next two.
  int depth = 0;
  int mate = 0;
  bool infinite = false;
  bool ponder = false;
  std::vector<chess::Move> search_moves{};

  [[nodiscard]] bool has_clock() const { return time[0] || time[1]; }
  [[nodiscard]] bool has_limit() const {
    return has_clock() || move_time || nodes > 0 || depth > 0 || mate > 0;
  }
};

struct SetOption {
  std::string name{};
  std::string value{};
};

chess::Position parse_position(std::string_view arguments, bool chess960, Warnings& warnings);
/// A faulty part is passed over, unless that leaves a search that nothing would end.
Go parse_go(std::string_view arguments, const chess::Position& position, Warnings& warnings);
SetOption parse_set_option(std::string_view arguments);

}  // namespace hornbeam::chess_engine
