#pragma once

#include "hornbeam/play/chess/player.hpp"

// Compiled once, with the engine's optimisation, for every file that links the engine.
extern template class hornbeam::Search<hornbeam::chess::Position, hornbeam::Puct,
                                       hornbeam::PackedWdl>;
