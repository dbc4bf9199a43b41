#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hornbeam/games/chess/position.hpp"

#include "engines/common/match/client.hpp"

namespace hornbeam::chess_engine {

/// An engine's move, and its last word on the main line. Scores are for the side to move.
struct UciAnswer {
  chess::Move move{};
  std::optional<int> centipawns{};
  std::optional<int> mate{};  ///< In moves; negative if it is mated.
  std::uint64_t nodes = 0;
  Seconds time{};
};

/// The GUI's side of UCI.
class UciClient final : public tools::Client {
 public:
  using Client::Client;

  void new_game(bool chess960);
  /// The move is legal: any other is a forfeit. The opponent's clock is only told to the engine.
  UciAnswer go(const chess::Position& position, const Client& opponent);

 private:
  std::string greet() override;
  [[nodiscard]] std::string set_option(std::string_view name, std::string_view value) const;
  [[nodiscard]] std::string go_command(int side, const Client& opponent) const;

  std::vector<std::string> options_;  ///< The names that the engine declares, in small letters.
  bool chess960_ = false;
};

}  // namespace hornbeam::chess_engine
