#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include "hornbeam/play/data/chunk_index.hpp"
#include "hornbeam/play/data/game_census.hpp"

namespace hornbeam {

struct StoreOptions {
  /// Is told of each file that is set aside or passed over.
  std::function<void(const std::string&)> on_warning{};
};

struct StoredChunk {
  std::string name{};
  Origin origin{};

  friend bool operator==(const StoredChunk&, const StoredChunk&) = default;
};

/// A folder of chunks, which any number of processes may fill and read at once, also over NFS. A
/// game counts once however often it is stored, and those of different runs all count. One thread
/// uses an object at a time.
class Store {
 public:
  /// Is called between chunks, and may throw to end a long call.
  using Poll = std::function<void()>;
  static void no_poll() {}

  /// Makes the folder if need be. Throws if it holds chunks of another game or of a later version.
  Store(std::string game, std::filesystem::path folder, StoreOptions options = {},
        const Poll& poll = no_poll)
      : folder_(std::move(folder)), game_(std::move(game)), warn_(std::move(options.on_warning)) {
    std::error_code error;
    std::filesystem::create_directories(folder_, error);
    if (error) fail("is not a folder that can be used: " + error.message());
    index_ = detail::read_index(folder_ / index_name, game_);
    std::erase_if(index_, [&](const auto& entry) {
      return entry.second.stamp != detail::FileStamp::of(path_of(entry.first));
    });
    count_again();
    refresh(poll);
  }

  /// Takes in what others have added or removed. Damaged chunks are set aside.
  void refresh(const Poll& poll = no_poll) {
    const std::set<std::string> names = list();
    bool counted =
        std::erase_if(index_, [&](const auto& entry) { return !names.contains(entry.first); }) == 0;
    try {
      for (const std::string& name : names) {
        if (index_.contains(name) || strangers_.contains(name)) continue;
        poll();
        const auto stamp = detail::FileStamp::of(path_of(name));
        if (const std::optional<Chunk> chunk = read(name)) counted &= enter(name, *chunk, stamp);
      }
    } catch (...) {
      count_again();
      throw;
    }
    if (!counted) count_again();
    if (8 * unsaved_ > index_.size()) save_index();
  }

  /// Writes those of the chunk's games whose run, seed and number are not here yet, and returns how
  /// many they were. Throws, and leaves no file, for a NaN or a full disk.
  std::size_t add(Chunk chunk) {
    if (chunk.game != game_) fail("is for games of " + game_ + ", not of " + chunk.game);
    std::uint64_t hash = 0;
    std::unordered_set<std::uint64_t> seen;
    const detail::NumberSet& stored = census_.numbers(chunk.origin);
    std::erase_if(chunk.games, [&](const GameRecord& game) {
      return stored.contains(game.number) || !seen.insert(game.number).second;
    });
    if (chunk.games.empty()) return 0;
    for (const GameRecord& game : chunk.games) {
      hash = detail::combine(hash, game_id(chunk.origin, game));
    }
    const std::string name = padded(chunk.origin.generation, 6) + '-' + padded(hash, 20) + suffix;
    std::string bytes;
    try {
      bytes = detail::chunk_bytes(chunk);
    } catch (const Error& error) {
      fail("a chunk from " + origin_text(chunk.origin) + " was refused: " + error.what());
    }
    if (bytes.size() > detail::max_chunk_megabytes << 20) fail("a chunk may have at most 256 MB");
    detail::write_file(path_of(name), bytes);
    enter(name, chunk, detail::FileStamp::of(path_of(name)));
    return chunk.games.size();
  }

  /// Empty if the chunk has vanished, may be in the middle of a copy, or is damaged and has now
  /// been set aside.
  std::optional<Chunk> read(const std::string& name) {
    std::error_code ignored;
    const std::filesystem::path path = path_of(name);
    std::string bytes;
    try {
      bytes = detail::read_file(path, detail::max_chunk_megabytes);
    } catch (const Error& error) {
      if (std::filesystem::file_size(path, ignored) <= detail::max_chunk_megabytes << 20) throw;
      return ignored ? forget(name) : pass_over(name, error.what());
    }
    std::optional<detail::Safetensors> file;
    try {
      file = detail::parse_safetensors(bytes);
    } catch (const Error& error) {
      if (is_start_of_file(bytes, error) && may_yet_grow(path, bytes.size()))
        return await_copy(name);
      set_aside(name, error.what());
      return std::nullopt;
    }
    incomplete_.erase(name);
    if (!detail::chunk_format.names(*file)) {
      return pass_over(name, detail::path_text(path) + ": is not a chunk");
    }
    require_ours(name, *file);
    try {
      return detail::chunk_of(*file);
    } catch (const Error& error) {
      set_aside(name, error.what());
      return std::nullopt;
    }
  }

