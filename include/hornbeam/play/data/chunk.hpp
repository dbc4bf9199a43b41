#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "hornbeam/core/leaf.hpp"
#include "hornbeam/io/input_file.hpp"
#include "hornbeam/io/safetensors.hpp"
#include "hornbeam/play/data/player_columns.hpp"
#include "hornbeam/play/data/record_check.hpp"

namespace hornbeam {

/// Where a chunk's games come from.
struct Origin {
  std::uint64_t generation = 0;  ///< The games' age for the window; file times are never used.
  std::uint64_t seed = 0;
  std::string network{};
  std::string device{};
  std::string worker{};
  /// Tells apart games with one seed and number. Self-play makes it from its network and settings.
  std::uint64_t run = 0;
  /// Games with one run, seed and number count once even if they differ.
  bool unique_numbers = false;

  friend bool operator==(const Origin&, const Origin&) = default;
};

/// Many games in one file. See docs/reference/formats.md.
struct Chunk {
  std::string game{};
  int actions = 0;  ///< The length of the longest policy.
  Origin origin{};
  std::vector<GameRecord> games{};

  friend bool operator==(const Chunk&, const Chunk&) = default;
};

namespace detail {

inline constexpr SafetensorsFormat chunk_format{"hornbeam-chunk", 3};
inline constexpr std::size_t max_chunk_megabytes = 256;

/// All that can be checked without the rules of the game.
inline void check_chunk(const Chunk& chunk) {
  for (const GameRecord& game : chunk.games) try {
      check_record(game, chunk.actions);
      if (game.by_player.players() != chunk.games.front().by_player.players()) {
        throw Error("values for another number of players than the first game");
      }
    } catch (const Error& error) {
      throw Error("game " + std::to_string(game.number) + " has " + error.what());
    }
}

/// A chunk's tensors. Those of games, of moves and of policies each have one length.
struct ChunkColumns {
  std::vector<std::int64_t> number;
  std::vector<float> result;
  std::vector<std::uint8_t> finish;
  std::vector<std::int8_t> would_resign;
  std::vector<std::int32_t> moves;
  std::vector<std::uint8_t> starts;
  std::vector<std::int16_t> action;
  std::vector<std::int32_t> visits;
  std::vector<float> values;
  std::vector<std::int16_t> policy_size;
  std::vector<std::int16_t> policy;

  /// Calls `visit(name, column, shape of a row)`.
  template <class Visit>
  void for_each(Visit visit) {
    using Shape = std::vector<std::uint64_t>;
    visit("game.number", number, Shape{});
    visit("game.result", result, Shape{});
    visit("game.finish", finish, Shape{});
    visit("game.would_resign", would_resign, Shape{});
    visit("game.moves", moves, Shape{});
    visit("starts", starts, Shape{});
    visit("move.action", action, Shape{});
    visit("move.visits", visits, Shape{});
    visit("move.values", values, Shape{3, 3});
    visit("move.policy_size", policy_size, Shape{});
    visit("policy", policy, Shape{2});
  }

  void add(const GameRecord& game) {
    number.push_back(static_cast<std::int64_t>(game.number));
    result.push_back(game.result);
    finish.push_back(static_cast<std::uint8_t>(game.finish));
    would_resign.push_back(static_cast<std::int8_t>(game.would_resign));
    moves.push_back(static_cast<std::int32_t>(game.moves.size()));
    starts.insert(starts.end(), game.start.begin(), game.start.end());
    starts.push_back('\n');
    for (const MoveRecord& move : game.moves) {
      action.push_back(static_cast<std::int16_t>(move.action));
      visits.push_back(static_cast<std::int32_t>(std::min<std::uint32_t>(move.visits, INT32_MAX)));
      for (const auto& [value, draw, extra] : {move.root, move.best, move.played}) {
        for (const float part : {value, draw, extra}) values.push_back(part);
      }
      policy_size.push_back(static_cast<std::int16_t>(move.policy.size()));
      for (const auto [which, count] : move.policy) {
        policy.push_back(which);
        policy.push_back(count);
      }
    }
  }

