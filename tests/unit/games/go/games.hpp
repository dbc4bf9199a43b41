#pragma once

#include <cstdint>
#include <sstream>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "hornbeam/core/random.hpp"
#include "hornbeam/games/go/position.hpp"

/// Positions for the tests of Go and of its networks.
namespace go_games {

using namespace hornbeam;
using namespace hornbeam::go;

/// Rows from the top, in which X is Black and O is White.
inline Position diagram(const std::vector<std::string>& rows, const std::string& rules,
                        Color to_move = Color::black, float komi = 0) {
  Setup setup{static_cast<int>(rows[0].size()),
              static_cast<int>(rows.size()),
              parse_rules(rules),
              komi,
              {},
              to_move};
  for (int y = 0; y < setup.height; ++y) {
    for (int x = 0; x < setup.width; ++x) {
      if (rows[y][x] == '.') continue;
      setup.stones.push_back({rows[y][x] == 'X' ? Color::black : Color::white, Move::at(x, y)});
    }
  }
  return Position(setup);
}

inline std::vector<std::string> rows_of(const Position& position) {
  std::vector<std::string> rows(position.height());
  for (int y = 0; y < position.height(); ++y) {
    for (int x = 0; x < position.width(); ++x) {
      rows[y] += "XO."[static_cast<int>(position.at(Move::at(x, y)))];
    }
  }
  return rows;
}

/// Plays vertices in turn.
inline Position after(Position position, const std::string& vertices,
                      const MoveOptions& options = {}) {
  std::istringstream words(vertices);
  for (std::string word; words >> word;) {
    position.play_checked({position.color_to_move(), parse_move(position, word)}, options);
  }
  return position;
}

inline Position empty_board(int size, const std::string& rules, float komi = 7.5f) {
  return Position({.width = size, .height = size, .rules = parse_rules(rules), .komi = komi});
}

inline std::vector<Move> legal_moves(const Position& position) {
  MoveList<Move> moves;
  position.legal_moves(moves);
  return {moves.begin(), moves.end()};
}

inline Position random_start(Random& random, int least, int most) {
  Rules rules{.ko = static_cast<Ko>(random.below(3)),
              .scoring = static_cast<Scoring>(random.below(2)),
              .tax = static_cast<Tax>(random.below(3)),
              .suicide = random.below(2) == 0,
              .friendly_pass = random.below(2) == 0};
  rules.button = rules.scoring == Scoring::area && random.below(3) == 0;
  const auto side = [&] { return least + static_cast<int>(random.below(most - least + 1)); };
  return Position(
      {.width = side(), .height = side(), .rules = rules, .komi = 0.5f * random.below(16)});
}

/// Passes often enough to reach the encore and to play on after the end.
inline Move random_move(const Position& position, Random& random, std::size_t pass_odds = 8) {
  const std::vector<Move> moves = legal_moves(position);
  return random.below(pass_odds) == 0 ? Move::pass() : moves[random.below(moves.size())];
}

/// The position of one line of the reference material.
inline Position recorded(const nlohmann::json& record) {
  Setup setup{record["width"], record["height"], parse_rules(record["rules"].dump()),
              record["komi"]};
  const auto turn = [&](const nlohmann::json& pair) {
    return Turn{parse_color(pair[0].get<std::string>()),
                parse_vertex(pair[1].get<std::string>(), setup.width, setup.height)};
  };
  for (const auto& stone : record["setup"]) setup.stones.push_back(turn(stone));
  const auto& moves = record["moves"];
  setup.to_move =
      moves.empty() ? parse_color(record["to_move"].get<std::string>()) : turn(moves[0]).color;
  Position position(setup);
  for (const auto& move : moves) position.play_checked(turn(move));
  return position;
}

}  // namespace go_games
