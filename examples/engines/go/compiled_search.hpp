#pragma once

#include "hornbeam/play/go/player.hpp"

// Compiled once, with the engine's optimisation, for every file that links the engine.
extern template class hornbeam::Search<hornbeam::go::Position, hornbeam::go::KatagoPuct>;