  void check_lengths() const {
    const auto sum = [](const auto& sizes) {
      std::uint64_t total = 0;
      for (const auto size : sizes) total += static_cast<std::uint32_t>(size);
      return total;
    };
    const std::size_t games = number.size();
    const std::size_t plies = action.size();
    if (result.size() != games || finish.size() != games || would_resign.size() != games ||
        moves.size() != games || std::ranges::count(starts, '\n') != std::ssize(number) ||
        sum(moves) != plies || visits.size() != plies || values.size() != 9 * plies ||
        policy_size.size() != plies) {
      throw Error("has tensors whose lengths do not agree");
    }
    if (2 * sum(policy_size) != policy.size()) throw Error("has a policy of the wrong length");
  }

  [[nodiscard]] std::vector<GameRecord> games() const {
    check_lengths();
    if (!visits.empty() && std::ranges::min(visits) < 0) throw Error("has negative visits");
    std::vector<GameRecord> all(number.size());
    auto line = starts.begin();
    std::size_t ply = 0;
    const std::int16_t* entry = policy.data();
    for (std::size_t i = 0; i < all.size(); ++i) {
      const auto end = std::find(line, starts.end(), '\n');
      all[i] = {static_cast<std::uint64_t>(number[i]), {line, end},
                std::vector<MoveRecord>(moves[i]),     result[i],
                static_cast<Finish>(finish[i]),        would_resign[i]};
      line = end + 1;
      for (MoveRecord& move : all[i].moves) {
        const float* v = &values[9 * ply];
        move = {action[ply],        static_cast<std::uint32_t>(visits[ply]),
                {v[0], v[1], v[2]}, {v[3], v[4], v[5]},
                {v[6], v[7], v[8]}, std::vector<PolicyCount>(policy_size[ply])};
        for (PolicyCount& count : move.policy) count = {entry[0], entry[1]}, entry += 2;
        ++ply;
      }
    }
    return all;
  }
};

inline std::string chunk_bytes(const Chunk& chunk) {
  check_chunk(chunk);
  Safetensors file = chunk_format.start();
  file.metadata.insert({{"game", chunk.game},
                        {"actions", std::to_string(chunk.actions)},
                        {"games", std::to_string(chunk.games.size())},
                        {"generation", std::to_string(chunk.origin.generation)},
                        {"seed", std::to_string(chunk.origin.seed)},
                        {"network", chunk.origin.network},
                        {"device", chunk.origin.device},
                        {"worker", chunk.origin.worker},
                        {"run", std::to_string(chunk.origin.run)},
                        {"unique_numbers", chunk.origin.unique_numbers ? "1" : "0"}});
  ChunkColumns columns;
  for (const GameRecord& game : chunk.games) columns.add(game);
  columns.for_each(
      [&](const char* name, const auto& column, const auto& row) { file.put(name, column, row); });
  if (PlayerColumns::are_needed(chunk.games)) {
    PlayerColumns::write(chunk.games, file);
  } else {
    file.metadata["version"] = "2";  // So that earlier releases can read it.
  }
  return serialise(std::move(file));
}

/// Chunks that name no run are all of one, in which the seed and the number tell the game.
inline Origin origin_of(const Safetensors& file) {
  const bool has_run = file.number("version") >= 2;
  return {.generation = file.number("generation"),
          .seed = file.number("seed"),
          .network = file.text("network"),
          .device = file.text("device"),
          .worker = file.text("worker"),
          .run = has_run ? file.number("run") : 0,
          .unique_numbers = !has_run || file.number("unique_numbers") != 0};
}

inline Chunk chunk_of(const Safetensors& file) {
  chunk_format.require(file);
  (void)file.number("checksum");  // A network may go without one, but a chunk may not.
  ChunkColumns columns;
  columns.for_each([&]<class T>(const char* name, std::vector<T>& column, const auto& /*row*/) {
    column = file.get<T>(name);
  });
  Chunk chunk{file.text("game"),
              static_cast<int>(std::min<std::uint64_t>(file.number("actions"), max_actions)),
              origin_of(file), columns.games()};
  if (file.number("version") >= 3) PlayerColumns::read(file, chunk.games);
  check_chunk(chunk);
  return chunk;
}

}  // namespace detail

/// Throws, naming the file, if it is damaged. To write chunks, see `Store`.
inline Chunk read_chunk(const std::filesystem::path& path) {
  const std::string name = detail::path_text(path);
  const std::string bytes = detail::read_file(path, detail::max_chunk_megabytes);
  return detail::within_memory(name, [&] {
    try {
      return detail::chunk_of(detail::parse_safetensors(bytes));
    } catch (const Error& error) {
      throw Error(name + ": " + error.what());
    }
  });
}

}  // namespace hornbeam
