#include "engines/go/diagram.hpp"

#include <algorithm>

namespace hornbeam::go_engine {
namespace {

go::Color likely_owner(const go::Position& position, const Marks& marks, go::Move point) {
  if (marks.black_ownership.empty()) return go::Color::none;
  const float share = marks.black_ownership[point.index(position.width(), position.height())];
  return share > 0.5f ? go::Color::black : share < -0.5f ? go::Color::white : go::Color::none;
}

std::string symbol(const go::Position& position, const Marks& marks, go::Move point) {
  const auto paint = [&](const char* code, const std::string& text) {
    return marks.colour ? "\x1b[" + std::string(code) + "m" + text + "\x1b[0m" : text;
  };
  const auto rank = std::ranges::find(marks.candidates, point) - marks.candidates.begin();
  if (rank < std::min<std::ptrdiff_t>(std::ssize(marks.candidates), 9)) {
    return paint("1;32", std::to_string(rank + 1));
  }
  if (position.at(point) == go::Color::black) return paint("1;34", "X");
  if (position.at(point) == go::Color::white) return paint("1;33", "O");
  const go::Color owner = likely_owner(position, marks, point);
  if (owner == go::Color::none) return paint("2", ".");
  return owner == go::Color::black ? paint("2;34", "x") : paint("2;33", "o");
}

}  // namespace

std::vector<std::string> diagram(const go::Position& position, const Marks& marks) {
  const std::vector<go::Turn> turns = position.history();
  const go::Move last = turns.empty() ? go::Move::pass() : turns.back().move;
  std::string letters = "  ";
  for (int x = 0; x < position.width(); ++x)
    letters += {' ', go::to_vertex(go::Move::at(x, 0), 1)[0]};
  std::vector<std::string> lines{letters};
  for (int y = 0; y < position.height(); ++y) {
    const std::string number = std::to_string(position.height() - y);
    std::string line = std::string(2 - number.size(), ' ') + number;
    char gap = ' ';
    for (int x = 0; x < position.width(); ++x) {
      const go::Move point = go::Move::at(x, y);
      const go::Color stone = position.at(point);
      line += (point == last && gap == ' ' ? '(' : gap) + symbol(position, marks, point);
      const bool dies =
          stone != go::Color::none && likely_owner(position, marks, point) == go::opponent(stone);
      gap = dies ? '!' : point == last ? ')' : ' ';
    }
    lines.push_back(line.append(1, gap).append(number));
  }
  lines.push_back(letters);
  return lines;
}

std::vector<std::string> board_rows(const go::Position& position) {
  std::vector<std::string> rows(position.height());
  for (int y = 0; y < position.height(); ++y) {
    for (int x = 0; x < position.width(); ++x)
      rows[y] += "XO."[go::player_of(position.at(go::Move::at(x, y)))];
  }
  return rows;
}

}  // namespace hornbeam::go_engine
