#pragma once

#include "hornbeam/games/go/position.hpp"

namespace hornbeam::go_engine {

/// Throws now what a position would throw later.
inline float checked_komi(float komi) { return go::Position({.komi = komi}).komi(); }

}  // namespace hornbeam::go_engine
