#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <random>
#include <sstream>
#include <string>
#include <utility>

#include "hornbeam/core/seconds.hpp"
#include "hornbeam/io/file_lock.hpp"
#include "hornbeam/play/data/number_set.hpp"

namespace hornbeam::detail {

/// How the runs in one folder tell each other which games they are playing. Each keeps one of the
/// files `.lock.0`, `.lock.1`, ... locked, and its claim in it, so a claim ends with its process.
/// They take turns by `.lock`. The files are found by name and never removed, since NFS may show an
/// old listing.
class SelfplayClaims {
 public:
  struct Others {
    std::map<std::uint64_t, NumberSet> by_seed{};
    /// Whether one may have stored games since the last turn. It is set in the first.
    bool may_have_stored = false;
  };

  /// A run that shows no sign of life for the time of `patience`, such as a suspended one, is
  /// disregarded. Throws if the folder's files cannot be locked.
  SelfplayClaims(std::filesystem::path folder, std::uint64_t seed,
                 Seconds patience = std::chrono::minutes(2))
      : folder_(std::move(folder)), seed_(seed), patience_(patience), turn_(folder_ / ".lock") {
    if (turn_.try_lock()) turn_.unlock();
  }

  /// Claims what `choose` returns, in place of the last claim. Returns false, and does nothing, if
  /// it is another run's turn.
  bool take_turn(const std::function<NumberSet(const Others&)>& choose) {
    const std::unique_lock turn(turn_, std::try_to_lock);
    if (!turn && Clock::now() - last_turn_ < patience_) return false;
    if (turn) last_turn_ = Clock::now();
    if (!own_) take_free_file();
    publish(choose(read_others()));
    return true;
  }

  /// Call it before the turn that gives up the claim on games that are now stored.
  void note_stored() { ++version_; }

 private:
  using Clock = std::chrono::steady_clock;

  struct Seen {
    std::string line{};
    Clock::time_point since{};
  };

  [[nodiscard]] std::filesystem::path path_of(std::size_t place) const {
    return folder_ / (".lock." + std::to_string(place));
  }

  void take_free_file() {
    for (place_ = 0;; ++place_) {
      own_ = std::make_unique<FileLock>(path_of(place_));
      if (own_->try_lock()) return;
    }
  }

  /// One line, written over the last, so that a file which was ever used is never empty. A full
  /// disk is left for the next chunk to report.
  void publish(const NumberSet& numbers) {
    std::string line =
        std::to_string(version_) + ' ' + std::to_string(++turns_) + ' ' + std::to_string(seed_);
    for (const auto& [first, last] : numbers.ranges()) {
      line += ' ' + std::to_string(first) + ' ' + std::to_string(last);
    }
    std::ofstream(path_of(place_), std::ios::in | std::ios::binary) << line + '\n';
  }

  Others read_others() {
    Others others;
    std::string versions = "of ";
    for (std::size_t place = 0;; ++place) {
      if (place == place_) continue;
      const bool locked = !FileLock(path_of(place)).try_lock();
      std::string line;
      std::getline(std::ifstream(path_of(place)), line);
      if (!locked && line.empty()) break;
      const bool alive = locked && is_active(place, line);
      if (alive) add_claim(line, others);
      versions += line.substr(0, line.find(' ')) + (alive ? '+' : '-');
    }
    others.may_have_stored = std::exchange(versions_, versions) != versions;
    return others;
  }

  bool is_active(std::size_t place, const std::string& line) {
    Seen& seen = seen_[place];
    if (seen.line != line) seen = {line, Clock::now()};
    return Clock::now() - seen.since < patience_;
  }

  static void add_claim(const std::string& line, Others& others) {
    std::istringstream words(line);
    std::uint64_t ignored = 0;
    std::uint64_t seed = 0;
    words >> ignored >> ignored >> seed;
    for (std::uint64_t first = 0, last = 0; words >> first >> last && first <= last;) {
      others.by_seed[seed].insert(first, last);
    }
  }

  std::filesystem::path folder_;
  std::uint64_t seed_;
  Seconds patience_;
  FileLock turn_;
  Clock::time_point last_turn_ = Clock::now();
  std::unique_ptr<FileLock> own_;
  std::size_t place_ = 0;
  /// Begins at random, so that it differs from that of the file's last owner.
  std::uint64_t version_ = std::random_device{}();
  std::uint64_t turns_ = 0;  ///< The sign of life.
  std::map<std::size_t, Seen> seen_;
  std::string versions_;  ///< Of the others, at the last turn.
};

}  // namespace hornbeam::detail
