#pragma once

#include <string>

#include "hornbeam/games/go/position.hpp"

namespace hornbeam::go_engine {

/// Of the size, the stones, a simple ko and the player to move, as 32 hexadecimal digits.
struct PositionHashes {
  std::string plain;
  std::string symmetric;  ///< The least of the eight symmetries'.
};

/// KataGo's very numbers: Ogatak works them out too, and raises an alarm if they differ.
PositionHashes hashes_of(const go::Position& position);

}  // namespace hornbeam::go_engine