  /// Moves a chunk into the folder `refused`, beside a note of the reason. Its games no longer
  /// count.
  void set_aside(const std::string& name, const std::string& reason) {
    std::string what = detail::path_text(path_of(name));
    if (index_.contains(name)) what += " (from " + origin_text(index_.at(name).origin) + ")";
    what += ": " + reason;
    std::error_code error;
    std::filesystem::path place = folder_ / refused_name / path_of(name).filename();
    while (std::filesystem::exists(std::filesystem::path(place) += ".refused", error)) place += "+";
    std::filesystem::create_directory(place.parent_path(), error);
    std::filesystem::rename(path_of(name), std::filesystem::path(place) += ".refused", error);
    if (error) {  // As in a folder that can only be read.
      pass_over(name, what);
      return;
    }
    forget(name);
    warn(what + ". It was set aside.");
    try {
      detail::write_file(std::filesystem::path(place) += ".txt", what + '\n');
    } catch (const Error& unwritten) {
      warn(unwritten.what());
    }
  }

  /// Spares the next reader from opening every chunk. It is no error if that cannot be written.
  void save_index() {
    if (std::exchange(unsaved_, 0) == 0) return;
    try {
      const std::filesystem::path path = folder_ / index_name;
      if (!detail::may_write_index(path)) {
        throw Error(detail::path_text(path) + ": is not an index of chunks, and is left as it is");
      }
      detail::write_file(path, detail::index_bytes(game_, index_));
    } catch (const Error& error) {
      warn(error.what());
    }
  }

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] const std::string& game() const { return game_; }
  [[nodiscard]] std::uint64_t games() const { return census_.count().games; }
  /// Those to learn from.
  [[nodiscard]] std::uint64_t positions() const { return census_.count().positions; }
  /// In any run.
  [[nodiscard]] bool has(std::uint64_t seed, std::uint64_t number) const {
    return numbers(seed).contains(number);
  }

  /// Oldest generation first unless they were renamed.
  [[nodiscard]] std::vector<StoredChunk> chunks() const {
    std::vector<StoredChunk> all;
    all.reserve(index_.size());
    for (const auto& [name, chunk] : index_) all.push_back({name, chunk.origin});
    return all;
  }

  /// How many chunks have been set aside, by anyone.
  [[nodiscard]] std::size_t refused() const {
    std::error_code absent;
    std::size_t count = 0;
    for (const auto& entry : std::filesystem::directory_iterator(folder_ / refused_name, absent)) {
      count += entry.path().extension() == ".refused" ? 1 : 0;
    }
    return count;
  }

  // For the window and self-play; not part of the stable interface.
  [[nodiscard]] const detail::ChunkIndex& index() const { return index_; }
  [[nodiscard]] const detail::NumberSet& numbers(std::uint64_t seed) const {
    return census_.numbers(seed);
  }
  [[nodiscard]] detail::GameCensus census(std::uint64_t newest_generation) const {
    return {index_, newest_generation, [&](const std::string& name) -> std::vector<GameRecord> {
              try {
                return read_chunk(path_of(name)).games;
              } catch (const Error&) {
                return {};  // `read` deals with it when its games are needed.
              }
            }};
  }
  void warn(const std::string& message) const {
    if (warn_) warn_(message);
  }

 private:
  static constexpr const char* suffix = ".safetensors";
  static constexpr const char* index_name = "index";
  static constexpr const char* refused_name = "refused";

  static std::string padded(std::uint64_t number, std::size_t digits) {
    const std::string text = std::to_string(number);
    return std::string(digits - std::min(digits, text.size()), '0') + text;
  }

  static std::string origin_text(const Origin& origin) {
    return "worker " + origin.worker + " on " + origin.device + " with " + origin.network +
           " and seed " + std::to_string(origin.seed);
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw Error(detail::path_text(folder_) + ": " + cause);
  }

