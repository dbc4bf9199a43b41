#pragma once

#include <string>
#include <vector>

#include "hornbeam/games/chess/position.hpp"

#include "engines/common/positions.hpp"
#include "engines/common/selection.hpp"

namespace hornbeam::chess_engine {

using NamedPositions = std::vector<tools::NamedPosition<chess::Position>>;

/// A FEN or `startpos`. Warnings go to standard error.
chess::Position position_from_text(const std::string& text, bool chess960);

/// Such a text; or a file of PGN, EPD or FENs, told by its content. What cannot be read is named on
/// standard error.
void for_each_position(const std::string& argument, bool chess960,
                       const tools::Selection& selection,
                       const tools::PositionSink<chess::Position>& take);
NamedPositions read_positions(const std::string& argument, bool chess960,
                              std::optional<std::size_t> plies);

}  // namespace hornbeam::chess_engine
