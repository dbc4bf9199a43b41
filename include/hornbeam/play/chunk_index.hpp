#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "hornbeam/io/output_file.hpp"
#include "hornbeam/play/chunk.hpp"

// What a store knows of its chunks without opening them. The index file only saves time: it is made
// again whenever it is missing, damaged or behind.
namespace hornbeam::detail {

struct GameSummary {
  std::uint64_t number = 0;
  std::uint32_t moves = 0;
  std::uint32_t positions = 0;  ///< Those with a policy.
  std::uint32_t counts = 0;     ///< In all of its policies.
  std::uint32_t start_bytes = 0;
};

/// Tells that a file has changed. It says nothing of age.
struct FileStamp {
  std::uint64_t bytes = 0;
  std::int64_t time = 0;

  static FileStamp of(const std::filesystem::path& path) {
    std::error_code absent;
    return {std::filesystem::file_size(path, absent),
            std::filesystem::last_write_time(path, absent).time_since_epoch().count()};
  }
  friend bool operator==(const FileStamp&, const FileStamp&) = default;
};

struct ChunkSummary {
  FileStamp stamp{};
  Origin origin{};
  std::vector<GameSummary> games{};
};

/// By the name of the file.
using ChunkIndex = std::map<std::string, ChunkSummary>;

inline constexpr SafetensorsFormat index_format{"hornbeam-index", 1};

inline std::uint64_t game_id(std::uint64_t seed, std::uint64_t number) {
  return combine(mix(seed), number);
}

inline ChunkSummary summarise(const Chunk& chunk, FileStamp stamp) {
  ChunkSummary summary{stamp, chunk.origin};
  for (const GameRecord& game : chunk.games) {
    GameSummary sizes{.number = game.number,
                      .moves = static_cast<std::uint32_t>(game.moves.size()),
                      .start_bytes = static_cast<std::uint32_t>(game.start.size())};
    for (const MoveRecord& move : game.moves) {
      sizes.positions += move.policy.empty() ? 0 : 1;
      sizes.counts += static_cast<std::uint32_t>(move.policy.size());
    }
    summary.games.push_back(sizes);
  }
  return summary;
}

/// A tensor holds the list of chunks, since a header's size is limited.
inline std::string index_bytes(const std::string& game, const ChunkIndex& index) {
  std::vector<std::uint64_t> numbers;
  std::vector<std::uint32_t> sizes;
  std::vector<std::uint64_t> chunks;
  std::vector<std::uint8_t> texts;
  for (const auto& [name, chunk] : index) {
    const Origin& origin = chunk.origin;
    chunks.insert(chunks.end(), {chunk.stamp.bytes, static_cast<std::uint64_t>(chunk.stamp.time),
                                 origin.generation, origin.seed, chunk.games.size()});
    for (const std::string* text : {&name, &origin.network, &origin.device, &origin.worker}) {
      chunks.push_back(text->size());
      texts.insert(texts.end(), text->begin(), text->end());
    }
    for (const GameSummary& one : chunk.games) {
      numbers.push_back(one.number);
      sizes.insert(sizes.end(), {one.moves, one.positions, one.counts, one.start_bytes});
    }
  }
  Safetensors file = index_format.start();
  file.metadata["game"] = game;
  file.put("chunks", chunks, {9});
  file.put("texts", texts);
  file.put("numbers", numbers);
  file.put("sizes", sizes, {4});
  return serialise(std::move(file));
}

/// Empty if the file is of no use.
inline ChunkIndex read_index(const std::filesystem::path& path, const std::string& game) try {
  const Safetensors file = parse_safetensors(read_file(path, 4096));
  index_format.require(file);
  if (file.text("game") != game) return {};
  const auto chunks = file.get<std::uint64_t>("chunks");
  const auto numbers = file.get<std::uint64_t>("numbers");
  const auto sizes = file.get<std::uint32_t>("sizes");
  const std::string& texts = file.tensor("texts").bytes;
  if (chunks.size() % 9 != 0) return {};
  ChunkIndex index;
  for (std::size_t at = 0, letter = 0, row = 0; at < chunks.size(); at += 9) {
    const auto text = [&](std::size_t field) {
      return texts.substr(std::exchange(letter, letter + chunks.at(at + field)),
                          chunks[at + field]);
    };
    ChunkSummary& chunk = index[text(5)];
    chunk = {{chunks[at], static_cast<std::int64_t>(chunks[at + 1])},
             {chunks[at + 2], chunks[at + 3], text(6), text(7), text(8)}};
    for (; chunk.games.size() < chunks[at + 4]; ++row) {
      const std::uint32_t* size = &sizes.at(4 * row + 3) - 3;
      chunk.games.push_back({numbers.at(row), size[0], size[1], size[2], size[3]});
    }
  }
  return index;
} catch (const Error&) {
  return {};
} catch (const std::out_of_range&) {
  return {};
}

}  // namespace hornbeam::detail
