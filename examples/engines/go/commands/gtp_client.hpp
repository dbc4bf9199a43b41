#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "hornbeam/games/go/position.hpp"

#include "engines/common/match/client.hpp"

namespace hornbeam::go_engine {

/// The controller's side of GTP.
class GtpClient final : public tools::Client {
 public:
  using Client::Client;

  /// Sets the board, the rules, the limit and the opening.
  void new_game(const go::Position& opening);
  /// A legal move, since any other is a forfeit; or nothing if the engine resigns. With `clean_up`
  /// it is asked to capture dead stones before it passes.
  std::optional<go::Move> generate(const go::Position& position, bool clean_up);
  /// Its opponent's move.
  void tell(const go::Position& position, go::Turn turn);
  /// None, if the engine cannot say.
  std::vector<go::Move> dead_stones(const go::Position& position);

  [[nodiscard]] bool takes_rules() const { return commands_.contains("kata-set-rules"); }

 private:
  struct Response {
    bool begun = false;
    bool ok = false;
    std::string text{};

    /// Returns whether the line ends the response.
    bool take(std::string_view line);
  };

  std::string greet() override;
  Response query(const std::string& command);
  /// A refusal ends the match.
  void require(const std::string& command, const std::string& remedy = "");
  void set_limit();
  void set_stones(const go::Position& opening);
  void tell_time(go::Color color);

  std::set<std::string> commands_;
};

}  // namespace hornbeam::go_engine
