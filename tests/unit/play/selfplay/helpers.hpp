#pragma once

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "hornbeam/play/store.hpp"

#include "own_network/connect_four_encoder.hpp"
#include "support/catch.hpp"
#include "support/temporary_folder.hpp"

using namespace hornbeam;

/// Drops discs into these columns. Each move's policy is 3 for itself and 1 for the last column.
inline GameRecord game_of(std::uint64_t number,
                          const std::vector<std::int16_t>& columns = {0, 1, 0, 1, 0, 1, 0}) {
  GameRecord game{.number = number, .result = 1};
  for (const std::int16_t column : columns) {
    const Estimate value{0.01f * static_cast<float>(game.moves.size()), 0,
                         static_cast<float>(number)};
    game.moves.push_back({column, 5, {}, value, {}, {{column, 3}, {6, 1}}});
  }
  return game;
}

inline Chunk chunk_of(std::uint64_t first, std::uint64_t count, std::uint64_t generation = 0) {
  Chunk chunk{"connect-four", 7, {generation, 1, "net", "cpu", "anna"}};
  for (std::uint64_t i = 0; i < count; ++i) chunk.games.push_back(game_of(first + i));
  return chunk;
}

inline void write(const std::filesystem::path& path, const std::string& bytes) {
  std::ofstream(path, std::ios::binary) << bytes;
}

inline void make_older(const std::filesystem::path& path, std::chrono::minutes age) {
  std::filesystem::last_write_time(path, std::filesystem::last_write_time(path) - age);
}

struct Shelf : TemporaryFolder {
  std::string warnings;

  Store open(const std::string& game = "connect-four") {
    return {game, path, {[this](const std::string& text) { warnings += text + '\n'; }}};
  }

  /// As `cp` would.
  void copy_chunks_from(const Shelf& other) const {
    for (const auto& entry : std::filesystem::directory_iterator(other.path)) {
      if (entry.path().extension() != ".safetensors") continue;
      std::filesystem::copy(entry.path(), path, std::filesystem::copy_options::overwrite_existing);
    }
  }

  [[nodiscard]] std::vector<GameRecord> games() const {
    std::vector<GameRecord> all;
    for (const auto& entry : std::filesystem::directory_iterator(path)) {
      if (entry.path().extension() != ".safetensors") continue;
      for (GameRecord& game : read_chunk(entry.path()).games) all.push_back(std::move(game));
    }
    std::ranges::sort(all, {}, &GameRecord::number);
    return all;
  }
};
