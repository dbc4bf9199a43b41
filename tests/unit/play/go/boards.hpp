#pragma once

#include <string>
#include <vector>

#include "hornbeam/games/go/position.hpp"

/// A position from rows of X, O and dots. Small letters are stones too; see `ownership_of`.
inline hornbeam::go::Position board_from(const std::vector<std::string>& rows, const char* rules,
                                         float komi = 0.5f) {
  using namespace hornbeam::go;
  Setup setup{.width = static_cast<int>(rows[0].size()),
              .height = static_cast<int>(rows.size()),
              .rules = parse_rules(rules),
              .komi = komi};
  for (int y = 0; y < setup.height; ++y) {
    for (int x = 0; x < setup.width; ++x) {
      const char c = rows[y][x];
      if (c != '.')
        setup.stones.push_back(
            {c == 'X' || c == 'x' ? Color::black : Color::white, Move::at(x, y)});
    }
  }
  return Position(setup);
}

/// For Black: stones in capitals live, and those in small letters are dead.
inline std::vector<float> ownership_of(const std::vector<std::string>& rows) {
  std::vector<float> ownership;
  for (const std::string& row : rows) {
    for (const char c : row)
      ownership.push_back(c == '.' ? 0.0f : c == 'X' || c == 'o' ? 1.0f : -1.0f);
  }
  return ownership;
}

inline std::string names_of(const hornbeam::go::Position& position,
                            const std::vector<hornbeam::go::Move>& moves) {
  std::string names;
  for (const auto move : moves) names += (names.empty() ? "" : " ") + position.move_text(move);
  return names;
}

inline void play_text(hornbeam::go::Position& position, const std::string& vertex) {
  position.play_checked({position.color_to_move(), parse_move(position, vertex)},
                        {.prevent_cleanup = true});
}
