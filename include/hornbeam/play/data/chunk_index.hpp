#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "hornbeam/io/input_file.hpp"
#include "hornbeam/io/output_file.hpp"
#include "hornbeam/play/data/chunk.hpp"
#include "hornbeam/play/data/number_set.hpp"

// What a store knows of its chunks without opening them. The index file only saves time: it is made
// again whenever it is missing, damaged, behind or of another version.
namespace hornbeam::detail {

struct GameCount {
  std::uint64_t games = 0;
  std::uint64_t positions = 0;  ///< Those to learn from.

  void add(const GameCount& more) {
    games += more.games;
    positions += more.positions;
  }
};

struct ChunkSummary {
  FileStamp stamp{};
  Origin origin{};
  GameCount count{};
  NumberBitmap numbers{};
};

/// By the name of the file.
using ChunkIndex = std::map<std::string, ChunkSummary>;

inline constexpr SafetensorsFormat index_format{"hornbeam-index", 2};
inline constexpr std::size_t index_columns = 13;

inline std::uint64_t positions_of(const GameRecord& game) {
  return std::ranges::count_if(game.moves, is_learnt);
}

inline ChunkSummary summarise(const Chunk& chunk, FileStamp stamp) {
  std::map<std::uint64_t, std::uint64_t> positions;
  for (const GameRecord& game : chunk.games) positions.emplace(game.number, positions_of(game));
  ChunkSummary summary{stamp, chunk.origin};
  for (const auto& [number, count] : positions) {
    summary.numbers.append(number);
    summary.count.add({1, count});
  }
  return summary;
}

/// A tensor holds the list of chunks, since a header's size is limited.
inline std::string index_bytes(const std::string& game, const ChunkIndex& index) {
  std::vector<std::uint64_t> chunks;
  std::vector<std::uint64_t> numbers;
  std::vector<std::uint8_t> texts;
  for (const auto& [name, chunk] : index) {
    const auto& [stamp, origin, count, bitmap] = chunk;
    chunks.insert(chunks.end(),
                  {stamp.bytes, static_cast<std::uint64_t>(stamp.time), origin.generation,
                   origin.seed, origin.run, static_cast<std::uint64_t>(origin.unique_numbers),
                   count.games, count.positions, bitmap.words.size()});
    for (const std::string* text : {&name, &origin.network, &origin.device, &origin.worker}) {
      chunks.push_back(text->size());
      texts.insert(texts.end(), text->begin(), text->end());
    }
    numbers.insert(numbers.end(), bitmap.words.begin(), bitmap.words.end());
  }
  Safetensors file = index_format.start();
  file.metadata["game"] = game;
  file.put("chunks", chunks, {index_columns});
  file.put("texts", texts);
  file.put("numbers", numbers);
  return serialise(std::move(file));
}

/// Whether a new index may take this name: it is free, or holds an index, whole or not.
inline bool may_write_index(const std::filesystem::path& path) {
  std::error_code absent;
  if (!std::filesystem::exists(path, absent)) return true;
  if (!std::filesystem::is_regular_file(path, absent)) return false;
  std::string start(4096, '\0');
  const auto length = open_file(path).read(start.data(), std::ssize(start)).gcount();
  return length == 0 || start.find('"' + std::string(index_format.name) + '"') != std::string::npos;
}

/// Empty if the file is of no use.
inline ChunkIndex read_index(const std::filesystem::path& path, const std::string& game) try {
  const Safetensors file = parse_safetensors(read_file(path, 4096));
  index_format.require(file);
  if (file.number("version") != index_format.version || file.text("game") != game) return {};
  const auto chunks = file.get<std::uint64_t>("chunks");
  const auto numbers = file.get<std::uint64_t>("numbers");
  const std::string& texts = file.tensor("texts").bytes;
  if (chunks.size() % index_columns != 0) return {};
  ChunkIndex index;
  for (std::size_t at = 0, letter = 0, word = 0; at < chunks.size(); at += index_columns) {
    const std::uint64_t* row = &chunks[at];
    const auto text = [&](std::size_t column) {
      return texts.substr(std::exchange(letter, letter + row[column]), row[column]);
    };
    ChunkSummary& chunk = index[text(9)];
    chunk = {{row[0], static_cast<std::int64_t>(row[1])},
             {row[2], row[3], text(10), text(11), text(12), row[4], row[5] != 0},
             {row[6], row[7]}};
    while (chunk.numbers.words.size() < row[8]) chunk.numbers.words.push_back(numbers.at(word++));
  }
  return index;
} catch (const Error&) {
  return {};
} catch (const std::out_of_range&) {
  return {};
}

}  // namespace hornbeam::detail
