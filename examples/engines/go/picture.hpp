#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "hornbeam/games/go/position.hpp"
#include "hornbeam/search/picture.hpp"

namespace hornbeam::go_engine {
namespace drawing {

/// Where handicap stones would go; small boards show fewer.
inline std::vector<go::Turn> star_points(int width, int height) {
  const int shorter = std::min(width, height);
  if (shorter < 8) return {};
  const bool has_middle = width % 2 == 1 && height % 2 == 1;
  return go::fixed_handicap(!has_middle ? 4 : shorter < 15 ? 5 : 9, width, height);
}

inline std::string caption(const go::Position& position, const std::vector<go::Turn>& history) {
  std::string text;
  if (!history.empty() && history.back().move.is_pass()) {
    text = go::color_name(history.back().color) + " passed. ";
  }
  if (!position.outcome()) text += go::color_name(position.color_to_move()) + " to move. ";
  return text + "Captures: Black " + std::to_string(position.lost_stones(go::Color::white)) +
         ", White " + std::to_string(position.lost_stones(go::Color::black)) + ".";
}

/// The game's own history has the last move, even at the root.
inline PictureBoard board(const go::Position& position, std::optional<go::Move> /*last*/) {
  const int width = position.width();
  const int height = position.height();
  const std::vector<go::Turn> history = position.history();
  PictureBoard board{.width = static_cast<std::size_t>(width),
                     .cells = std::vector<PictureCell>(width * height),
                     .style = PictureBoard::Style::lines,
                     .text = caption(position, history)};
  for (const go::Turn star : star_points(width, height)) {
    board.cells[star.move.index(width, height)] = {"M43 50a7 7 0 1 0 14 0a7 7 0 1 0-14 0z", 0};
  }
  for (int x = 0; x < width; ++x)
    board.columns.emplace_back(1, go::to_vertex(go::Move::at(x, 0), 1)[0]);
  for (int y = 0; y < height; ++y) {
    board.rows.push_back(std::to_string(height - y));
    for (int x = 0; x < width; ++x) {
      const go::Move point = go::Move::at(x, y);
      const go::Color stone = position.at(point);
      PictureCell& cell = board.cells[point.index(width, height)];
      if (stone != go::Color::none) {
        cell = {PictureCell::disc, stone == go::Color::black ? 0x1C1C1EU : 0xFAFAF7U};
      }
      cell.marked = !history.empty() && history.back().move == point;
    }
  }
  return board;
}

/// Such as "B Q16".
inline std::string label(const go::Position& position, go::Move move) {
  return (position.color_to_move() == go::Color::black ? "B " : "W ") + position.move_text(move);
}

}  // namespace drawing

/// Vertices and a board of any size. A Go value carries its utility, so no value model is needed.
inline PictureOptions<go::Position> picture_options() {
  return {.label = drawing::label,
          .board = drawing::board,
          .winrate = [](const go::Value& value) { return value.winrate(); },
          .lead = [](const go::Value& value) { return value.lead; },
          .thresholds = point_thresholds};
}

}  // namespace hornbeam::go_engine