  [[nodiscard]] std::filesystem::path path_of(const std::string& name) const {
    return folder_ / std::u8string(name.begin(), name.end());
  }

  /// Also removes what killed writers left. A day is more than any clock is off.
  [[nodiscard]] std::set<std::string> list() const {
    std::error_code error;
    std::set<std::string> names;
    const auto long_ago = std::filesystem::file_time_type::clock::now() - std::chrono::hours(24);
    for (const auto& entry : std::filesystem::directory_iterator(folder_, error)) {
      std::error_code ignored;
      const std::string name = detail::path_text(entry.path().filename());
      // macOS leaves a "._" twin beside each file that it copies.
      if (name.ends_with(suffix) && !name.starts_with("._") && !entry.is_directory(ignored)) {
        names.insert(name);
      } else if (name.ends_with(detail::partial_suffix) && name.find(suffix) != std::string::npos &&
                 entry.last_write_time(ignored) < long_ago) {
        std::filesystem::remove(entry.path(), ignored);
      }
    }
    if (error) fail("cannot be listed: " + error.message());
    return names;
  }

  /// Such a chunk is not damaged, so it must stay where it is.
  void require_ours(const std::string& name, const detail::Safetensors& file) const try {
    detail::chunk_format.require(file);
    if (file.text("game") == game_) return;
    throw Error("holds games of " + file.text("game") + ", not of " + game_);
  } catch (const Error& error) {
    throw Error(detail::path_text(path_of(name)) + ": " + error.what());
  }

  /// The first eight bytes are the header's length, whose upper half is 0.
  static bool is_start_of_file(std::string_view bytes, const Error& error) {
    return std::string_view(error.what()) == "is cut short" &&
           bytes.find_first_not_of('\0', 4) >= 8;
  }

  /// Our own writers rename whole files, but `cp` and `scp` write in place, and may stall.
  [[nodiscard]] bool may_yet_grow(const std::filesystem::path& path, std::size_t bytes_read) const {
    constexpr std::chrono::minutes longest_pause(10);
    std::error_code absent;
    const auto written = std::filesystem::last_write_time(path, absent);
    if (absent || std::filesystem::file_size(path, absent) != bytes_read) return true;
    const auto deadline = written + longest_pause;
    return std::filesystem::file_time_type::clock::now() < deadline || !has_passed(deadline);
  }

  /// By the clock that stamps the folder's files, which over NFS is the server's.
  [[nodiscard]] bool has_passed(std::filesystem::file_time_type time) const {
    const std::filesystem::path probe = folder_ / ".clock";
    try {
      detail::write_file(probe, "");
    } catch (const Error&) {
      return false;  // In a folder that can only be read, nothing would be set aside anyway.
    }
    std::error_code error;
    const bool passed = std::filesystem::last_write_time(probe, error) >= time && !error;
    std::filesystem::remove(probe, error);
    return passed;
  }

  std::nullopt_t await_copy(const std::string& name) {
    if (incomplete_.insert(name).second) {
      warn(detail::path_text(path_of(name)) +
           ": is cut short. It is passed over for now, in case it is still being copied.");
    }
    return forget(name);
  }

  std::nullopt_t forget(const std::string& name) {
    if (index_.erase(name) > 0) count_again();
    return std::nullopt;
  }

  std::nullopt_t pass_over(const std::string& name, const std::string& why) {
    if (strangers_.insert(name).second) warn(why + ". It is ignored.");
    return forget(name);
  }

  /// Returns false if the games must be counted again.
  bool enter(const std::string& name, const Chunk& chunk, detail::FileStamp stamp) {
    ++unsaved_;
    return census_.add(index_[name] = detail::summarise(chunk, stamp));
  }

  void count_again() { census_ = census(UINT64_MAX); }

  std::filesystem::path folder_;
  std::string game_;
  std::function<void(const std::string&)> warn_;
  detail::ChunkIndex index_;
  std::set<std::string> strangers_;   ///< Files that have been passed over.
  std::set<std::string> incomplete_;  ///< Short files that have been named in a warning.
  detail::GameCensus census_;
  std::size_t unsaved_ = 0;  ///< Chunks that the index file lacks.
};

}  // namespace hornbeam
