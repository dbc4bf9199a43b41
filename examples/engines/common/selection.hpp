#pragma once

#include <cstddef>
#include <string>

#include "hornbeam/core/error.hpp"

namespace hornbeam::tools {

/// What `--game` and `--move` pick from a file.
struct Selection {
  std::size_t game = 0;    ///< From 1; 0 for all.
  int move = 0;            ///< The position in which it is to be played; 0 for the last.
  bool is_blacks = false;  ///< In chess, where both players have a move of each number.
};

/// Numbers the games of a file as its reader's messages do, which count unreadable games too.
class GameCounter {
 public:
  /// `wanted` is 0 for all games.
  explicit GameCounter(std::size_t wanted) : wanted_(wanted) {}

  /// Counts a game, and returns whether it is wanted.
  bool wants_next() { return ++count_ == wanted_ || wanted_ == 0; }
  /// Of the game that was counted last.
  [[nodiscard]] std::size_t number() const { return count_; }

  /// At the end of the file.
  void require_found(const std::string& file) const {
    if (wanted_ <= count_) return;
    throw Error(file + ": has no game " + std::to_string(wanted_) + "; it holds " +
                std::to_string(count_));
  }

 private:
  std::size_t wanted_;
  std::size_t count_ = 0;
};

}  // namespace hornbeam::tools
