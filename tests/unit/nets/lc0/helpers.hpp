#pragma once

#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

#include "hornbeam/games/chess/notation.hpp"

#include "support/temporary_folder.hpp"

inline hornbeam::chess::Position position_after(std::string_view fen, std::string_view moves = "",
                                                bool chess960 = false) {
  using namespace hornbeam::chess;
  Position position = parse_fen(fen, {.chess960 = chess960});
  while (!moves.empty()) position.play(parse_move(position, detail::take_word(moves)));
  return position;
}

inline hornbeam::chess::Position position_of(const nlohmann::json& record) {
  std::string moves;
  for (const auto& move : record["moves"]) moves += ' ' + move.get<std::string>();
  return position_after(record["fen"].get<std::string>(), moves, record["chess960"].get<bool>());
}

class Scratch : TemporaryFolder {
 public:
  std::filesystem::path operator/(const std::string& name) const { return path / name; }

  [[nodiscard]] std::filesystem::path write(const std::string& name, std::string_view bytes) const {
    std::ofstream(path / name, std::ios::binary) << bytes;
    return path / name;
  }
};
