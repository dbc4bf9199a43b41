#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "hornbeam/nets/katago/chains.hpp"

namespace hornbeam::katago::detail {

/// A leaf's input needs the ladders of its parent and grandparent too, and shares those with its
/// siblings. This remembers the laddered stones of the boards that were read last.
class LadderMemo {
 public:
  /// The result lasts until the next call.
  const Chains& read(const Board& board, Point ko) {
    const Chains& chains = tracker_.read(board, ko);
    const std::uint64_t key = key_of(board, ko);
    boards_[key % board_count] = {key, share(chains.laddered)};
    return chains;
  }

  Points laddered(const Board& board, Point ko) {
    const std::uint64_t key = key_of(board, ko);
    const Entry& entry = boards_[key % board_count];
    const Plane& plane = planes_[entry.serial % plane_count];
    return entry.key == key && plane.serial == entry.serial ? plane.laddered
                                                            : read(board, ko).laddered;
  }

 private:
  static constexpr std::size_t board_count = 6144;
  static constexpr std::size_t plane_count = 512;

  /// Many boards have the same laddered stones, so an entry only names them.
  struct Entry {
    std::uint64_t key = 0;
    std::uint64_t serial = 0;
  };

  struct Plane {
    Points laddered{};
    std::uint64_t serial = 0;  ///< Never used twice, and its remainder is the plane's place.
  };

  static std::uint64_t key_of(const Board& board, Point ko) {
    return go::detail::combine(board.key(), board.all().hash() + ko);
  }

  std::uint64_t share(const Points& laddered) {
    const std::size_t place = (laddered.hash() >> 48) % plane_count;
    Plane& plane = planes_[place];
    if ((plane.laddered ^ laddered).any()) plane = {laddered, ++made_ * plane_count + place};
    return plane.serial;
  }

  std::vector<Entry> boards_ = std::vector<Entry>(board_count);
  std::vector<Plane> planes_ = std::vector<Plane>(plane_count);
  std::uint64_t made_ = 0;
  ChainTracker tracker_;
};

}  // namespace hornbeam::katago::detail
